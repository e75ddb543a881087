"""A Loop that is kept in step with a project's log."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

import numpy as np
from attrs import evolve

from alframe.arrays import Bools, Ints
from alframe.framework.context import Question
from alframe.framework.costs import Work
from alframe.framework.recipes import Naming, load_recipe
from alframe.learning.fact_rounds import FactQuestion
from alframe.learning.loop import Loop
from alframe.project.intake.answering import DEALT
from alframe.project.recipes import strategy_for
from alframe.project.state import State
from alframe.project.training.sample import as_corpus, random_texts, working_sample
from alframe.project.views.facts import fact_lessons
from alframe.project.views.teaching import lessons, runs
from alframe.text.corpus import Corpus
from alframe.text.guesses import Guesses
from alframe.text.spans import Spans

TIMED_ANSWERS = 200  # a person's latest, to which their pace is fitted


class ProjectLoop:
    """Learns from all answers but those in the sentences `held_out`. All positions count in the project's pool.

    It knows the working sample and any `more` sentences. Making one learns the pool's features, which can take long.
    """

    def __init__(
        self, project: State, recipe: Naming | None = None, held_out: Bools | None = None, more: Ints | None = None
    ) -> None:
        self._pool = pool = project.pool
        self._basis, self._sources = project.basis, _sources_version(project)
        self.held_out = np.zeros(len(pool), bool) if held_out is None else held_out
        self.recipe_name = str(recipe or project.recipe_name)
        recipe, task, registry = recipe or project.settings["recipe"], project.task_name, project.registry
        sample = working_sample(project, is_slow := bool(load_recipe(registry, recipe, task).student))
        self.sentences = sample if more is None else np.union1d(sample, more)
        self._local = np.full(len(pool), -1)
        self._local[self.sentences] = np.arange(len(self.sentences))
        self.learned = -1  # the last entry of the log that it has heard
        self.loop = Loop(
            as_corpus(pool, self.sentences),
            project.labels.names,
            task,
            recipe,
            project.settings["strategy"] or strategy_for(registry, recipe, task),
            seed=project.settings["seed"],
            guesses=self._guesses(project),
            registry=registry,
            cache=project.cache,
            whole=random_texts(project) if is_slow and not self.is_whole else None,
            **project.rules(),
        )
        self._usual_cost = self.loop.cost

    @property
    def is_whole(self) -> bool:
        return len(self.sentences) == len(self._pool)

    @property
    def can_predict(self) -> bool:
        """Until it has an answer or a guess to learn from, its tags and scores are arbitrary."""
        return bool(len(self.loop.labels.taught()) or any(len(source.spans) for source in self.loop.guesses.values()))

    def is_current(self, project: State) -> bool:
        """Whether it has the project's texts, labels and recipe. If not, make another."""
        return self._basis == project.basis and len(self._pool) == project.layout.size[0]

    def has(self, sentences: Ints) -> bool:
        return bool(np.isin(sentences, self.sentences).all())

    def catch_up(self, project: State) -> None:
        if self._sources != _sources_version(project) and self.is_current(project):
            self.loop.set_guesses(self._guesses(project), **project.rules())
            self._sources = _sources_version(project)
        changed = project.standing.revisions[: len(self._pool)] > max(self.learned, 0)
        if self.loop.topics != project.topics:  # facts that were hidden may count again
            self.loop.topics, changed = project.topics, np.ones_like(changed)
        self._teach(project, changed & ~self.held_out)
        self.loop.set_aside(self._aside(project))
        self.learned = project.log.last

    @contextmanager
    def with_audit(self, project: State) -> Iterator[None]:
        """Inside the block it has the answers of the held-out sentences too. Do not ask it there."""
        taught = self._teach(project, self.held_out)
        try:
            yield
        finally:
            for sentence in taught:
                self.loop.forget(int(self._local[sentence]), 0, self._length(sentence))
                self.loop.teach_facts(int(self._local[sentence]), ())

    def set_pace(self, project: State, person: str) -> None:
        """Choose the next questions for the time that this person takes."""
        timed = (entry for entry in project.log.undoable(person) if entry.kind == "answer" and entry.origin in DEALT)
        rows, seconds, layout = [], [], project.layout
        for entry in reversed(list(islice(timed, TIMED_ANSWERS))):
            said, (start, end) = entry.statement, layout.flat(entry.document, entry.start, entry.end)
            if sentences := layout.touching(entry.document, entry.start, entry.end):
                words = layout.positions(sentences[-1]).stop - layout.positions(sentences[0]).start
                rows.append((end - start, words, said.suggested, said.spans))
                seconds.append(said.seconds)
        self.loop.cost = self._usual_cost.fitted(Work.of(rows), np.array(seconds)) if rows else self._usual_cost

    def ask(self, size: int, among: Ints | None = None) -> list[Question]:
        """Questions about the sentences `among` or all, but for those held out, skipped or disputed."""
        batch = self.loop.query(size, sentences=None if among is None else self.within(among))
        if not self.can_predict:
            batch = [evolve(question, suggestion=[], scores={}) for question in batch]
        return [evolve(question, sentence=int(self.sentences[question.sentence])) for question in batch]

    def ask_facts(self, size: int) -> list[FactQuestion]:
        return [evolve(each, sentence=int(self.sentences[each.sentence])) for each in self.loop.query_facts(size)]

    def predict(self) -> Spans:
        """The spans that it was taught, and the model's elsewhere."""
        return placed(self._pool, self.loop.predict(), self.sentences)

    def within(self, sentences: Ints) -> Ints:
        """The loop's own numbers for those of the sentences that it has."""
        local = self._local[sentences]
        return local[local >= 0]

    def _guesses(self, project: State) -> dict[str, Guesses]:
        guesses = project.guesses()
        if self.is_whole:
            return dict(guesses)
        return {name: source.select(self._pool, self.sentences) for name, source in guesses.items()}

    def _teach(self, project: State, chosen: Bools) -> list[int]:
        """Teach sentences afresh, so that no range cuts a span of an earlier answer."""
        chosen = chosen & (self._local >= 0) & (project.standing.revisions[: len(self._pool)] > 0)
        sentences: list[int] = np.flatnonzero(chosen).tolist()
        facts = dict(
            fact_lessons(project, project.log.with_facts.intersection(map(project.layout.document_of, sentences)))
        )
        for sentence in sentences:
            local = int(self._local[sentence])
            self.loop.teach_facts(local, facts.get(sentence, ()))
            self.loop.forget(local, 0, self._length(sentence))
            for lesson in lessons(project.standing, sentence, project.layout.positions(sentence), project.task):
                self.loop.teach(local, *lesson)
        return sentences

    def _aside(self, project: State) -> Iterator[tuple[int, int, int]]:
        pool, standing = self._pool, project.standing
        aside = (standing.skipped | standing.disputed)[: len(pool.words)] | self.held_out[pool.sentence_of]
        for sentence in np.unique(pool.sentence_of[aside]).tolist():
            if (local := int(self._local[sentence])) >= 0:
                is_aside = aside[project.layout.positions(sentence)]
                yield from ((local, start, end) for start, end in runs(is_aside) if is_aside[start])

    def _length(self, sentence: int) -> int:
        return int(self._pool.sentence_offsets[sentence + 1] - self._pool.sentence_offsets[sentence])


def placed(pool: Corpus, spans: Spans, sentences: Ints) -> Spans:
    """Spans that count within these sentences alone, as positions in the pool."""
    starts = pool.positions(sentences)[spans.starts]
    return evolve(spans, starts=starts, ends=starts + spans.ends - spans.starts)


def _sources_version(project: State) -> tuple[int, int]:
    return project.settings["lists"], project.log.last_guess
