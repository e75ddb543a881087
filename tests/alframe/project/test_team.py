"""Blind overlap, agreement and adjudication."""

import itertools
import json
import os
from pathlib import Path

import pytest

import alframe
from alframe import Document, Mention
from alframe.project import Answer, Project
from alframe.project.dealing.team import Team
from alframe.project.labelling import Labelling
from alframe.project.training.report import Report
from alframe.project.training.trainer import Trainer
from alframe.project.views.agreement import file_agreement, project_agreement
from alframe.project.views.progress import SPENT, stop_reason

NOISE = Path(os.environ.get("ALFRAME_SHARED", "../shared"), "corpora", "extra", "noisebench").resolve()
needs_noisebench = pytest.mark.skipif(not NOISE.is_dir(), reason="it needs the NoiseBench corpus")
TEXTS = [f"Mira Kask left New Tartu on day{day}." for day in range(40)]
KEYS = map(str, itertools.count())


@pytest.fixture
def labelling(monkeypatch):
    monkeypatch.setattr(Trainer, "_start", lambda self: None)
    return Labelling


def work(labelling, person, documents):
    """Answers the person's next question as these documents have it."""
    if ask := labelling.next(person):
        start, end = alframe.widened(ask.start, ask.end, documents[ask.document].spans)
        spans = [span for span in documents[ask.document].spans if start <= span[0] < end]
        seen = None if ask.blind else labelling.project.log.last
        labelling.answer(Answer(person, next(KEYS), ask.document, [(start, end)], spans, seen=seen, origin=ask.origin))
    return ask


def version(*spans):
    return [Document(text, [Mention(*span) for span in spans], [(0, len(text))]) for text in TEXTS]


def test_the_chosen_share_goes_to_two_people_with_nothing_suggested(make, labelling):
    project = make(*TEXTS)
    project.edit_label("PER", words=["Mira Kask"])
    project.set_team(overlap=0.5)
    room, readers = labelling(project), {}
    for person in itertools.cycle(["ann", "bo", "cy"]):
        if ask := room.next(person):
            offered = room.suggestions(person, ask.document, ask.start, ask.end)
            is_hidden = ask.blind or project.audit.held_out[ask.sentence] or ask.sentence in readers
            assert bool(offered) != is_hidden
            readers.setdefault(ask.sentence, []).extend([person] * ask.blind)
            work(room, person, version((0, 9, "PER")))
        elif not any(map(room.next, ["ann", "bo", "cy"])):
            break
    assert {(len(people), len(set(people))) for people in readers.values()} == {(0, 0), (2, 2)}
    assert 12 <= sum(map(bool, readers.values())) <= 28 and project.standing.settled.all()


def test_whole_documents_go_out_in_turn_and_shared_ones_twice(make, labelling):
    project = make(*TEXTS[:3])
    project.set_team(overlap=1, whole_documents=True)
    room = labelling(project)
    assert [room.next_document(person) for person in ("ann", "bo", "cy", "ann")] == [0, 0, 1, 0]
    project.set_finished("ann", 0)
    assert (room.next_document("ann"), project.blind[0]) == (1, True)
    project.set_finished("bo", 0)
    assert (room.next_document("bo"), project.blind[0]) == (2, False)
    assert project.blind.tolist() == [False, True, True]
    with Project.open(project.folder) as other:
        for person, finished in (("bo", {0: {"ann"}}), ("ann", {})):
            other.set_finished(person, 0, False)
            project.refresh()
            assert project.finished() == finished and not project.blind[0]  # they have seen each other's


def test_a_project_is_not_finished_while_a_shared_sentence_lacks_a_reader(make, say):
    project, report = make("Mira left"), Report(stop_reason=SPENT)
    project.set_team(overlap=1)
    for person, reason in (("ann", None), ("bo", SPENT)):
        say(project, 0, 0, 2, [(0, 1, "PER")], person=person, seen=None)
        assert stop_reason(project, report) == reason
    [pair] = project_agreement(project)["pairs"]
    assert (pair["f1"], pair["low"], pair["high"]) == (1, None, None)  # one sentence gives no interval


def test_agreement_tells_boundary_label_and_presence_apart():
    one = version((0, 9, "PER"), (15, 24, "LOC"), (28, 31, "DAY"), (10, 14, "VERB"))
    other = version((0, 4, "PER"), (15, 24, "PER"), (10, 14, "VERB"))
    other[0] = Document(TEXTS[0])  # what one of the two has not labelled does not count
    [pair] = file_agreement({"a": one, "b": other})["pairs"]
    assert (pair["spans"], pair["f1"]) == ([4 * 39, 3 * 39], pytest.approx(2 / 7))
    assert pair["differences"] == {"span": 39, "boundary": 39, "label": 39}
    assert (pair["labels"]["VERB"]["kappa"], pair["labels"]["LOC"]["f1"]) == (pytest.approx(1), 0)


def test_files_of_different_formats_and_spacing_are_aligned_by_their_characters(run):
    Path("a.conll").write_text("Mira B-PER\nleft O\nNew B-LOC\nTartu I-LOC\n. O\n", encoding="utf-8")
    alframe.write(
        [Document("Mira  left New Tartu.", [Mention(0, 4, "PER"), Mention(15, 20, "LOC")], [(0, 21)])], "b.jsonl"
    )
    assert json.loads(run("agree a.conll b.jsonl --json"))["f1"] == 0.5
    assert "1 on a boundary" in run("agree a.conll b.jsonl")
    Path("c.conll").write_text("Other B-PER\n", encoding="utf-8")
    assert "no labelled text in common" in run("agree a.conll c.conll", code=1)


def test_files_come_in_as_people_in_any_order(run):
    alframe.write(version((0, 9, "PER")), "ann.jsonl")
    alframe.write(version((0, 9, "PER"), (15, 24, "PER")), "bo.jsonl")
    for folder, (first, second) in {"p": ("ann", "bo"), "q": ("bo", "ann")}.items():
        run(f"init {folder} {first}.jsonl --by {first} --recipe default")
        assert "people differ: 40" in run(f"add {folder} {second}.jsonl --by {second}")
    assert run("agree p --json") == run("agree q --json") and "0.667" in run("agree p")
    run("export p -o own.jsonl --person bo")
    assert json.loads(run("agree own.jsonl bo.jsonl --json"))["f1"] == 1


@needs_noisebench
@pytest.mark.slow
def test_agreement_on_noisebench_is_that_of_independent_scorers():
    metrics = pytest.importorskip("sklearn.metrics")
    corpora = {name: alframe.read(NOISE / f"{name}.conll.gz") for name in ("clean", "conll", "crowd")}
    pairs = file_agreement({name: corpus.documents for name, corpus in corpora.items()})["pairs"]
    assert [round(pair["f1"], 3) for pair in pairs if "conll" in pair["people"]] == [0.940, 0.645]
    for pair in pairs:
        tags = [["O"] * len(corpora["clean"].words) for _ in range(2)]
        for row, name in zip(tags, pair["people"], strict=True):
            for start, end, label in corpora[name].spans.triples():
                row[start:end] = [label] * (end - start)
        assert pair["kappa"] == pytest.approx(metrics.cohen_kappa_score(*tags))
        assert pair["low"] < pair["f1"] < pair["high"] and pair["kappa_low"] < pair["kappa"] < pair["kappa_high"]


@needs_noisebench
@pytest.mark.parametrize("size", [12, pytest.param(None, marks=pytest.mark.slow)])
def test_three_people_in_a_project_agree_as_their_files_do_and_can_be_adjudicated(tmp_path, labelling, size):
    files = {
        name: alframe.read(NOISE / f"{name}.conll.gz").documents[:size] for name in ("conll", "best-crowd", "crowd")
    }
    clean = alframe.read(NOISE / "clean.conll.gz").documents[:size]
    bare = [Document(document.text, tokens=document.tokens, sentences=document.sentences) for document in clean]
    with Project.create(tmp_path / "p", bare, ["LOC", "MISC", "ORG", "PER"]) as project:
        project.store.run("PRAGMA synchronous = OFF")
        project.set_team(overlap=1, readers=3)
        room = labelling(project)
        while sum(bool(work(room, person, documents)) for person, documents in files.items()):
            pass
        figures = project_agreement(project)
        assert figures == file_agreement(files)

        places = [(project.layout.document_of(at), d) for at, found in project.standing.disputes.items() for d in found]
        for document, dispute in places:
            start, end = alframe.widened(dispute.start, dispute.end, clean[document].spans)
            spans = [span for span in clean[document].spans if start <= span[0] < end]
            project.answer(
                Answer("judge", next(KEYS), document, [(start, end)], spans, None, project.log.last, "dispute")
            )
        assert places and not project.standing.disputes and project_agreement(project) == figures
        exported = project.documents()
        for document, (start, end, _) in places:
            ours, truth = (
                [s for s in documents[document].spans if s[0] < end and start < s[1]] for documents in (exported, clean)
            )
            assert ours == truth


def test_agree_says_who_has_yet_to_finish_what(run):
    with Project.create(
        "p", [Document(text, meta={"id": f"t{n}"}) for n, text in enumerate(TEXTS[:3])], ["PER"]
    ) as project:
        project.set_team(overlap=1, whole_documents=True)
        project.answer(Answer("ann", "a", 0, [(0, 9)], finishes=True), Answer("bo", "b", 1, [(0, 4)]))
    said = run("agree p", code=1)
    assert (
        "ann finished 1 shared document (t0); waiting for bo. Nobody has finished 2" in said and "--overlap" not in said
    )


@pytest.mark.parametrize("share", [0.1, 0.25, 0.5, 0.75])
@pytest.mark.parametrize("whole_documents", [True, False])
def test_a_small_project_shares_what_was_asked_for(make, share, whole_documents):
    project = make(*TEXTS[:16])
    project.set_team(overlap=share, whole_documents=whole_documents)
    assert abs(project.blind.sum() - 16 * share) <= 1


def test_a_shared_sentence_that_waits_because_of_a_skip_is_told_of(make, say):
    project = make(TEXTS[0])
    project.set_team(overlap=1)
    say(project, 0, 0, 8, kind="skip")
    say(project, 0, 0, 8, person="bo", seen=None)
    assert Team(project).unfinished()[-1].startswith("ann skipped 1 of them")
