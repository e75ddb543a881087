"""Where two features of a project meet. The truth is a project that has only one of them."""

import json

import pytest
from attrs import evolve

import alframe
from alframe import Document, Fact, Mention, Source, Statement, Topic
from alframe.project import Answer, FactAnswer, Project
from alframe.project.log import places
from alframe.project.training.following import ProjectLoop
from alframe.project.training.report import Report
from alframe.project.views.agreement import project_agreement
from alframe.project.views.history import changed_by
from alframe.project.views.progress import stop_reason
from alframe.serving.service import fingerprint
from alframe.serving.training import _order

TEXTS = [f"Mira left Tartu on day {day}." + " It rained." * (day % 4) for day in range(60)]
MIRA, TARTU = (0, 4, "PER"), (10, 15, "LOC")
TOPICS = [Topic("mood", ("glad", "sad"), (("PER",),)), Topic("left", labels=(("PER", "LOC"),))]
LEFT = Fact("left", (MIRA, TARTU), True)


def mood(value):
    return Fact("mood", (MIRA,), value)


@pytest.fixture
def with_reserve(make, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(places, "POOL_WORDS", 100)
        return make(*TEXTS)


def test_agreement_is_the_same_with_a_reserve(with_reserve, make):
    def agreed(project):
        for number in (7, 30, 58, 59):
            for person, spans in (("ann", [MIRA, TARTU]), ("bo", [MIRA, TARTU][: 1 + number % 2])):
                project.answer(Answer(person, f"{person}{number}", number, [(0, len(TEXTS[number]))], spans))
        return project_agreement(project)

    assert len(with_reserve.texts.reserve) > 40
    assert agreed(with_reserve) == agreed(make(*TEXTS))


def test_a_served_project_with_a_reserve_orders_the_texts_that_it_asks_about(with_reserve):
    with_reserve.answer(Answer("ann", "key", 59, [(0, 15)], [MIRA, TARTU]))
    (model := ProjectLoop(with_reserve)).catch_up(with_reserve)
    asked = {with_reserve.layout.document_of(question.sentence) for question in model.ask(300)}
    assert len(asked) > 3 and set(_order(with_reserve, model)) == {fingerprint(TEXTS[number]) for number in asked}


@pytest.mark.parametrize("order", [(0,), (0, 1), (1, 0), (2, 0, 1), (2, 1), (1, 2, 0), (0, 2, 1)])
def test_a_text_is_out_if_the_last_removal_or_return_that_stands_says_so(make, order):
    project, actions = make(*TEXTS[:2]), []
    for act in (project.remove, project.restore, project.remove):
        act([1])
        actions.append(project.log.last)
    left = {0: True, 1: False, 2: True}
    for turn in order:
        project.withdraw("ann", actions[turn], f"back{turn}")
        del left[turn]
        assert (1 in project.texts.removed) == [False, *left.values()][-1]


def test_a_source_of_guesses_that_is_removed_does_not_return_with_a_text(make):
    project, guess = make(*TEXTS[:2]), Statement(Source("llm", "guess"), [(0, 15)], [Mention(*MIRA)])
    project.add_guesses({0: [guess], 1: [guess]})
    project.remove([1])
    project.remove_guesses("llm")
    project.restore()
    assert project.guesses() == {}


def named(text, identifier):
    return Document(text, [Mention(*TARTU, identifier=identifier)], [(0, len(text))])


def test_a_file_that_only_adds_or_mends_an_identifier_is_no_repeat(make):
    project = make(named(TEXTS[0], None))
    for identifier in ("Q1", "Q2"):
        project.add([named(TEXTS[0], identifier)])
        assert project.documents()[0].spans[0].identifier == identifier
    before = project.log.last
    for identifier in ("Q2", None):
        project.add([named(TEXTS[0], identifier)])
    assert project.log.last == before
    project.add([Document(TEXTS[0], [MIRA, TARTU], [(0, len(TEXTS[0]))])])
    assert [span.identifier for span in project.documents()[0].spans] == [None, "Q2"]


def test_a_new_version_of_a_text_leaves_the_old_one_its_identifiers(make):
    project = make(named(TEXTS[2], "Q1"))
    assert project.add([named(f"{TEXTS[2]} Then it snowed.", "Q1")]).revised == 1
    assert [document.spans[0].identifier for document in project.documents()] == ["Q1", "Q1"]


def test_an_answer_about_a_fact_is_one_answer_and_is_changed_only_by_another_about_it(make):
    (project := make(TEXTS[0])).add_topics(TOPICS)
    first = project.answer_facts(FactAnswer("ann", "a", 0, [LEFT], seen=0))
    second = project.answer_facts(FactAnswer("ann", "b", 0, [mood("glad")], seen=project.log.last))
    project.answer(Answer("bo", "c", 0, [(5, 9)], [(5, 9, "LOC")], seen=project.log.last))
    assert (project.log.answers, project.log.answers_by["ann"]) == (3, 2)
    assert [changed_by(project.log, entry) for entry in (first, second)] == [[], []]
    project.answer_facts(FactAnswer("cy", "d", 0, [mood("sad")], seen=project.log.last))
    project.answer(Answer("di", "e", 0, [TARTU[:2]], seen=project.log.last))
    assert [changed_by(project.log, entry) for entry in (first, second)] == [["di"], ["cy"]]
    project.withdraw("ann", first.id, "back")
    assert project.log.answers_by["ann"] == 1


@pytest.mark.parametrize("fill", [False, True])
def test_an_export_of_some_labels_has_only_the_facts_about_those(make, tmp_path, fill):
    (project := make(*TEXTS[:2])).add_topics(TOPICS)
    project.answer(Answer("ann", "a", 0, [(0, len(TEXTS[0]))], [MIRA, TARTU]))
    for key, fact in enumerate([LEFT, mood("glad")]):
        project.answer_facts(FactAnswer("ann", key, 0, [fact]))
    project.export(tmp_path / "people.jsonl", labels=["PER"], fill=fill)
    for document in project.documents(fill, labels=["PER"])[0], next(alframe.read_documents(tmp_path / "people.jsonl")):
        assert (document.relations, document.attributes[MIRA]["mood"].value) == ([], "glad")


def test_no_advice_to_stop_comes_before_the_facts_have_scores(make):
    project, report = make(*TEXTS), Report(stop_reason="Little doubt is left.")
    assert stop_reason(project, report) == report.stop_reason
    project.add_topics(TOPICS)
    for scored, expected in ((["mood"], None), (["mood", "left"], report.stop_reason)):
        assert stop_reason(project, evolve(report, facts={"scores": [{"name": name} for name in scored]})) == expected


def test_a_later_list_corrects_an_identifier(make, run, tmp_path):
    folder = make(*TEXTS).folder
    for entries in ("Tartu\tQ1\nRiga\tQ2", "tartu\tQ9", "Riga"):
        (tmp_path / "places.txt").write_text(entries)
        run(f"add {folder.name} --words LOC=places.txt")
    with Project.open(folder) as project:
        assert {entry for entry in project.labels.words("LOC") if "\t" in entry} == {"tartu\tQ9", "Riga\tQ2"}


def test_agree_counts_facts_too(make, run):
    (project := make(TEXTS[0])).add_topics(TOPICS)
    for person, value in (("ann", "glad"), ("bo", "sad")):
        project.answer(Answer(person, person, 0, [(0, 15)], [MIRA, TARTU]))
        for fact in (LEFT, mood(value)):
            project.answer_facts(FactAnswer(person, f"{person}{fact.name}", 0, [fact]))
    assert json.loads(run("agree project0 --json"))["facts"] == [{"people": ["ann", "bo"], "items": 2, "same": 1}]
    assert "the same answer to 1 of 2 questions" in run("agree project0")
