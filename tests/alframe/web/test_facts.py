"""Questions about attributes and relations, as the page asks for them."""

from collections import Counter

import pytest
from attrs import evolve

from alframe import Document, Topic

LABELS = ("drug", "effect")
TOPICS = [Topic("negation", ("affirmed", "negated"), (("effect",),)), Topic("causes", labels=(LABELS,))]


def ask(person, **address):
    return person.api.post("screen/card", person=person.name, address=address).get("fact")


def choose(person, fact, place, **changes):
    body = {name: fact[name] for name in ("document", "marks", "attribute", "how", "seen")}
    chosen = {name: fact["options"][place][name] for name in ("value", "is_reversed")}
    return person.post("screen/fact", **body | chosen | changes)


@pytest.fixture
def team(pair, reports):
    def team(count=1):
        ann, bob = pair([evolve(one, facts=()) for one in reports(count)], LABELS)
        ann.project.add_topics(TOPICS)
        return ann, bob

    return team


def test_each_item_is_asked_once_and_two_people_never_hold_the_same(team):
    ann, bob = team(4)
    asked = Counter()
    while facts := [(person, fact) for person in (ann, bob) if (fact := ask(person, run="facts"))]:
        for person, fact in facts:
            assert ask(person, run="facts") == fact | {"seen": ann.project.log.last}
            asked[fact["document"], fact["attribute"]] += 1
            choose(person, fact, 0, is_skip=person is bob)
    assert list(asked.values()) == [1] * 8


def test_history_tells_an_answer_and_opens_it_again(team):
    ann, _ = team()
    action = choose(ann, fact := ask(ann, run="facts", topic="causes"), 0)
    (row, *_), words = ann.get("history")["rows"], fact["options"][0]["words"]
    assert row["words"] == words and " causes " in words
    again = ask(ann, answer=row["answer"])
    assert [option["given"] for option in again["options"]] == [True, False] and ask(ann, back=1)["marks"] == fact[
        "marks"
    ]
    change = choose(ann, again, 1)
    assert not ann.project.documents()[0].relations and ann.history()[0].endswith("are not related")
    ann.take_back(change)
    assert ann.project.documents()[0].relations
    ann.take_back(action)
    assert ask(ann, run="facts", topic="causes")["marks"] == fact["marks"]


def test_a_second_opinion_is_blind_and_a_difference_is_settled(team):
    ann, bob = team()
    ann.project.set_team(overlap=1)
    for person in (ann, bob):
        person.answer(
            0, None, {ann.project.documents()[0].text[a:b]: label for a, b, label in ann.project.documents()[0].spans}
        )
    choose(ann, ask(ann, run="facts", topic="negation"), 0)
    second = ask(bob, run="facts", topic="negation")
    assert second["how"] == "second-opinion" and not any(option["given"] for option in second["options"])
    choose(bob, second, 1)
    assert bob.reply["state"]["disputes"] == 1
    assert ann.get("agreement")["facts"] == [{"people": ["ann", "bob"], "items": 1, "same": 0}]
    dispute = ask(ann, run="fact-disputes")
    assert [option["people"] for option in dispute["options"]] == [["ann"], ["bob"]]
    choose(ann, dispute, 1)
    assert ann.reply["state"]["disputes"] == 0 and ann.get("agreement")["facts"][0]["same"] == 0


@pytest.mark.parametrize("corrects", [False, True])
def test_the_kind_whose_suggestions_need_correcting_gets_more_of_the_time(team, corrects):
    ann, _ = team(40)
    kinds = Counter()
    for _ in range(30):
        fact = ask(ann, run="facts")
        kinds[fact["attribute"]] += 1
        choose(ann, fact, 0, seconds=2, corrects=corrects and fact["attribute"] is None)
    assert kinds[None] > 20 if corrects else kinds[None] == 15


def test_the_model_suggests_and_doubts(api, make, reports):
    given = reports(400)
    slip = next(number for number, one in enumerate(given) if one.facts[0].value == "negated" and number > 20)
    unlabelled = [Document(one.text) for one in reports(40, seed=1)]
    site = api(make([*given, *unlabelled], LABELS))
    site.wait_for()
    fact = site.post("screen/card", address={"run": "facts", "topic": "negation"})["fact"]
    assert fact["document"] >= 400 and "guess" in fact["spans"][0]
    text = site.project.documents()[fact["document"]].text
    assert [o["words"] for o in fact["options"] if o["suggested"]] == ["negated" if "had no" in text else "affirmed"]

    slip = next(
        n for n in range(slip, 400) if given[n].facts[0].value == "negated" and not site.project.audit.held_out[n]
    )
    marks = [[*given[slip].facts[0].head[:2], 2]]
    site.post(
        "screen/fact", document=slip, marks=marks, attribute="negation", value="affirmed", how="document", seen=None
    )
    site.wait_for(lambda _: site.get("screen/fact-slips", person="ann")["total"])
    assert [row["document"] for row in site.get("screen/fact-slips", person="ann")["rows"]] == [slip]
    assert not any(row["estimate"] for row in site.get("progress")["facts"])  # files do not stand in for the new texts
