"""No label is lost as answers pile up on one sentence."""

import numpy as np
import pytest
from attrs import evolve
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from alframe import AlframeError, Document, Mention
from alframe.project import Answer
from alframe.project.training.following import ProjectLoop

TEXT = "Mira Kask rode from New Tartu to Riga today"


def mentions(project):
    return [(d.text[start:end], label) for d in project.documents() for start, end, label in d.spans]


def taught(project):
    model = ProjectLoop(project)
    model.catch_up(project)
    return model


def open_tags(project, token):
    labels = taught(project).loop.labels
    allowed = labels.allowed(np.array([token]))[0]
    return {tag[-3:] for tag, may in zip(labels.scheme.tags, allowed, strict=True) if may}


def test_a_range_that_cuts_an_earlier_span_keeps_it(make, say):
    project = make(TEXT)
    say(project, 0, 3, 7, [(4, 6, "LOC")])
    say(project, 0, 5, 9, [(7, 8, "LOC")])
    assert mentions(project) == [("New Tartu", "LOC"), ("Riga", "LOC")]
    assert taught(project).loop.labels.span_counts().tolist() == [0, 2]


def test_a_span_that_was_shown_and_removed_goes(make, say):
    project = make(TEXT)
    say(project, 0, 3, 7, [(4, 6, "LOC")])
    say(project, 0, 0, 9, [(0, 2, "PER")], person="bo")
    assert mentions(project) == [("Mira Kask", "PER")]


def test_where_two_people_differ_nothing_is_taught_until_someone_settles_it(make, say):
    project = make(TEXT)
    say(project, 0, 0, 9, [(4, 6, "LOC"), (7, 8, "PER")])
    say(project, 0, 0, 9, [(0, 2, "PER"), (4, 6, "LOC"), (7, 8, "LOC")], person="bo", seen=None)
    assert mentions(project) == [("New Tartu", "LOC")]
    assert [dispute.kind for dispute in project.documents()[0].disputes] == ["span", "label"]
    assert np.flatnonzero(~taught(project).loop.labels.known).tolist() == [0, 1, 7]
    assert not taught(project).ask(5)
    say(project, 0, 7, 8, [(7, 8, "LOC")], person="ann", origin="dispute")
    assert mentions(project) == [("New Tartu", "LOC"), ("Riga", "LOC")]
    assert [span.label for span in project.documents(person="ann")[0].spans] == ["LOC", "PER"]


def test_the_rest_of_an_overruled_span_is_unknown_and_not_outside(make, say):
    project = make(TEXT)
    say(project, 0, 4, 6, [(4, 6, "LOC")])
    say(project, 0, 5, 7, [(5, 6, "LOC")])
    assert project.standing.settled[4:7].tolist() == [False, True, True]


def test_undo_and_changes_restore_what_was_before(make, say):
    project = make(TEXT)
    first = say(project, 0, 0, 4, [(0, 1, "PER")])
    change = say(project, 0, 0, 3, [(0, 2, "PER")], replaces=first)
    assert (mentions(project), project.standing.settled.sum(), project.log.answers) == ([("Mira Kask", "PER")], 3, 1)
    assert [entry.id for entry in project.undo("ann", "u")] == [change]
    assert mentions(project) == [("Mira", "PER")]
    project.withdraw("ann", first, "w")
    assert (mentions(project), project.standing.settled.sum(), project.log.answers) == ([], 0, 0)


def test_earlier_answers_say_nothing_about_a_new_label(make, say):
    project = make(TEXT, labels=["PER"])
    say(project, 0, 0, 9, [(0, 2, "PER")])
    project.add_labels(["LOC"])
    assert open_tags(project, 7) == {"O", "LOC"}
    assert open_tags(project, 0) == {"PER"}
    assert not project.documents()[0].is_labelled
    assert project.documents(labels=["PER"])[0].is_labelled


def test_an_answer_from_before_a_label_was_added_keeps_its_spans(make, say):
    project = make(TEXT, labels=["PER"])
    project.add_labels(["LOC"])
    say(project, 0, 7, 8, [(7, 8, "LOC")])
    say(project, 0, 0, 9, [(0, 2, "PER")], labels=["PER"])
    assert mentions(project) == [("Mira Kask", "PER"), ("Riga", "LOC")]


@pytest.mark.parametrize("recheck", [False, True])
def test_words_that_were_checked_for_one_of_two_merged_labels_stay_checked_unless_asked(make, say, recheck):
    project = make(TEXT, labels=["PER", "LOC"])
    say(project, 0, 0, 6, [(0, 2, "PER"), (4, 6, "LOC")])
    project.add_labels(["CITY"])
    say(project, 0, 6, 9, [(7, 8, "CITY")])
    project.merge_labels("CITY", into="LOC", recheck=recheck)
    project.edit_label("PER", name="WHO")
    assert mentions(project) == [("Mira Kask", "WHO"), ("New Tartu", "LOC"), ("Riga", "LOC")]
    assert (open_tags(project, 2), open_tags(project, 8)) == ({"O", "LOC"} if recheck else {"O"}, {"O"})


@pytest.mark.parametrize("import_first", [True, False])
def test_a_file_never_overrules_a_person(make, say, import_first):
    labelled = Document(TEXT, [Mention(0, 4, "LOC"), Mention(33, 37, "LOC")], [(0, len(TEXT))])
    project = make(labelled if import_first else TEXT)
    say(project, 0, 0, 3, [(0, 2, "PER")])
    project.add([labelled])
    assert mentions(project) == [("Mira Kask", "PER"), ("Riga", "LOC")]


def test_a_merge_takes_back_no_correction(make, say):
    project = make(Document(TEXT, [Mention(10, 14, "LOC"), Mention(33, 37, "LOC")], [(0, len(TEXT))]), "To Oslo.")
    say(project, 0, 0, 9, [(7, 8, "LOC")])
    project.add_labels(["CITY"])
    say(project, 1, 0, 3, [(1, 2, "CITY")])
    project.merge_labels("CITY", into="LOC")
    assert mentions(project) == [("Riga", "LOC"), ("Oslo", "LOC")]


def test_two_answers_that_each_saw_half_of_a_span_leave_it_in_the_export(make, say):
    project = make(Document(TEXT, [Mention(0, 9, "PER")], [(0, len(TEXT))]))
    say(project, 0, 0, 1)
    say(project, 0, 1, 4)
    assert mentions(project) == [("Mira Kask", "PER")]


ranges = st.lists(st.integers(0, 9), min_size=2, max_size=2, unique=True).map(sorted)
steps = st.tuples(ranges, st.lists(ranges, max_size=2), st.sampled_from(["ann", "bo"]), st.booleans())


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(st.lists(steps, max_size=6))
def test_the_export_has_the_spans_and_disputes_that_stand_however_answers_cut_each_other(make, say, steps):
    project = make(Document(TEXT, [Mention(0, 9, "PER")], [(0, 29)]), task="nested")
    for (start, end), places, person, is_blind in steps:
        spans = [(first, last, "PER") for first, last in places if start <= first and last <= end]
        say(project, 0, start, end, spans, person, **{"seen": None} if is_blind else {})
    [document], standing = project.documents(), project.standing.at(0)
    assert list(document.spans) == standing.spans
    assert [dispute[:2] for dispute in document.disputes] == [dispute[:2] for dispute in standing.disputes]
    taught(project)


def test_in_a_flat_task_an_answer_may_keep_an_overlap_but_not_make_one(make, say):
    project = make(Document(TEXT, [Mention(20, 29, "LOC"), Mention(24, 29, "LOC")], [(0, len(TEXT))]))
    say(project, 0, 0, 9, [(4, 6, "LOC"), (5, 6, "LOC")])
    with pytest.raises(AlframeError, match="overlap"):
        say(project, 0, 0, 9, [(4, 6, "LOC"), (4, 5, "LOC")])


@pytest.mark.parametrize("other", [{"person": "bo"}, {"ranges": [(5, 9)]}, {"document": 1}])
def test_a_key_that_is_used_for_another_answer_is_refused(make, other):
    project, first = make("Mira left", "Jaan left"), Answer("ann", "1", 0, [(0, 4)])
    assert project.answer(first) == project.answer(first)
    with pytest.raises(AlframeError, match="belongs to another answer"):
        project.answer(evolve(first, key="2"), evolve(first, **other))
    assert project.log.last == 1


def test_a_correction_an_undo_or_a_withdrawal_with_a_used_key_is_refused_and_not_lost(make):
    project, first = make("Mira left"), Answer("ann", "1", 0, [(0, 9)], [(0, 4, "PER")])
    project.answer(first)
    for again in (
        lambda: project.answer(evolve(first, spans=[(0, 4, "LOC")])),
        lambda: project.answer(evolve(first, kind="skip")),
        lambda: project.undo("ann", "1"),
        lambda: project.withdraw("ann", 1, "1"),
    ):
        with pytest.raises(AlframeError, match="belongs to another answer"):
            again()
    project.edit_label("PER", name="person")
    assert [entry.id for entry in project.answer(first)] == [1]


def test_numpys_numbers_are_stored_as_numbers(make, say):
    project = make("Mira left")
    seen = np.int64(say(project, 0, 0, 2, [(0, 1, "PER")], person="bo"))
    [entry] = project.answer(Answer("ann", 1, np.int64(0), np.array([[0, 9]]), seen=seen, seconds=np.float32(2)))
    assert (entry.statement.seconds, entry.statement.seen, project.documents()[0].spans) == (2, 1, [])


def test_a_deleted_label_comes_back_although_its_name_was_added_again(make, say):
    project = make("Mira left Tartu for Riga")
    say(project, 0, 0, 3, [(2, 3, "LOC")])
    project.delete_label("LOC")
    project.add_labels(["LOC"])
    say(project, 0, 3, 5, [(4, 5, "LOC")])
    project.restore_label("LOC")
    assert (project.labels.names, project.standing.counts["LOC"]) == (["PER", "LOC"], 2)
    assert project.standing.settled.all()


def test_one_string_is_not_taken_for_a_list_of_letters(make):
    with pytest.raises(AlframeError, match="Give a list"):
        make("Mira left", labels="PER")
