"""A project that keeps most of its texts in the reserve gives what one that holds them all does."""

import random
from contextlib import closing

import numpy as np
import pytest

import alframe
from alframe import Document, Mention, Source, Statement
from alframe.project import Answer, Project
from alframe.project.labelling import Labelling
from alframe.project.log import places
from alframe.project.training import sample, scouting
from alframe.project.training.final import final_loop
from alframe.project.training.following import ProjectLoop
from alframe.project.training.scouting import Scout
from alframe.project.training.trainer import Trainer
from alframe.project.views.progress import is_finished
from alframe.text import spool
from alframe.web import create_app, runs

POOL = 300


@pytest.fixture(autouse=True)
def small_pool(monkeypatch):
    monkeypatch.setattr(places, "POOL_WORDS", POOL)
    monkeypatch.setattr(spool, "CHARACTERS_IN_MEMORY", 1000)
    monkeypatch.setattr(Trainer, "_start", lambda self: None)


def text(number):
    """Ten words."""
    return Document(f"Mira{number} left town. Then the rain fell there{number}.", meta={"id": f"t{number}"})


def named(number):
    return Mention(0, len(f"Mira{number}"), "PER")


def exported(project):
    return [(each.text, each.meta, each.words(), list(each.spans), list(each.labelled)) for each in project.documents()]


@pytest.mark.parametrize("seed", range(12))
def test_any_mix_of_changes_gives_the_same_export_as_with_no_reserve(make, monkeypatch, seed):
    def play(pool_words):
        monkeypatch.setattr(places, "POOL_WORDS", pool_words)
        project, rng, count = make(*map(text, range(100))), random.Random(seed), 100
        for turn in range(25):
            project.refresh()
            number, key, layout = rng.choice(project.texts.numbers.tolist()), f"k{turn}", project.layout
            before = [(layout.document_of(sentence), layout.extent(sentence)) for sentence in range(layout.size[0])]
            splits, whole = project.settings["splits"], [(0, len(text(number).text))]
            match rng.randrange(10):
                case 0:
                    project.add(map(text, range(count - 5, count := count + rng.randrange(1, 150))))
                case 1:
                    project.add([text(number).saying([Statement(Source(), whole, [named(number)])])], complete=True)
                case 2:
                    project.remove([number], erase=rng.random() < 0.3)
                case 3:
                    project.restore()
                case 4:
                    project.add_guesses({number: [Statement(Source("llm", "guess"), whole, [named(number)])]})
                case 5:
                    project.split_again()
                case 6 if actions := [entry for entry, *_ in project.log.history() if entry.kind in ("add", "answer")]:
                    if not project.log.undo_of(action := rng.choice(actions)):
                        project.withdraw("ann", action.id, key)
                case _:
                    project.answer(Answer("ann", key, number, whole, [named(number)]))
            if splits == project.settings["splits"]:  # sentences keep their numbers
                layout = project.layout
                assert before == [
                    (layout.document_of(sentence), layout.extent(sentence)) for sentence in range(len(before))
                ]
        with Project.open(project.folder) as again:
            assert again.pool.words.tolist() == project.pool.words.tolist() and exported(again) == exported(project)
            assert again.audit.order.tolist() == project.audit.order.tolist()
        guessed = {number for number in project.pooled() if project.standing.guessed(number)}
        assert sum(len(source.spans) for source in project.guesses().values()) == len(guessed)
        return exported(project), +project.standing.counts, project.size, len(project.texts.reserve)

    *small, reserve = play(POOL)
    assert [*small, 0] == list(play(10**9)) and reserve > 20


def test_the_audit_stands_for_each_batch_by_its_full_size_and_never_for_what_was_sought(make, monkeypatch):
    monkeypatch.setattr(places, "POOL_WORDS", 1000)
    project = make(*map(text, range(200)))
    project.add(map(text, range(200, 1000)))
    assert 1000 <= len(project.pool.words) < 2000 and project.size == (1000, 2000, 10_000)
    order, drawn = project.audit.order.tolist(), project.pooled()
    project.bring_in(range(200))
    assert project.audit.order.tolist() == order
    for sentence in dict.fromkeys(order):
        place = project.layout.document_of(sentence), [project.layout.extent(sentence)]
        project.answer(Answer("ann", sentence, *place, origin="audit"))
    found = project.audit.test(project.standing)
    documents = np.array(list(map(project.layout.document_of, found.sentences)))
    assert found.stands_for == "all" and set(documents) <= set(drawn)
    assert [found.weights[documents < 200].sum(), found.weights.sum()] == pytest.approx([400, 2000])
    assert found.unlabelled.min() > 0.9  # of the whole batch, though a fifth of the pool is answered


def test_taking_back_a_large_batch_leaves_a_small_one_whole(make):
    project = make(*map(text, range(5)))
    project.add(map(text, range(100, 2000)))
    mistake = project.log.last
    project.add(map(text, range(5, 25)))
    assert len(project.texts.reserve) > 1800
    project.withdraw("ann", mistake, "back")
    assert len(project.pool.words) == 250 and not len(project.texts.reserve)
    assert set(project.texts.weights[np.isin(project.layout.numbers, project.pooled())]) == {1}


def test_the_pool_is_drawn_again_when_its_texts_are_removed_and_an_erased_text_leaves_the_reserve(make):
    project = make(*map(text, range(100)))
    project.remove(project.pooled())
    assert len(project.pool.words) >= POOL
    project.remove([number := project.texts.reserve[0]], erase=True)
    assert f"Mira{number} ".encode() not in (project.folder / "project.db").read_bytes()
    with pytest.raises(alframe.AlframeError, match="no text"):
        project.remove(range(100))


def test_search_documents_and_dealing_reach_the_reserve(make, monkeypatch):
    monkeypatch.setattr(runs, "FOUND_WORDS", 1000)
    project = make(*map(text, range(400)))
    first, second, third = project.texts.reserve[[7, 200, 300]].tolist()
    with closing(Labelling(project)) as labelling:
        client = create_app(labelling).test_client()

        def get(path, **query):
            reply = client.get(f"/api/{path}", query_string={"person": "ann", **query})
            assert reply.status_code == 200, reply.text
            return reply.json

        assert get("screen/documents")["total"] == get("screen/documents", q="RAIN fell")["total"] == 400
        for query in (f"mira{third} left", f"t{third}"):
            [row] = get("screen/documents", q=query)["rows"]
            assert (row["document"], row["name"], row["words"]) == (third, f"t{third}", 10)
        assert third not in project.layout
        [row] = get("search", q=f"mira{first}")["rows"]
        assert row["tokens"][0] == f"Mira{first}"
        assert get("screen/document", document=second)["text"] == text(second).text
        found = [get("screen/search", q="rain") for _ in range(2)]
        assert found[0] == found[1] and (found[0]["total"], found[0]["elsewhere"]) == (100, 300)
        for series in "abcd":
            places = get("screen/search", q="rain")["offered"]
            body = {"person": "ann", "series": series, "q": "rain", "exact": False, "label": 1, "seen": 0}
            assert client.post("/api/screen/occurrences", json=body | {"places": places}).json["stored"] == 100
        assert project.standing.counts["PER"] == 400


def test_whole_documents_are_dealt_until_the_reserve_is_spent(make):
    project, dealt = make(*map(text, range(40)), ""), []
    project.set_team(whole_documents=True)
    with closing(Labelling(project)) as labelling:
        while (number := labelling.next_document("ann")) is not None:
            assert not is_finished(project)
            whole = [(0, len(text(number).text))]
            labelling.answer(Answer("ann", number, number, whole, origin="document", finishes=True))
            dealt.append(number)
    assert sorted(dealt) == list(range(40)) != dealt and is_finished(project)


def test_the_scout_brings_in_the_few_texts_like_an_example(make, monkeypatch):
    monkeypatch.setattr(scouting, "BROUGHT_WORDS", 50)
    rare = {number: Document(f"They gave Zorvex{number} to her. It was late.") for number in range(3, 600, 100)}
    project = make(*(rare.get(number) or Document(text(number).text.lower()) for number in range(600)), labels=["drug"])
    for number in [3, *(pooled for pooled in project.pooled() if pooled not in rare)]:
        spans = [(10, 17, "drug")] * (number == 3)
        project.answer(Answer("ann", number, number, [(0, len(project.document(number).text))], spans))
    scout = Scout()
    assert scout.is_due(project, reads=False)
    scout.look(project, held_out=False, reads=False)
    assert set(rare) <= set(project.pooled()) and len(project.pool.words) < 2 * POOL
    assert not scout.is_due(project, reads=False)


def test_long_texts_come_in_no_faster_than_short_ones(make, monkeypatch):
    monkeypatch.setattr(scouting, "BROUGHT_WORDS", 40)
    project = make(*(" ".join(text(10 * first + step).text for step in range(10)) for first in range(20)))
    number, scout, before = project.pooled()[0], Scout(), len(project.pool.words)
    project.answer(Answer("ann", "key", number, [(0, 20)], [named(10 * number)]))
    for _ in range(5):
        scout.look(project, held_out=False, reads=False)
    assert len(project.pool.words) - before == 5 * 40


def test_a_slow_recipe_reads_a_part_of_one_long_text_and_its_student_gets_the_rest(make, say, monkeypatch):
    for name in ("WHOLE_WORDS", "DRAWN_WORDS"):
        monkeypatch.setattr(sample, name, 200)
    registry = alframe.Registry()
    registry.register("recipe", "slow", lambda: {"extends": "default", "student": "default"})
    sentences = [f"Mira{number} left town." for number in range(500)]
    project = make("  ".join(sentences), *map(text, range(1000, 1005)), recipe="slow", registry=registry)
    drawn = ProjectLoop(project).sentences
    say(project, answered := np.setdiff1d(range(500), drawn)[0], 0, 4, [(0, 1, "PER")])
    project.bring_in(range(6))
    loop, given = final_loop(project, None)
    assert 200 <= len(loop.pool.words) < 260 and loop.labels.span_counts().sum() == 1
    texts = [document.text for document in (*loop.pool.documents, *given["collection"])]
    assert any(sentences[answered] in part for part in texts[: len(loop.pool.documents)])
    assert all(part in project.document(0).text for part in texts if "rain" not in part)
    assert all(any(sentence in part for part in texts) for sentence in [*sentences, text(1004).text])
    assert len(texts) > 40
