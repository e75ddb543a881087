"""The model that follows a project, and the questions that people get."""

import time
from contextlib import closing
from importlib.resources import files

import pytest
from attrs import evolve

import alframe
from alframe import Document, Mention, Work
from alframe.project import Answer, Project
from alframe.project.dealing.questions import Questions
from alframe.project.labelling import Labelling
from alframe.project.training import measuring
from alframe.project.training.following import ProjectLoop
from alframe.project.training.report import Report
from alframe.project.views.progress import progress

LABELS = ["LOC", "ORG", "PER"]


@pytest.fixture(scope="module")
def sample():
    return list(alframe.read(str(files("alframe.simulation") / "sample" / "pool.conll")).documents)


def bare(documents):
    return [evolve(document, spans=(), labelled=()) for document in documents]


def followed(project):
    model = ProjectLoop(project, held_out=project.audit.held_out)
    model.catch_up(project)
    return model


def wait_for(labelling, holds):
    deadline = time.monotonic() + 120
    while not holds(labelling.report):
        assert time.monotonic() < deadline, labelling.report.problem
        time.sleep(0.02)
        labelling.refresh()


def test_projects_ask_by_minutes_unless_a_recipe_or_a_setting_says_otherwise(make):
    project = make("Mira left Riga.")
    for change, expected in [
        (lambda: None, "minutes"),
        (lambda: project.set_recipe("shen-news"), "strategy2"),
        (lambda: project.set_strategy("margin"), "margin"),
    ]:
        change()
        wanted = alframe.load_recipe(project.registry, strategy=expected).strategy
        assert ProjectLoop(project).loop.recipe.strategy == wanted


def test_each_person_gets_the_pace_that_their_answers_show(make, say, sample):
    project = make(*bare(sample), labels=LABELS)
    for sentence in range(80):
        length, (person, pace) = len(project.pool.tokens(sentence)), [("quick", 0.1), ("slow", 1)][sentence % 2]
        say(project, sentence, 0, length, person=person, seconds=1 + pace * length)
    model, seconds = followed(project), {}
    for person in ("quick", "slow"):
        model.set_pace(project, person)
        [seconds[person]] = model.loop.cost.seconds(Work.of([(20, 20, [], [])]))
    assert seconds == {"quick": pytest.approx(3, rel=0.3), "slow": pytest.approx(21, rel=0.3)}


def test_the_first_question_is_about_a_likely_name(make, sample):
    project = make(*bare(sample), labels=LABELS)
    ask = Questions(project, time.monotonic).next("ann", Report())
    assert project.texts.documents[ask.document].text[slice(*ask.focus)][0].isupper()


def test_sentences_that_an_export_would_lose_can_be_finished_in_a_run(make, say):
    project = make("Mira left Riga.", "Jaan left Oslo.", "Nobody left.")
    say(project, 0, 0, 4, [(0, 1, "PER")])
    say(project, 1, 0, 1, [(0, 1, "PER")])
    questions = Questions(project, time.monotonic)
    ask = questions.next("ann", Report(), "finish")
    assert (ask.document, ask.start, ask.end) == (1, 0, 15)
    project.answer(Answer("ann", "whole", 1, [(0, 15)], [(0, 4, "PER")]))
    assert (questions.next("ann", Report(), "finish"), project.preview("columns").spans_left_out) == (None, 0)


def test_review_checks_the_audits_sentences_and_the_model_forgets_them_again(make, say, sample):
    project = make(*sample, labels=LABELS)
    sentence = next(
        number for number in project.audit.order.tolist() if "PER" in [s[2] for s in project.standing.spans[number]]
    )
    say(project, sentence, 0, len(project.pool.tokens(sentence)))
    model = followed(project)
    assert sentence in [slip.sentence for slip in measuring.likely_slips(project, model)]
    assert not project.audit.held_out[project.pool.sentence_of[model.loop.labels.taught()]].any()


def test_sources_are_scored_on_the_audit(make):
    def text(number):
        return Document(
            f"Mira met Jaan, Riga{number}", [Mention(0, 4, "PER"), Mention(9, 13, "PER")], [(0, 19 + len(str(number)))]
        )

    project = make(*map(text, range(60)), labels=["PER"])
    project.edit_label("PER", words=["Mira"], patterns=[r"Jaan|Riga\d+|Mira"])
    scores = {
        source["name"]: (source["precision"], source["recall"])
        for source in measuring.source_estimates(project, followed(project))
    }
    assert scores == {"words": (1, 0.5), "patterns": (pytest.approx(2 / 3), 1)}


def test_texts_and_lists_arrive_without_a_new_process_and_a_label_never_found_is_named(make, sample):
    project = make(*sample[: len(sample) // 2], labels=LABELS)
    project.add_labels(["SHIP"])
    with closing(Labelling(project)) as labelling:
        wait_for(labelling, lambda report: report.learned is not None)
        worker, known = labelling.model._worker, len(project.pool)
        status = progress(project, labelling.report)
        assert status["stop_reason"] is None and "SHIP" in status["advice"]
        with Project.open(project.folder) as other:
            other.add(bare(sample))
            other.edit_label("LOC", words=["London"])
        wait_for(labelling, lambda report: report.sources)
        wait_for(labelling, lambda report: any(question.sentence >= known for question in report.questions_for("")))
        assert labelling.model._worker is worker and len(project.texts.documents) == len(sample)


def test_labelling_goes_on_with_the_quick_recipe_when_the_encoder_cannot_be_had(make, sample, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "no-models"))
    monkeypatch.setenv("ALFRAME_CACHE", str(tmp_path / "no-cache"))
    project = make(*bare(sample[:3]), labels=LABELS, recipe="encoder")
    with closing(Labelling(project)) as labelling:
        wait_for(labelling, lambda report: report.problem)
        assert "download" in labelling.report.problem and labelling.report.recipe == "default"
        ask = labelling.next("ann")
        labelling.answer(Answer("ann", "k", ask.document, [(ask.start, ask.end)]))
        wait_for(labelling, lambda report: report.learned == 1)
        assert labelling.next("ann").origin == "model"


def test_only_a_missing_network_lets_the_stand_in_be_saved(make, sample, caplog):
    class Unreachable:
        fault = alframe.OfflineError("No network.")

        def fit(self, pool):
            raise self.fault

        def transform(self, corpus):
            return []

    registry = alframe.Registry()
    registry.register("features", "far", Unreachable)
    registry.register("recipe", "far", lambda: {"extends": "default", "features": ["far"], "student": "default"})
    project = make(*sample[:3], labels=LABELS, recipe="far", registry=registry)
    with pytest.raises(alframe.OfflineError):  # somebody asked for this recipe
        project.tagger()
    project.set_recipe("far", optional=True)
    assert project.tagger().labels == tuple(LABELS) and "stands in" in caplog.text
    Unreachable.fault = ImportError("tokenizers has changed")
    with pytest.raises(alframe.AlframeError, match="tokenizers has changed"):
        project.tagger()
