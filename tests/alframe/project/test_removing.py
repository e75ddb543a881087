"""Taking texts out of a project. The truth is a project that never had them, or the same one before."""

import queue
from pathlib import Path

import pytest

from alframe import AlframeError, Document, Mention, Source, Statement
from alframe.project import Answer, Outside, Project
from alframe.project.training import trainer
from alframe.project.training.report import Report
from alframe.project.views.progress import progress

TEXTS = [f"Mira left Tartu on day {day}. It rained {day} times." for day in range(40)]
WRONG = [3, 4, 17, 39]
FORGETFUL = """
import alframe

class Keeper:
    @staticmethod
    def forget(documents, folder):
        with open(folder.parent / "forgotten", "a") as file:
            file.writelines(document.text for document in documents)

@alframe.hookimpl
def alframe_register(register):
    register("guesser", "keeper", Keeper)
"""


def fill(project, texts):
    """Labels from a file, a guess, an answer and a dispute, on every text."""
    guess = Statement(Source("llm", "guess"), [(0, 15)], [Mention(10, 15, "LOC")])
    project.add([Document(text).saying([Statement(Source(), [(5, 9)]), guess]) for text in texts], complete=True)
    for text in texts:
        number = project.number_of(text)
        project.answer(Answer("ann", f"a{text}", number, [(0, 15)], [(0, 4, "PER"), (10, 15, "LOC")], seconds=2))
        project.answer(Answer("bo", f"b{text}", number, [(10, 15)], [(10, 15, "PER")], seconds=1))
    return project


def told(project):
    figures = progress(project, Report())
    del figures["audit"]  # which goes by the sentences' first numbers
    labels = [
        (document.text, document.spans, document.labelled, [each[:2] for each in document.disputes])
        for document in project.documents()
    ]
    guesses = project.guesses()["llm"].spans.triples()
    return figures, labels, guesses, [project.pool.tokens(number) for number in range(len(project.pool))]


def drawn(project):
    """The audit's sentences in order, and those that go to several people."""
    project.set_team(overlap=0.5, readers=3)
    shared = project.blind.nonzero()[0]
    return [[" ".join(project.pool.tokens(number)) for number in drawing] for drawing in (project.audit.order, shared)]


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
    assert (added.documents, added.removed, added.repeated, project.restore()) == (0, 1, 1, 3)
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
    later_audit, later_shared = ([text for text in drawing if text not in texts] for drawing in drawn(project))
    first_batch = {" ".join(project.pool.tokens(number)) for number in range(project.layout.sentences(30).start)}
    audit, later_audit = ([text for text in order if text in first_batch] for order in (audit, later_audit))
    common = min(len(audit), len(later_audit))
    assert common > 7 and (later_audit[:common], later_shared) == (audit[:common], shared)


def test_refusals_change_nothing(make):
    project = make("Mira left.", "Jaan left.", " ")
    for numbers, cause in (([0, 1], "no text"), ([0, 3], "no document 3")):
        with pytest.raises(AlframeError, match=cause):
            project.remove(numbers)
    project.remove([1])
    with pytest.raises(AlframeError, match="has been removed"):
        project.answer(Answer("ann", "late", 1, [(0, 4)]))
    assert [document.text for document in project.documents()] == ["Mira left.", " "] and not project.log.answers


def test_a_text_stays_out_when_another_tool_sends_it_again(make):
    project = make("Jaan left.")
    said = Outside(Document("Mira left."), Statement(Source("ann", "person"), [(0, 10)], [Mention(0, 4, "PER")]))
    project.mirror({"tool/1": said})
    project.remove([1])
    assert not project.mirrored()
    project.mirror({"tool/1": said})
    assert (len(project.documents()), project.restore(), project.documents()[1].spans) == (1, 1, [(0, 4, "PER")])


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
    Path("old.jsonl").write_text('{"text": "Mira read drafts/one.", "spans": [{"start": 0, "end": 4, "label": "PER"}]}')
    for again in ("drafts/one.txt", "--guesses old.jsonl"):
        assert "Removed texts, left out: 1" in run(f"add p {again}")
    assert "drafts" not in run("export p -o - --to jsonl")
    assert "brought back: 2" in run("remove p --restore")


def traces(folder):
    files = [path for path in Path(folder).rglob("*") if path.is_file()]
    return [path.name for path in files if b"zebedee" in path.read_bytes().lower()]


@pytest.mark.parametrize("was_removed", [False, True])
def test_erasing_leaves_no_trace_and_the_rest_as_it_is(run, was_removed):
    private = "Mira left Zebedee. " * 2000  # over several pages of the database
    Path("zebedee.txt").write_text(private)
    Path("forgetful.py").write_text(FORGETFUL)
    projects = []
    for name, texts in (("p", [private]), ("never", [])):
        projects.append(project := Project.create(name, map(Document, TEXTS[:3]), ["PER", "LOC", "unused"]))
        project.add([Document(text, meta={"id": "zebedee.txt"}) for text in texts])
        project.edit_label("LOC", definition="A place.", words=["Tartu"], patterns=["Ri.a"])
        project.set_team(overlap=0.25)
        fill(project, TEXTS[:3])
    project, never = projects
    project.answer(Answer("ann", "k", 3, [(0, 17)], [Mention(10, 17, "LOC", identifier="zebedee-1")]))
    project.set_note("flag", "f", {"document": 3, "start": 0, "end": 4, "comment": "Is Zebedee a place?"})
    project.cache.mkdir()
    (project.cache / "polished.alframe").write_text("zebedee")
    if was_removed:
        run("remove p zebedee.txt")
    assert "give --yes" in run("remove p zebedee.txt --erase", 1) and len(traces("p")) > 1

    assert "Texts erased: 1" in run("remove p zebedee.txt --erase --yes --plugin forgetful.py")  # while it is open here
    assert traces("p") == [] and Path("forgotten").read_text() == private
    project.refresh()
    assert (told(project), project.rules(), project.labels.active) == (told(never), never.rules(), never.labels.active)
    assert project.settings["overlap"] == 0.25
    assert "Erased texts, left out: 1" in run("add p zebedee.txt")
    run("remove p --restore")
    assert traces("p") == []
    assert "brought back: 1" in run("remove p zebedee.txt --restore")
    assert (project.documents()[3].text, project.documents()[3].spans) == (private, ())
    for project in projects:
        project.close()


def write_late(project, inbox):
    yield Report(ready=0)
    inbox.get()
    project.cache.mkdir(exist_ok=True)
    (project.cache / "model").write_text(project.texts.documents[0].text)


def test_what_a_running_job_writes_of_an_erased_text_goes_too(make):
    project = make("Zebedee left.", "Mira left.")
    inbox = queue.SimpleQueue()
    job = trainer._run(inbox, project.folder, project.registry, None, project.basis, write_late)
    next(job)
    project.remove([0], erase=True)
    inbox.put("go on")
    assert (list(job), traces(project.folder)) == ([], [])
