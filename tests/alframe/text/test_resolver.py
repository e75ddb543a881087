"""What stands when several sources speak of one text."""

from attrs import evolve
from hypothesis import example, given, settings
from hypothesis import strategies as st

from alframe import Document, Mention
from alframe.text.ranges import RangeIndex, bridge_spaces, intersect_ranges, subtract_ranges
from alframe.text.resolver import resolve
from alframe.text.statements import Source, Statement

ANN, BO, CY = (Source(name, "person") for name in ("ann", "bo", "cy"))
FILE, NEWER, MODEL = Source("v1"), Source("v2"), Source("model", "guess")


def says(source, start, end, *spans, **fields):
    return Statement(source, [(start, end)], [Mention(*span) for span in spans], **fields)


def test_a_source_replaces_its_own_older_statement_where_it_looked_again():
    found = resolve([says(ANN, 0, 20, (0, 4, "A"), (8, 12, "A"), (14, 18, "A")), says(ANN, 6, 16)])
    assert found.spans == [(0, 4, "A"), (14, 18, "A")]  # the last was cut by the new range, and so not judged


def test_a_person_beats_a_file_in_either_order_and_a_newer_file_an_older():
    person, file = says(ANN, 0, 5, (0, 4, "A")), says(FILE, 0, 20, (0, 2, "B"), (8, 12, "B"))
    for order in ([person, file], [file, person]):
        assert resolve(order).spans == [(0, 4, "A"), (8, 12, "B")]
        assert [span.source for span in resolve(order).spans] == [ANN, FILE]
    assert resolve([file, says(NEWER, 0, 20)]).spans == []


def test_the_rest_of_an_overruled_span_is_unknown():
    assert resolve([says(ANN, 4, 8, (4, 8, "A")), says(ANN, 6, 10, (6, 8, "A"))]).known_for() == [(6, 10)]


def test_a_statement_says_nothing_of_the_labels_that_it_did_not_look_for():
    found = resolve([says(ANN, 0, 9, (0, 4, "A"), labels={"A"}), says(ANN, 2, 12, (6, 8, "B"), labels={"B"})])
    assert found.spans == [(0, 4, "A"), (6, 8, "B")]
    assert [found.known_for(labels) for labels in ("A", "B", "AB", None)] == [[(0, 9)], [(2, 12)], [(2, 9)], []]


def test_people_who_differ_make_a_dispute_until_someone_who_saw_both_speaks():
    ann = says(ANN, 0, 40, (0, 4, "A"), (10, 14, "A"), (20, 24, "A"), (30, 34, "A"), number=1)
    bo = says(BO, 0, 40, (0, 4, "A"), (10, 14, "B"), (20, 26, "A"), number=2, seen=0)
    found = resolve([ann, bo])
    assert (found.spans, found.known_for()) == ([(0, 4, "A")], [(0, 10), (14, 20), (26, 30), (34, 40)])
    assert [(*d[:2], d.kind) for d in found.disputes] == [(10, 14, "label"), (20, 26, "boundary"), (30, 34, "span")]
    assert found.disputes[2].versions == {ANN: [(30, 34, "A")], BO: []}
    settled = resolve([ann, bo, says(CY, 20, 26, (22, 26, "B"), number=3, seen=2)])
    assert (settled.spans, len(settled.disputes)) == ([(0, 4, "A"), (22, 26, "B")], 2)
    assert len(resolve([ann, bo, says(CY, 20, 26, (22, 26, "B"), number=3, seen=1)]).disputes) == 3


def test_a_withdrawn_correction_brings_no_slip_back_and_leaves_what_it_confirmed():
    log = [says(ANN, 0, 20, (0, 4, "A"), (8, 12, "A"), number=1), says(BO, 0, 20, (0, 4, "A"), number=2, seen=1)]
    found = resolve(log, withdrawn={2})
    assert (found.spans, found.known_for()) == ([(0, 4, "A")], [(0, 8), (12, 20)])


def test_guesses_only_fill_what_is_unknown():
    guess = says(MODEL, 0, 15, (0, 4, "A"), (10, 14, "A"))
    document = Document("Mira left Riga.").saying([says(ANN, 0, 4), guess])
    assert (document.spans, document.labelled, document.spans[0].source) == ([(10, 14, "A")], [(0, 15)], MODEL)
    assert (document.answered().spans, document.answered().labelled) == ([], [(0, 4)])


places = st.tuples(st.integers(0, 11), st.integers(1, 6)).map(lambda pair: (pair[0], pair[0] + pair[1]))


@st.composite
def logs(draw):
    log = []
    for number in range(1, draw(st.integers(1, 6)) + 1):
        start, end = draw(places)
        labels = draw(st.sampled_from([None, None, "A", "B"]))
        spans = {(*place, draw(st.sampled_from(labels or "AB"))) for place in draw(st.lists(places, max_size=5))}
        spans = [span for span in sorted(spans) if start <= span[0] and span[1] <= end]
        source, seen = draw(st.sampled_from([ANN, BO, CY, FILE, NEWER])), draw(st.sampled_from([0, 0, number - 1]))
        log.append(
            says(source, start, end, *spans, labels=labels, number=number, seen=seen * (source.kind == "person"))
        )
    return log


@settings(max_examples=150)
@given(logs())
def test_what_is_left_of_the_statements_adds_up_to_the_same_with_nothing_seen(log):
    found = resolve(log)
    again = resolve([evolve(said, number=0, seen=None) for said in found.statements])
    assert (again.spans, again.known, again.disputes) == (found.spans, found.known, found.disputes)


OUTER, INNER = (0, 9, "A"), (0, 4, "A")


@given(logs(), st.integers(0, 2))
@example([says(ANN, 0, 9, OUTER, INNER), says(BO, 0, 9, OUTER), says(CY, 0, 9, INNER)], 0)
def test_an_answer_from_someone_who_saw_everything_settles_a_dispute(log, choice):
    for start, end, versions in resolve(log).disputes:
        everything = sorted({span for spans in versions.values() for span in spans})
        chosen = [everything, next(iter(versions.values())), []][choice]
        found = resolve([*log, says(ANN, start, end, *chosen, number=len(log) + 1, seen=len(log))])
        assert [span for span in found.spans if start <= span.start < end] == chosen
        assert not [dispute for dispute in found.disputes if start <= dispute.start < end]


@given(st.lists(places), st.lists(places), places)
def test_ranges_against_sets(ones, others, place):
    def points(ranges):
        return {point for start, end in ranges for point in range(start, end)}

    assert points(subtract_ranges(ones, others)) == points(ones) - points(others)
    assert points(intersect_ranges(ones, others)) == points(ones) & points(others)
    assert RangeIndex(ones).touching(*place) == sorted(one for one in ones if points([one]) & points([place]))
    assert RangeIndex(ones).holds(*place) == any(points([one]) >= points([place]) for one in ones)


def test_only_white_space_is_bridged():
    assert bridge_spaces([(1, 2), (3, 4), (7, 8)], " a b c d\n") == [(0, 4), (7, 9)]
