"""What a finished tagger learns later, when it is first saved or needs it: how to split raw text, and companions."""

from collections.abc import Callable
from functools import cached_property
from typing import cast

import numpy as np
from attrs import evolve, frozen

from alframe.arrays import Bools, Floats, ranges
from alframe.features.matrix import FeatureMatrix
from alframe.late import Late
from alframe.limits import MAX_LABELS
from alframe.models.calibration import Calibration
from alframe.models.companions import CASELESS, CHARACTERS, by_characters, is_segmented
from alframe.models.tagger import Tagger, layer_scores
from alframe.tags.chances import best_of_layers
from alframe.text.case import relies_on_case
from alframe.text.corpus import Corpus
from alframe.text.passages import even_sample
from alframe.text.spans import Spans
from alframe.text.splitting import Splitter
from alframe.text.survey import silent_tokens
from alframe.threads import one_thread

MOST_GUESSED = 100_000  # words of the pool that a companion is taught as the tagger tags them
OTHER_WORD = "(any other word)"

# From a role, a labelled pool, the text that word lists and patterns should read in its place, a task, and `weights`.
Teach = Callable[[str, Corpus, Corpus, str, Floats], Tagger]


@frozen(eq=False, slots=False)
class Finishing:
    tagger: Tagger
    pool: Corpus
    features: FeatureMatrix  # of the pool, as the tagger sees it
    answers: Spans
    known: Bools  # the tokens that `answers` speaks for
    weights: Floats  # how much each token counts in calibrating
    teach: Teach

    def finished(self) -> Tagger:
        companions = {}
        if relies_on_case(self.pool):
            companions[CASELESS] = Late(self._caseless)
        if self.pool.splitter.plugin is None and is_segmented(self.pool):
            companions[CHARACTERS] = Late(self._characters)
        silent, answers = silent_tokens(self.pool), self.answers
        skips_marks = self.tagger.task.spans and not (silent[answers.starts] | silent[answers.ends - 1]).any()
        return evolve(self.tagger, splitter=Late(self._splitter), companions=companions, skips_marks=skips_marks)

    def _splitter(self) -> Splitter:
        return self.pool.splitter.taught(self.pool.to_documents(self.answers, self.known))

    def _caseless(self) -> Tagger:
        """It shares the tagger's calibration. One of its own takes longer to fit than it does, and is no better."""
        lesson, tagger = self._lesson, self.tagger
        folded = evolve(lesson, vocabulary=list(map(str.lower, lesson.vocabulary)), source=None)
        companion = self.teach(CASELESS, folded, lesson, tagger.task_name, self.weights)
        return evolve(companion, calibration=Late(lambda: cast(Calibration, tagger.calibration)))

    def _characters(self) -> Tagger:
        """Every word is a span. Those in no other span get a label of their own, since where they lie is a clue."""
        lesson, spans = self._lesson, self._lesson.spans
        plain = lesson.labelled.copy()
        plain[ranges(spans.starts, spans.ends)] = False
        if self.tagger.task.spans and len(spans.names) < MAX_LABELS:
            words, names = np.flatnonzero(plain), (*spans.names, OTHER_WORD)
            others = Spans(words, words + 1, np.full(len(words), len(spans.names)), names)
            lesson = evolve(lesson, spans=Spans.union([others, spans]))
        lesson, parents = by_characters(lesson)
        task = self.tagger.task_name if self.tagger.task.spans else "ner"
        return self.teach(CHARACTERS, lesson, lesson, task, self.weights[parents])

    @cached_property
    def _lesson(self) -> Corpus:
        """The pool with its answers and, elsewhere, the tagger's spans. It knows more than a companion could learn."""
        pool, unknown = self.pool, np.count_nonzero(~self.known)
        if not unknown:
            return evolve(pool, spans=self.answers, labelled=self.known)
        sentences = even_sample(pool, MOST_GUESSED / unknown)
        tokens, guessed = pool.positions(sentences), np.isin(pool.sentence_of, sentences) & ~self.known
        with one_thread():
            scores = layer_scores(self.tagger, self.features.select(sentences))
            found = best_of_layers(scores, pool.select(sentences), self.tagger.scheme)
        found = evolve(found, starts=tokens[found.starts], ends=tokens[found.ends - 1] + 1)
        spans = Spans.union([self.answers, found.within(guessed)])
        return evolve(pool, spans=spans, labelled=self.known | guessed)
