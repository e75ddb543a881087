"""The estimate against the saved tagger's score on documents that the project never had."""

import json
import string

import numpy as np
import pytest

import alframe
from alframe import Document, Mention, Source, Statement
from alframe.project import Answer
from alframe.project.training import rounds
from alframe.project.training.card import LISTED
from alframe.project.training.following import ProjectLoop
from alframe.project.training.rounds import current_report
from alframe.project.views import outlook
from alframe.project.views.progress import progress
from alframe_plugins.network.step import TrainNetworks

FILLERS = ["near", "with", "and", "then", "beside", "after", "without"]


def stories(seed, count, cue="", sentences=8):
    """Each has a PER and a word that looks the same. Only a `cue` tells them apart in a story that was not taught."""
    rng, documents = np.random.default_rng(seed), []
    for _ in range(count):
        name, thing = ("".join(rng.choice(list(string.ascii_lowercase), 7)) for _ in range(2))
        text, spans = "", []
        for _ in range(sentences):
            text += f"Day {rng.integers(1000)}"
            for word in rng.permutation([name, thing]):
                text += f" {rng.choice(FILLERS)} {cue * (word == name)}"
                spans += [Mention(len(text), len(text) + 7, "PER")] * bool(word == name)
                text += word
            text += ".\n"
        documents.append(Document(text, spans, [(0, len(text))]))
    return documents


def bare(documents):
    return [Document(document.text) for document in documents]


def answer(project, truth, sentences, origin="audit"):
    spans = {document.text: document.spans for document in truth}
    for sentence in sentences:
        number, (start, end) = project.layout.document_of(sentence), project.layout.extent(sentence)
        marked = [span for span in spans[project.texts.documents[number].text] if start <= span.start < end]
        project.answer(Answer("ann", f"k{project.log.last}", number, [(start, end)], marked, origin=origin, seconds=9))


def audit(project, truth, count):
    answer(project, truth, project.audit.waiting(project.standing)[:count].tolist())


def status(project):
    return progress(project, current_report(project))


def score_on(project, documents):
    corpus = alframe.Corpus.from_documents(documents)
    return alframe.score(corpus.spans, project.tagger().predict(corpus)).f1


@pytest.mark.parametrize("taught_by", ["answers", "a file", "guesses"])
def test_names_that_are_known_only_from_their_own_document_do_not_count(make, taught_by):
    truth = stories(0, 40)
    project = make(*(truth if taught_by == "a file" else bare(truth)), labels=["PER"])
    answer(
        project, truth, np.flatnonzero(~project.audit.held_out)[:: 2 if taught_by == "answers" else 6].tolist(), "model"
    )
    if taught_by == "guesses":
        project.add_guesses({n: [Statement(Source("x", "guess"), d.labelled, d.spans)] for n, d in enumerate(truth)})
    audit(project, truth, 60)
    estimate, real = status(project)["estimate"], score_on(project, stories(1, 100))
    assert 0.35 < estimate["f1"]["value"] < real + 0.1 < 0.8  # a toss of a coin scores 0.5, and marking both 0.67
    gold = alframe.Corpus.from_documents(truth).spans
    exported = alframe.score(gold, alframe.Corpus.from_documents(project.documents(fill=True)).spans).f1
    assert exported > 0.85 and estimate["pool_f1"]["value"] == pytest.approx(exported, abs=0.08)


def test_a_labelled_file_does_not_stand_in_for_the_other_texts(make):
    texts = stories(1, 10)
    project = make(*stories(0, 60, "mr "), *bare(texts), labels=["PER"])
    found = status(project)
    assert found["estimate"] is None and found["partial_estimate"]["f1"]["value"] > 0.9
    assert "came with their labels" in found["estimate_is_for"] and found["stop_reason"] is None
    audit(project, texts, 16)
    assert status(project)["estimate"]["f1"]["value"] < 0.7


def test_beside_a_large_file_each_tested_model_keeps_most_of_the_answers(make):
    texts = stories(1, 12, "Q-7 : ")
    project = make(*stories(0, 150, "mr "), *bare(texts), labels=["PER"])
    audit(project, texts, 19)
    assert status(project)["estimate"]["f1"]["value"] > score_on(project, stories(2, 50, "Q-7 : ")) - 0.1 > 0.8


def test_one_text_is_withheld_in_long_runs(make):
    parts = stories(0, 30, sentences=20)
    starts = np.cumsum([0, *(len(part.text) for part in parts)]).tolist()
    spans = [
        Mention(at + a, at + b, label) for at, part in zip(starts, parts, strict=False) for a, b, label in part.spans
    ]
    project = make(Document("".join(part.text for part in parts), spans, [(0, starts[-1])]), labels=["PER"])
    assert status(project)["estimate"]["f1"]["value"] < score_on(project, stories(1, 100)) + 0.15


def test_what_polishing_does_to_the_saved_tagger_is_in_the_estimate(make, monkeypatch, tmp_path):
    class Silence:
        def scores(self, examples, before):
            return [table + 100 * (np.arange(table.shape[1]) == 0) for table in before]

    project, recipe = make(*stories(0, 12, "mr "), labels=["PER"]), tmp_path / "polished.toml"
    assert status(project)["estimate"]["f1"]["value"] > 0.9
    monkeypatch.setattr(TrainNetworks, "apply", lambda step, tagger, training: tagger.with_stage("silence", Silence()))
    recipe.write_text('extends = "default"\nfinish = ["network"]')
    project.set_recipe(recipe)
    assert status(project)["estimate"]["f1"]["value"] == score_on(project, stories(1, 5, "mr ")) == 0


def test_added_texts_are_tested_first_and_count_by_their_size(make):
    old, new = stories(0, 25, "mr "), stories(1, 75)
    project = make(*bare(old), labels=["PER"])
    audit(project, old, 40)
    assert min(status(project)["estimate"][figure]["value"] for figure in ("f1", "pool_f1")) > 0.9
    project.add(bare(new))
    found = status(project)
    assert found["estimate"] is None and found["no_estimate"].startswith("72% of the words are in untested")
    assert found["partial_estimate"]["f1"]["value"] > 0.9 and found["partial_estimate"]["sentences"] == 40
    audit(project, new, 20)  # which knows no answer about an old text
    assert project.audit.test(project.standing).weights.tolist() == [5] * 40 + [30] * 20
    assert status(project)["estimate"]["f1"]["value"] < 0.75


def test_status_says_what_the_figure_rests_on_and_is_never_stale(run, make):
    truth = stories(0, 1, "mr ", sentences=200)
    project = make(*bare(truth))
    assert "No estimate yet" in run(f"status {project.folder}")
    audit(project, truth, 12)
    printed = run(f"status {project.folder}")
    assert all(part in printed for part in ("more of the same text", "LOC: too few to tell", "12 test sentences"))
    project.edit_label("LOC", words=FILLERS)
    project.edit_label("PER", patterns=["Day"])
    assert "patterns for PER (200 matches)" in run(f"status {project.folder}")
    audit(project, truth, 1)
    estimate = json.loads(run(f"status {project.folder} --json"))["estimate"]
    assert (estimate["sentences"], estimate["is_current"]) == (13, True)


def test_a_saved_model_carries_the_estimate_only_if_it_is_the_one_that_was_tested(run, make):
    project = make(*stories(0, 10, "mr "), labels=["PER"])
    project.edit_label("PER", definition="Somebody.")
    run(f"train {project.folder} -o model.alf")
    run(f"train {project.folder} -o other.alf --recipe shen-news")
    assert alframe.load("model.alf").card["estimate"]["f1"] == status(project)["estimate"]["f1"]
    assert all(part in run("status model.alf") for part in ("PER: Somebody.", "95% interval", "PER 80"))
    assert "no estimate" in run("status other.alf")


def test_a_model_counts_its_projects_lists_for_redaction_but_holds_none_of_their_names(make, tmp_path):
    project = make(*stories(0, 6, "mr "), labels=["PER"])
    with project.writing():
        for name, when in {"Zofia": "always", "Wrzesniak": "always", "Tartu": "never"}.items():
            project.set_note(LISTED, name, when)
    project.tagger().save(path := tmp_path / "model.alf")
    assert alframe.load(path).card["redaction_lists"] == {"always": 2, "never": 1}
    assert not any(name in path.read_bytes().lower() for name in (b"zofia", b"wrzesniak", b"tartu"))


def test_the_verdict_follows_the_forecast(make):
    truth = stories(0, 40)
    project = make(*bare(truth))
    answer(project, truth, np.flatnonzero(~project.audit.held_out)[:100].tolist(), "model")

    def said(value, low, reason=None):
        found = outlook.outlook(project, {"f1": {"value": value, "low": low}}, reason, None)
        return found["verdict"], found["forecast"] and found["forecast"]["gain"]["value"] >= 0.01

    assert said(0.7, 0.6) == (outlook.GO_ON, True)
    assert said(0.99, 0.97) == (outlook.LITTLE, False)
    assert said(1, 0.64) == (outlook.UNKNOWN, None)
    assert said(0.7, 0.6, "No doubts.") == (outlook.STOP, None)


def test_advice_to_stop_stands_until_a_tenth_more_is_labelled(make, monkeypatch):
    truth = stories(0, 20)
    project, reasons = make(*bare(truth)), []
    free = np.flatnonzero(~project.audit.held_out).tolist()
    work = rounds.Rounds(project, ProjectLoop(project, held_out=project.audit.held_out))
    for sentences, reason in [(free[:50], "No doubts."), (free[50:52], None), (free[52:60], None)]:
        monkeypatch.setattr(alframe.Loop, "stop_reason", reason)
        answer(project, truth, sentences, "model")
        work.ask()
        reasons.append(work.report.stop_reason)
    assert reasons == ["No doubts.", "No doubts.", None]
