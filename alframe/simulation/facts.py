"""Runs that ask about one attribute, or about the relations. All spans are given, and the budget counts questions."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
from attrs import frozen

from alframe import AlframeError, Corpus, Loop, Said, Score, Topic, choices, topics_of
from alframe.arrays import Ints
from alframe.facts.placing import facts_in
from alframe.learning.facts import Answers, within
from alframe.parallel import tell
from alframe.simulation.runs import Point, Run

RELATIONS = "relations"
BUDGET, BATCH, GROWTH = 200, 10, 1.25  # the test set is scored when the questions have grown by this factor


@frozen(eq=False)
class Truth:
    """What the pool and the test set say on the topics that are asked about, by sentence."""

    topics: Sequence[Topic]
    pool: Answers
    test: Answers

    @classmethod
    def of(cls, asked: str, labels: Sequence[str], *parts: tuple[Corpus, Ints]) -> "Truth":
        """The `parts` are the pool and the test set, each as some sentences of a corpus."""
        pool, test = (within(facts_in(corpus, labels), np.sort(sentences)) for corpus, sentences in parts)
        topics = {(RELATIONS if t.is_relation else t.name, t.name): t for t in topics_of(chain(*pool.values()))}
        if not (wanted := [topic for (kind, _), topic in topics.items() if kind == asked]):
            raise AlframeError(
                f"The pool has no {asked!r} to ask about. {choices(asked, {kind for kind, _ in topics})}"
            )
        return cls(wanted, pool, test)


def replay_facts(plan: Run, loop: Loop, test: Corpus, truth: Truth) -> Run:
    """`loop` has the pool with its spans. With no budget, it is taught every fact."""
    loop.teach_pool()
    loop.topics, text = truth.topics, test.unlabelled()
    taught = dict(truth.pool) if plan.budget is None else {}
    for sentence, facts in taught.items():
        loop.teach_facts(sentence, facts)
    curve, asked, corrections, seconds = list[Point](), 0, 0, 0.0
    while True:
        began = time.perf_counter()
        batch = loop.query_facts(min(plan.method.batch or BATCH, plan.budget - asked)) if plan.budget else []
        for question in batch:
            item, sentence = question.item, question.sentence
            held = item.holding(truth.topics, Said(truth.pool.get(sentence, ())))
            facts = item.skipped(truth.topics) if held is None else item.answered(truth.topics, next(iter(held), None))
            taught[sentence] = [*taught.get(sentence, ()), *facts]
            loop.teach_facts(sentence, taught[sentence])
            corrections += held != question.suggestion
        asked, seconds = asked + len(batch), seconds + time.perf_counter() - began
        is_last = not batch or asked == plan.budget
        if is_last or not curve or asked >= GROWTH * curve[-1].questions:
            scores = _scores(truth, loop.guess_facts(text, test.spans))
            words = int(np.diff(loop.pool.sentence_offsets)[list(taught)].sum())
            curve.append(Point(len(curve) + 1, words, asked, corrections, *_overall(truth, scores)))
        tell((plan.file_name, asked / (plan.budget or 1)))
        if is_last:
            by_name = {name: round(100 * score.f1, 4) for name, score in scores.items()}
            return replace(plan, curve=curve, label_scores=by_name, seconds=round(seconds, 3))


def _scores(truth: Truth, guessed: Answers) -> dict[str, Score]:
    """Of each relation, or of each value. A guess counts only where the test set tells."""
    names, counts = {topic.name for topic in truth.topics}, [Counter[str]() for _ in range(3)]
    for sentence, facts in truth.test.items():
        said = Said(facts)
        true = {fact[:3] for fact in facts if fact.value and fact.name in names}
        found = {fact[:3] for fact in guessed.get(sentence, ()) if said.value(*fact[:2]) is not None}
        for count, some in zip(counts, (true & found, found, true), strict=True):
            count.update(name if value is True else str(value) for name, _, value in some)
    listed = chain.from_iterable(topic.values or [topic.name] for topic in truth.topics)
    return {name: Score(*(count[name] for count in counts)) for name in listed}


def _overall(truth: Truth, scores: Mapping[str, Score]) -> tuple[float, float, float]:
    """An attribute's values count alike, or its commonest would hide the others. Relations are counted together."""
    parts = [sum(scores.values(), Score(0, 0, 0))] if truth.topics[0].is_relation else scores.values()
    f1, precision, recall = 100 * np.mean([(score.f1, score.precision, score.recall) for score in parts], axis=0)
    return round(float(f1), 4), round(float(precision), 4), round(float(recall), 4)
