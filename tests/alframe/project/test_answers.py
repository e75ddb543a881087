"""No label is lost as answers pile up on one sentence."""

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from alframe import Document, Loop, Mention
from alframe.project import Project
from alframe.project.pupil import Pupil

TEXT = "Mira Kask rode from New Tartu to Riga today"


def mentions(project):
    return [(d.text[start:end], label) for d in project.documents() for start, end, label in d.spans]


def taught(project):
    pupil = Pupil(project, "default", np.zeros(len(project.pool), bool))
    pupil.catch_up(project.ledger)
    return pupil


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


def test_two_people_at_once_keep_each_others_spans(make, say):
    project = make(TEXT)
    say(project, 0, 0, 9, [(4, 6, "LOC"), (7, 8, "PER")])
    say(project, 0, 0, 9, [(0, 2, "PER"), (7, 8, "LOC")], person="bo", seen=0)
    assert mentions(project) == [("Mira Kask", "PER"), ("New Tartu", "LOC"), ("Riga", "LOC")]


def test_the_rest_of_an_overruled_span_is_unknown_and_not_outside(make, say):
    project = make(TEXT)
    say(project, 0, 4, 6, [(4, 6, "LOC")])
    say(project, 0, 5, 7, [(5, 6, "LOC")])
    assert project.ledger.settled[4:7].tolist() == [False, True, True]


def test_undo_and_changes_restore_what_was_before(make, say):
    project = make(TEXT)
    first = say(project, 0, 0, 4, [(0, 1, "PER")])
    change = say(project, 0, 0, 3, [(0, 2, "PER")], replaces=first)
    assert (mentions(project), project.ledger.settled.sum(), project.ledger.answered) == ([("Mira Kask", "PER")], 3, 1)
    say(project, 0, 0, 3, kind="undo", replaces=change)
    assert mentions(project) == [("Mira", "PER")]
    say(project, 0, 0, 4, kind="skip", replaces=first)
    assert (mentions(project), project.ledger.settled.sum(), project.ledger.answered) == ([], 0, 0)


def test_earlier_answers_say_nothing_about_a_new_label(make, say):
    project = make(TEXT, labels=["PER"])
    say(project, 0, 0, 9, [(0, 2, "PER")])
    project.add_labels(["LOC"])
    assert open_tags(project, 7) == {"O", "LOC"}
    assert open_tags(project, 0) == {"PER"}
    assert project.documents()[0].labelled == [(0, 9)]  # the characters of the one span


def test_an_answer_from_before_a_label_was_added_keeps_its_spans(make, say):
    project = make(TEXT, labels=["PER"])
    project.add_labels(["LOC"])
    say(project, 0, 7, 8, [(7, 8, "LOC")])
    say(project, 0, 0, 9, [(0, 2, "PER")], newest_label=1)
    assert mentions(project) == [("Mira Kask", "PER"), ("Riga", "LOC")]


def test_a_merged_label_is_ruled_out_only_by_answers_that_knew_all_its_parts(make, say):
    project = make(TEXT, labels=["PER", "LOC"])
    say(project, 0, 0, 4, [(0, 2, "PER")])
    project.add_labels(["CITY", "TOWN"])
    say(project, 0, 4, 9, [(4, 6, "TOWN"), (7, 8, "CITY")])
    project.merge_labels("TOWN", into="CITY")
    project.merge_labels("CITY", into="LOC")
    project.edit_label("PER", name="WHO")
    assert mentions(project) == [("Mira Kask", "WHO"), ("New Tartu", "LOC"), ("Riga", "LOC")]
    assert (open_tags(project, 2), open_tags(project, 8)) == ({"O", "LOC"}, {"O"})


@pytest.mark.parametrize("import_first", [True, False])
def test_a_file_never_overrules_a_person(make, say, import_first):
    labelled = Document(TEXT, [Mention(0, 4, "LOC"), Mention(33, 37, "LOC")], [(0, len(TEXT))])
    project = make(labelled if import_first else TEXT)
    say(project, 0, 0, 3, [(0, 2, "PER")])
    project.add([labelled])
    assert mentions(project) == [("Mira Kask", "PER"), ("Riga", "LOC")]


ranges = st.tuples(st.integers(0, 8), st.integers(1, 9)).filter(lambda pair: pair[0] < pair[1])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=15)
@given(st.lists(st.tuples(ranges, ranges, st.sampled_from(["label", "label", "blind", "skip", "undo"])), max_size=8))
def test_following_the_log_equals_reading_it_afresh(make, say, steps):
    project = make(TEXT)
    pupil = taught(project)
    for (start, end), (first, last), kind in steps:
        spans = [(first, last, "PER")] if start <= first and last <= end else []
        if kind != "undo":
            blind = {"person": "bo", "seen": 0} if kind == "blind" else {"kind": kind}
            say(project, 0, start, end, spans, **blind)
        elif latest := next(project.ledger.own("ann"), None):
            say(project, 0, start, end, kind="undo", replaces=latest.id)
        pupil.catch_up(project.ledger)
    with Project.open(project.folder) as reopened:
        direct = Loop(type(project.pool).from_documents(reopened.documents()), ["PER", "LOC"])
    direct.teach_pool()
    assert pupil.loop.labels.codes.tolist() == direct.labels.codes.tolist()
