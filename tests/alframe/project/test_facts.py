"""Attributes, relations and identifiers in a project, beside its other features."""

import itertools
import json
from pathlib import Path

import pytest
from attrs import evolve
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import alframe
from alframe import AlframeError, Document, Fact, Item, Topic
from alframe.project import Answer, FactAnswer
from alframe.simulation import load_runs

LABELS = ["drug", "effect"]
TOPICS = [Topic("negation", ("affirmed", "negated"), (("effect",),)), Topic("causes", labels=(("drug", "effect"),))]
TEXT = "No rash followed aspirin. Fever did."
RASH, ASPIRIN = (3, 7, "effect"), (17, 24, "drug")
NEGATED, AFFIRMED = (Fact("negation", (RASH,), value) for value in ("negated", "affirmed"))
CAUSES = Fact("causes", (ASPIRIN, RASH), True)
RELATED, UNRELATED = (Item((RASH, ASPIRIN)).answered(TOPICS, chosen) for chosen in (CAUSES, None))
KEYS = itertools.count()


def tell(project, facts, person="ann", blind=False):
    return project.answer_facts(FactAnswer(person, next(KEYS), 0, facts, None if blind else project.log.last)).id


def mark(project, spans):
    return project.answer(Answer("ann", next(KEYS), 0, [(0, 25)], spans, seen=project.log.last))[0].id


@pytest.fixture
def start(make):
    def start():
        project = make(TEXT, labels=LABELS)
        project.store.run("PRAGMA synchronous = OFF")
        project.add_topics(TOPICS)
        return project

    return start


@pytest.fixture
def project(start):
    mark(project := start(), [RASH, ASPIRIN])
    return project


@pytest.fixture
def told(facts_of):
    return lambda project, **options: facts_of(project.documents(**options)[0])


def test_an_answer_about_suggested_spans_confirms_them_and_is_one_action(start, told):
    number = tell(project := start(), RELATED)
    assert project.documents()[0].spans == [RASH, ASPIRIN] and told(project) == {CAUSES[:3]}
    project.withdraw("ann", number, "back")
    assert not project.documents()[0].spans and not project.documents()[0].facts


def test_a_fact_goes_with_its_span_and_comes_back_with_it(project, told):
    tell(project, [NEGATED])
    tell(project, RELATED)
    change = mark(project, [(0, 7, "effect"), ASPIRIN])
    assert told(project) == set()
    with pytest.raises(AlframeError, match="changed meanwhile"):
        tell(project, [AFFIRMED])
    project.withdraw("ann", change, "back")
    assert told(project) == {NEGATED[:3], CAUSES[:3]}


def test_facts_follow_labels_and_topics_that_change(project, told):
    tell(project, RELATED)
    project.add_labels(["symptom"])
    project.merge_labels("effect", "symptom")
    project.edit_label("drug", name="medicine")
    assert told(project) == {("causes", ((17, 24, "medicine"), (3, 7, "symptom")), True)}
    assert project.topics[1].labels == (("medicine", "symptom"),)
    project.delete_label("medicine")
    assert told(project) == set() and len(project.topics) == 1
    project.restore_label("medicine")
    project.unmerge_label("effect")
    project.edit_label("medicine", name="drug")
    project.remove_topic("causes")
    assert told(project) == set()
    project.add_topics(TOPICS)
    assert told(project) == {CAUSES[:3]} and project.topics == TOPICS


ACTS = st.tuples(st.sampled_from(["ann", "bob", "cy"]), st.booleans(), st.booleans(), st.booleans())


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(acts=st.lists(ACTS, max_size=6))
def test_what_stands_is_what_a_naive_reading_of_the_kept_answers_gives(acts, start, told):
    mark(project := start(), [RASH, ASPIRIN])
    voices = {}
    for person, is_blind, holds, is_kept in acts:
        numbers = [
            tell(project, facts, person, is_blind)
            for facts in ([[NEGATED], RELATED] if holds else [[AFFIRMED], UNRELATED])
        ]
        if is_kept:
            voices = (voices if is_blind else {}) | {person: holds}
        for number in numbers * (not is_kept):
            project.withdraw(person, number, f"back{number}")
    agreed = set(voices.values())
    assert told(project) == (
        {NEGATED[:3], CAUSES[:3]} if agreed == {True} else {AFFIRMED[:3]} if agreed == {False} else set()
    )
    assert project.facts.dispute_count == 2 * (len(agreed) == 2)
    assert project.facts[0].said.value(*CAUSES[:2]) == (next(iter(agreed)) if len(agreed) == 1 else None)
    project.close()


def test_a_blind_sentence_hides_other_peoples_facts(start):
    (project := start()).set_team(overlap=1)
    mark(project, [RASH, ASPIRIN])
    project.answer(Answer("bob", "b", 0, [RASH[:2]], [RASH]))
    tell(project, [NEGATED])
    for person, value in (("ann", "negated"), ("bob", None)):
        with project.seen_by(person):
            assert project.facts[0].said.value(*NEGATED[:2]) == value


def test_a_person_sets_an_identifier_or_says_that_there_is_none(start):
    (project := start()).edit_label("drug", words=["aspirin\tlisted"])
    mark(project, [RASH, ASPIRIN])
    assert project.documents()[0].spans[1].identifier == "listed"
    for identifier in ("mine", ""):
        tell(project, [Fact("identifier", (ASPIRIN,), identifier)])
        for fill in (False, True):
            assert project.documents(fill=fill)[0].spans[1].identifier == (identifier or None)


@pytest.mark.parametrize(
    "fact",
    [
        Fact("negation", (ASPIRIN,), "negated"),
        Fact("negation", (RASH,), "perhaps"),
        Fact("causes", (RASH, ASPIRIN), True),
        Fact("cures", (ASPIRIN, RASH), True),
        Fact("negation", ((3, 99, "effect"),), "negated"),
    ],
)
def test_a_fact_that_does_not_fit_is_refused(project, fact):
    with pytest.raises(AlframeError):
        tell(project, [fact])
    assert project.log.answers == 1


def test_files_go_in_once_and_come_out_whole_and_a_model_fills_in_the_rest(run, reports, facts_of):
    given, new = reports(40), reports(10, seed=1)
    alframe.write(given, "given.jsonl")
    alframe.write([Document(one.text) for one in new[:5]] + [evolve(one, facts=()) for one in new[5:]], "new.jsonl")
    assert "Relation treats: from drug to effect" in run("init p given.jsonl --recipe default")
    before = run("status p --json")
    run("add p given.jsonl")
    assert json.loads(run("status p --json"))["facts"] == json.loads(before)["facts"]
    run("add p new.jsonl")
    run("export p -o answers.jsonl")
    run("export p -o filled.jsonl --fill")
    assert list(map(facts_of, alframe.read_documents("answers.jsonl"))) == [*map(facts_of, given), *[set()] * 10]
    filled = list(alframe.read_documents("filled.jsonl"))
    assert list(map(facts_of, filled)) == list(map(facts_of, [*given, *new]))
    assert [any(fact.is_guess for fact in one.facts) for one in filled] == [False] * 40 + [True] * 10
    assert "and gives negation, causes, treats, identifiers" in run("train p -o m.alf")


def test_the_commands_set_topics_up_and_refuse_bad_ones(run):
    Path("a.txt").write_text(TEXT, "utf-8")
    assert "from drug to effect" in run("init p a.txt --recipe default --relation causes=drug,effect")
    assert "affirmed or negated, for effect" in run("add p --attribute negation:effect=affirmed,negated")
    for option, cause in {
        "--attribute negation": "is not an attribute",
        "--relation causes=drug": "is not a relation",
        "--relation cures=drug,illness": "no label 'illness'",
        "--relation negation=drug,effect": "both an attribute and a relation",
    }.items():
        assert cause in run(f"add p {option}", 1)
    assert "causes" not in run("labels p --delete causes")


def test_the_estimate_and_evaluate_count_what_a_model_gets_wrong(run, reports):
    """A third of the negations are said the other way round, which no model can foresee."""
    given = reports(300)
    for one in given[::3]:
        one.facts[0] = one.facts[0]._replace(value="negated" if one.facts[0].value == "affirmed" else "affirmed")
    alframe.write(given, "given.jsonl")
    run("init p given.jsonl --recipe default")
    scores = {(row["name"], row["value"]): row["estimate"]["f1"] for row in json.loads(run("status p --json"))["facts"]}
    assert scores["causes", True]["low"] < scores["causes", True]["value"] == 1
    assert scores["negation", "affirmed"]["high"] < 0.9
    alframe.write(reports(60, seed=1), "clean.jsonl")
    run("train clean.jsonl -o m.alf")
    found = json.loads(run("evaluate m.alf given.jsonl --json"))["facts"]
    for reading in ("from_text", "given_spans"):
        assert found[reading]["all relations"]["f1"] == found[reading]["identifier"]["f1"] == 1
        right = sum(
            found[reading][f"negation={value}"]["recall"] * found[reading][f"negation={value}"]["gold"]
            for value in ("affirmed", "negated")
        )
        assert right == pytest.approx(200)


def test_simulate_compares_a_plugins_strategy_on_pairs(run, reports):
    alframe.write(reports(120), "given.jsonl")
    plugin = Path(alframe.__file__).parents[1] / "plugins/examples/alframe_examples/frequent_doubt.py"
    Path("mine.py").write_text(plugin.read_text("utf-8").replace("frequent-doubt", "mine"), "utf-8")
    options = "--plugin mine.py --strategy mine --budget 30 --seeds 1 --jobs 1 -o runs"
    assert "F1 at 30" in run(f"simulate given.jsonl --ask relations {options}")
    full, curve = ([(point.questions, point.score) for point in one.curve] for one in load_runs("runs"))
    assert full == [(0, 100)] and [point[0] for point in curve] == [10, 20, 30] and curve[-1][1] > 90
    assert "negation" in run(f"simulate given.jsonl --ask dose {options}", 1)
