"""Checks that run a plugin in a real loop, which itself holds every result to the plugin's contract."""

import copy
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any

from attrs import evolve, frozen

from alframe import Context, Loop, PluginError, Question, Spec, load_recipe
from alframe.arrays import Floats, Ints
from alframe.testing.samples import sample
from alframe.testing.subject import Subject, arrays_of, expect, left_alone

METHODS = {"unit": "candidates", "scorer": "score", "combiner": "combine", "batcher": "pick", "stopping": "reason"}
SENTENCES, BATCH = 14, 3


def declares_its_method_and_needs(subject: Subject) -> None:
    plugin, method = subject.make(), METHODS[subject.kind]
    expect(callable(getattr(plugin, method, None)), f"it has no method `{method}`")
    needs = getattr(plugin, "needs", ())
    listed = isinstance(needs, Collection) and not isinstance(needs, str) and all(isinstance(n, str) for n in needs)
    expect(listed, f"`needs` is {needs!r}, and should list names, as in ('probabilities',)")


def runs_from_no_labels_to_a_spent_pool(subject: Subject) -> None:
    for task, unit in (("ner", "entity"), ("ner", "sentence"), ("pos", "word")):
        loop = _loop(subject, task, unit)
        _rounds(loop, 2)
        loop.teach_pool()
        loop.forget(0, 0, 1)
        expect(len(_rounds(loop, 1)) == 1, "with one word left, it did not lead to one question")
        expect(not loop.query(BATCH), "it asked about a spent pool")


def asks_the_same_for_a_seed(subject: Subject) -> None:
    first, second = (_rounds(_loop(subject, "ner", "word"), 3) for _ in range(2))
    expect(first == second, "two runs differ. Draw random numbers from the `rng` that you are given")


LOOP_CHECKS = (runs_from_no_labels_to_a_spent_pool, asks_the_same_for_a_seed)
PART_CHECKS = (declares_its_method_and_needs, *LOOP_CHECKS)


@frozen
class _Declared:
    """A learner with only the optional methods that a plugin has asked for."""

    learner: Any
    needs: Collection[str]

    def __getattr__(self, name: str) -> Any:
        if name not in ("fit", "scores", *self.needs):
            raise AttributeError(f"the learner's `{name}` is not listed in the plugin's `needs`")
        return getattr(self.learner, name)


@frozen
class _Watched:
    """Stands in for a part of a round, and checks what would cost the loop too much to check each time."""

    plugin: Any

    def candidates(self, context: Context) -> Any:
        return self._call("candidates", context)

    def score(self, context: Context) -> Any:
        return self._call("score", context)

    def combine(self, context: Context, scores: Mapping[str, Floats]) -> Any:
        with left_alone({f"scores[{name!r}]": values for name, values in scores.items()}):
            return self._call("combine", context, scores)

    def pick(self, context: Context, ranking: Ints) -> Any:
        shortlist = ranking[: len(ranking) // 2 + 1]
        picks = self._call("pick", context, shortlist.copy())
        expect(len(set(picks)) == len(picks), "it picked a candidate twice")
        expect(set(picks) <= set(shortlist), "it picked a candidate that is not in the ranking")
        return picks

    def reason(self, context: Context) -> Any:
        reason = self._call("reason", context)
        expect(reason is None or (isinstance(reason, str) and reason), f"it gave {reason!r}, not a sentence or None")
        return reason

    def _call(self, method: str, context: Context, *more: object) -> Any:
        arrays = arrays_of(context.features, context.labels) | {"scores": context.scores, "askable": context.askable}
        arrays |= {f"prediction.{part}": getattr(context.prediction, part) for part in ("tags", "rivals", "margins")}
        arrays |= {f"candidates.{part}": getattr(context.candidates, part) for part in ("starts", "ends")}
        seen = evolve(context, learner=_Declared(context.learner, getattr(self.plugin, "needs", ())))
        with left_alone({f"context.{name}": array for name, array in arrays.items()}):
            result = getattr(self.plugin, method)(seen, *more)
            if method == "pick":  # one pick more than there are candidates is enough to show a repeat
                return [pick for _, pick in zip(range(len(context.candidates) + 1), result, strict=False)]
            return result


def _loop(subject: Subject, task: str, unit: str) -> Loop:
    kind, registry, name = subject.kind, copy.copy(subject.registry), f"{subject.spec.name} (watched)"
    registry.register(kind, name, (lambda: _Watched(subject.make())) if kind in METHODS else subject.make)
    strategy: Any = {"unit": unit, "scorers": ["info-min", "random"]}
    recipe: dict[str, Any] = {"features": ["spelling"]}
    parts = [subject.make()]
    if kind == "strategy":
        strategy = name
        specs: Iterator[tuple[str, Spec]] = load_recipe(registry, recipe, task, name).specs()
        parts = [registry.create(*each) for each in specs if each[0] in METHODS]
    elif kind == "task":
        task = name
    elif kind in ("learner", "stopping"):
        recipe[kind] = name
    else:
        strategy["scorers" if kind == "scorer" else kind] = name
    pool = sample(SENTENCES, spans=registry.create("task", task).spans)
    learner = None if kind == "learner" else _learner(subject, {n for p in parts for n in getattr(p, "needs", ())})
    return Loop(pool, pool.spans.names, task, recipe, strategy, learner, registry=registry)


def _learner(subject: Subject, needs: set[str]) -> Any:
    if subject.learner:
        return subject.learner()
    for name in ("svm", *(entry.name for entry in subject.registry.entries("learner"))):
        with suppress(PluginError):  # it may need an option or an extra
            learner = subject.registry.create("learner", name)
            if all(hasattr(learner, need) for need in needs):
                return learner
    raise PluginError(f"No installed learner offers {sorted(needs)}. Give `check` a `learner` that does.")


def _rounds(loop: Loop, count: int) -> list[Question]:
    """Ask, and answer with the truth."""
    asked, pool = [], loop.pool
    for _ in range(count):
        batch = loop.query(BATCH)
        expect(batch or loop.labels.known.all(), "it led to no question, though the pool has unlabelled words")
        for question in batch:
            origin = int(pool.sentence_offsets[question.sentence])
            spans = pool.spans.touching(origin + question.start, origin + question.end).triples(origin)
            edges = [question.start, question.end, *(edge for span in spans for edge in span[:2])]
            loop.teach(question.sentence, min(edges), max(edges), spans)
        asked += batch
    return asked
