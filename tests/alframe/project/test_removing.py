"""Taking texts out of a project. The truth is a project that never had them, or the same one before."""

from pathlib import Path

import pytest

from alframe import AlframeError, Document, Mention, Source, Statement
from alframe.project import Answer, Outside, Project
from alframe.project.dealing.team import Team
from alframe.project.training.report import Report
from alframe.project.views.progress import progress

TEXTS = [f"Mira left Tartu on day {day}. It rained {day} times." for day in range(40)]
WRONG = [3, 4, 17, 39]


def fill(project, texts):
    """Labels from a file, a guess, an answer and a dispute, on every text."""
    guess = Statement(Source("llm", "guess"), [(0, 15)], [Mention(10, 15, "LOC")])
    project.add([Document(text).saying([Statement(Source(), [(5, 9)]), guess]) for text in texts])
    for text in texts:
        number = project.number_of(text)
        project.answer(Answer("ann", f"a{text}", number, [(0, 15)], [(0, 4, "PER"), (10, 15, "LOC")], seconds=2))
        project.answer(Answer("bo", f"b{text}", number, [(10, 15)], [(10, 15, "PER")], seconds=1))
    return project


def told(project):
    figures = progress(project, Report())
    del figures["audit"]  # which goes by the sentences' first numbers
    labels = [(own.text, own.spans, own.labelled, [each[:2] for each in own.disputes]) for own in project.documents()]
    guesses = project.guesses()["llm"].spans.triples()
    return figures, labels, guesses, [project.pool.tokens(number) for number in range(len(project.pool))]


def drawn(project):
    """The audit's sentences in order, and those that go to several people."""
    project.set_team(overlap=0.5, readers=3)
    shared = Team(project).blind().nonzero()[0]
    return [[" ".join(project.pool.tokens(number)) for number in own] for own in (project.audit.order, shared)]


def test_it_is_as_if_they_had_never_been_added_and_then_as_if_they_had_never_gone(make):
    project, kept = fill(make(*TEXTS), TEXTS), [text for number, text in enumerate(TEXTS) if number not in WRONG]
    before = told(project)
    with Project.open(project.folder) as other:
        assert (other.remove(WRONG), other.remove(WRONG)) == (4, 0)
    project.refresh()
    assert told(project) == told(fill(make(*kept), kept)) != before
    assert project.tagger()("Mira left Tartu.")[0] == (0, 4, "PER")
    assert project.restore(WRONG[:1]) == 1
    added = project.add([Document(TEXTS[4]), Document(TEXTS[5])])
    assert (added.documents, added.restored, added.repeated, project.restore()) == (0, 1, 1, 2)
    assert told(project) == before


def test_the_other_sentences_keep_their_draws_through_later_changes(make):
    project = make(*TEXTS[:30])
    project.remove(WRONG[:3])
    project.add(map(Document, TEXTS[30:]))
    audit, shared = drawn(project)
    project.split_again()
    project.restore()
    gone = {sentence for number in WRONG[:3] for sentence in project.layout.sentences(number)}
    texts = {" ".join(project.pool.tokens(number)) for number in gone}
    later_audit, later_shared = ([text for text in own if text not in texts] for own in drawn(project))
    common = min(len(audit), len(later_audit))
    assert common > 10 and (later_audit[:common], later_shared) == (audit[:common], shared)


def test_refusals_change_nothing(make):
    project = make("Mira left.", "Jaan left.", " ")
    for numbers, cause in (([0, 1], "no text"), ([0, 3], "no document 3")):
        with pytest.raises(AlframeError, match=cause):
            project.remove(numbers)
    project.remove([1])
    with pytest.raises(AlframeError, match="has been removed"):
        project.answer(Answer("ann", "late", 1, [(0, 4)]))
    assert [document.text for document in project.documents()] == ["Mira left.", " "] and not project.log.last


def test_a_text_comes_back_when_another_tool_sends_it_again(make):
    project = make("Jaan left.")
    said = Outside(Document("Mira left."), Statement(Source("ann", "person"), [(0, 10)], [Mention(0, 4, "PER")]))
    project.mirror({"tool/1": said})
    project.remove([1])
    assert not project.mirrored()
    project.mirror({"tool/1": said})
    assert (project.documents()[1].spans, project.log.last) == ([(0, 4, "PER")], 1)


def test_the_command_takes_files_and_names_and_can_be_taken_back(run):
    Path("drafts").mkdir()
    for name in ("good", "drafts/one", "drafts/two"):
        Path(f"{name}.txt").write_text(f"Mira read {name}.")
    run("init p good.txt drafts --labels PER --recipe default")
    Path("drafts/two.txt").write_text("It has changed.")
    said = run("remove p drafts")
    assert "Texts removed: 1." in said and "does not have: 1" in said and "in the project: 2," in said
    assert "none of these texts" in run("remove p drafts/two.txt", 1)
    assert "no text called 'three'" in run("remove p --name three", 1)
    assert "in the project: 1," in run("remove p --name two")
    assert "no text" in run("remove p good.txt", 1) and "--name" in run("remove p", 2)
    assert "Texts added: 1," in run("init clean p --labels PER --recipe default")
    assert b"drafts" not in Path("clean/project.db").read_bytes()
    assert "are back, with their labels: 1" in run("add p drafts/one.txt")
    assert "brought back: 1" in run("remove p --restore")
