"""Plays one planned run."""

import time
from dataclasses import replace

import numpy as np

from alframe import AlframeError, Corpus, Loop, Question, Registry, Spans, Spec, score, score_by_label
from alframe.parallel import tell
from alframe.simulation.datasets import Dataset
from alframe.simulation.facts import replay_facts
from alframe.simulation.hints import Hints
from alframe.simulation.oracle import Oracle
from alframe.simulation.runs import Answered, Point, Run

GROWTH = 1.08  # the test set is scored when the labelled words have grown by this factor


def start_loop(plan: Run, pool: Corpus, registry: Registry, hints: Hints) -> Loop:
    facts = plan.corpus
    return Loop(pool, facts.labels, facts.task, plan.method.table, seed=plan.seed, registry=registry, **hints.keywords)


def replay(plan: Run, dataset: Dataset, registry: Registry) -> Run:
    """The plan with its results. It tells a parallel caller its file name and the share of its budget spent so far."""
    if dataset.truth:
        return replay_facts(plan, start_loop(plan, dataset.pool, registry, dataset.hints), dataset.test, dataset.truth)
    if plan.budget is None or plan.reader is None:
        return _teach_everything(plan, dataset, registry)
    loop = start_loop(plan, dataset.pool.unlabelled(), registry, dataset.hints)
    oracle = Oracle(dataset.pool, registry.create("cost", Spec(plan.reader.name, plan.reader.options)))
    test_text = dataset.test.unlabelled()  # one object for the whole run, so that its features are made once
    budget = min(plan.budget, len(dataset.pool.words))

    def spent() -> float:
        return max(oracle.words / budget, oracle.minutes / (plan.minutes or np.inf))

    curve: list[Point] = []
    questions: list[Answered] = []
    stop_words = stop_reason = None
    batch, round_, seconds = _first_sentences(dataset.pool, plan.method.initial, plan.seed), 0, 0.0
    while True:
        began, before = time.perf_counter(), oracle.words
        for question in batch:
            questions.append(told := oracle.answer(question, round_))
            loop.teach(told.sentence, told.start, told.end, [(start, end, label) for start, end, label in told.answer])
            if round_ and spent() >= 1:
                break
        if batch and oracle.words == before:
            raise AlframeError(f"The answers of {plan.corpus.name} leave words without a label. Check --task.")
        batch = loop.query(plan.method.batch) if spent() < 1 else []
        if stop_words is None and oracle.words < len(dataset.pool.words) and (stop_reason := loop.stop_reason):
            stop_words = oracle.words
        seconds += time.perf_counter() - began

        if not curve or not batch or stop_words == oracle.words or oracle.words >= GROWTH * curve[-1].words:
            found = loop.quick_tagger(test_text).best(test_text)
            costs = round_, oracle.words, oracle.questions, oracle.corrections
            curve.append(Point(*costs, *_scores(dataset.test.spans, found), round(oracle.minutes, 4)))
        tell((plan.file_name, spent()))
        if not batch:
            break
        round_ += 1
    return replace(
        plan,
        curve=curve,
        stop_words=stop_words,
        stop_reason=stop_reason,
        label_scores=_label_scores(dataset.test.spans, found),
        seconds=round(seconds, 3),
        questions=questions,
    )


def _first_sentences(pool: Corpus, count: int, seed: int) -> list[Question]:
    """They depend on the pool and the seed alone, so all methods start from the same labels."""
    sentences = np.random.default_rng(seed).permutation(len(pool))[:count]
    lengths = np.diff(pool.sentence_offsets)[sentences]
    return [Question(i, 0, n, (0, n), [], {}) for i, n in zip(sentences.tolist(), lengths.tolist(), strict=True)]


def _teach_everything(plan: Run, dataset: Dataset, registry: Registry) -> Run:
    pool = dataset.pool
    loop = start_loop(plan, pool, registry, dataset.hints)
    began = time.perf_counter()
    loop.teach_pool()
    gold, text = dataset.test.spans, dataset.test.unlabelled()
    tagger = loop.quick_tagger(text)
    seconds = round(time.perf_counter() - began, 3)
    found = tagger.best(text)
    point = Point(0, len(pool.words), len(pool), len(pool.spans), *_scores(gold, found))
    return replace(plan, curve=[point], label_scores=_label_scores(gold, found), seconds=seconds)


def _scores(gold: Spans, found: Spans) -> tuple[float, float, float]:
    result = score(gold, found)
    return round(100 * result.f1, 4), round(100 * result.precision, 4), round(100 * result.recall, 4)


def _label_scores(gold: Spans, found: Spans) -> dict[str, float]:
    return {label: round(100 * each.f1, 4) for label, each in score_by_label(gold, found).items() if each.gold}
