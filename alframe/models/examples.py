"""A text as a model reads it, with what is known of its tags."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from attrs import Factory, evolve, field, frozen

from alframe.arrays import Bools, Floats, Ints
from alframe.features.matrix import FeatureMatrix
from alframe.models.rules import Hints
from alframe.tags.decoding import Prediction, decode
from alframe.tags.labels import Labels
from alframe.text.corpus import Corpus
from alframe.text.spans import Spans

Choose = Callable[[Corpus, Prediction], Bools]  # the tokens whose tags in a best tagging are worth learning


@frozen(eq=False, slots=False)
class Examples:
    """What a learner is taught, or a tagger scores. `labels` and `head_starts` have an item for each layer of spans."""

    text: Corpus
    features: FeatureMatrix
    hints: Sequence[Hints] = ()  # the matches of each word list and pattern
    labels: Sequence[Labels] = ()
    head_starts: Sequence[Floats] = ()  # what guesses give each token and tag, to which a learner's scores are added
    sentences: Ints = field(default=Factory(lambda self: np.arange(len(self.text)), takes_self=True))  # in the pool

    def select(self, sentences: Ints) -> "Examples":
        """These sentences alone, given in order."""
        if len(sentences) == len(self.text):
            return self
        tokens = self.text.positions(sentences)
        return Examples(
            self.text.select(sentences),
            self.features.select(sentences),
            [part[tokens] for part in self.hints],
            [layer.select(tokens) for layer in self.labels],
            [layer[tokens] for layer in self.head_starts],
            self.sentences[sentences],
        )

    def seen_by(self, layer: int) -> FeatureMatrix:
        """What that layer's learner is given."""
        return self._matrices[min(layer, len(self.head_starts))]

    def spans(self) -> Spans:
        """Those in `labels`."""
        return Spans.union([layer.spans(self.text.sentence_offsets) for layer in self.labels])

    def completed(self, scores: Sequence[Floats], choose: Choose | None = None) -> "Examples":
        """The same, with the best tagging by these scores where the labels leave the tag open, or at those chosen."""
        labels = []
        for answers, table in zip(self.labels, scores, strict=True):
            best, tagged = decode(table, self.text.sentence_offsets, answers), answers.copy()
            tagged.answer(slice(None), best.spans)
            if choose:
                left = ~choose(self.text, best)
                tagged.codes[left], tagged.continues[left] = answers.codes[left], answers.continues[left]
            labels.append(tagged)
        return evolve(self, labels=labels)

    @cached_property
    def _matrices(self) -> list[FeatureMatrix]:
        blocks = [*self.features.blocks, *(part.block() for part in self.hints)]
        hinted = evolve(self.features, blocks=blocks) if self.hints else self.features
        return [*(evolve(hinted, head_starts=layer) for layer in self.head_starts), hinted]
