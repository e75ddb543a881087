"""Raw Chinese, Japanese and Thai have a token for each character, though a corpus may have words."""

import numpy as np
from attrs import evolve, field, frozen, validators

from alframe import Corpus, Examples, Labels, Scheme, Spans, Tagger, Task, Training, unspaced_pieces
from alframe.arrays import Bools, Ints, offsets_of, owners, ranges
from alframe.limits import MAX_LABELS
from alframe_plugins.steps.raw_text import is_wanted

SEGMENTED_SHARE = 0.05  # of a pool's tokens have several such characters, if it is in words
OTHER_WORD = "(any other word)"


@frozen
class Characters:
    """If the pool is segmented into words, adds a tagger for raw text, which learns the words and labels together.

    It is taught `words` words as the first one tags them. A character says less than a word, so each counts `weight`.
    """

    words: int = field(default=100_000, validator=validators.gt(0))
    weight: float = field(default=4.0, validator=validators.gt(0))

    def apply(self, tagger: Tagger, training: Training) -> Tagger:
        pool = training.text
        if training.pool.splitter.plugin or not is_wanted(self, training):
            return tagger
        if (_sizes(pool) > 1).mean() <= SEGMENTED_SHARE:
            return tagger
        words = training.examples(tagger).select(training.sample(self.words))
        words = words.completed(tagger.scores(words))
        text, firsts = _by_characters(words.text)
        others = [OTHER_WORD] * (tagger.task.spans and len(tagger.labels) < MAX_LABELS)
        scheme = Scheme.named(training.recipe.scheme, [*tagger.labels, *others])
        labels = [self._labels(layer, words, firsts, scheme) for layer in words.labels]
        hints = tagger.rules.hints(text, scheme)
        recipe = training.recipe.student if training.fast else None
        blank = evolve(
            training.remodelled(tagger, "characters", recipe, lambda: _by_characters(pool)[0]),
            task=tagger.task if tagger.task.spans else Task(),
            scheme=scheme,
            rules=tagger.rules.judged(hints, labels[0]),
            routes=(),
        )
        taught = training.teach(blank, Examples(text, blank.features.transform(text), hints, labels))
        return tagger.with_route("characters", self, taught)

    def takes(self, text: Corpus, tagger: Tagger | None) -> Bools:
        """The documents in such a script that have a token for each character."""
        sizes, edges = _sizes(text), text.sentence_offsets[text.document_offsets]
        single, longer = (np.diff(offsets_of(which)[edges]) for which in (sizes == 1, sizes > 1))
        return ((single > 0) & (longer == 0))[owners(edges)]

    def _labels(self, layer: Labels, words: Examples, firsts: Ints, scheme: Scheme) -> Labels:
        """Words in no span get a label of their own, since where they lie is a clue."""
        spans = layer.spans(words.text.sentence_offsets).only(scheme.labels)
        if OTHER_WORD in scheme.labels:
            every = words.spans()
            plain = np.setdiff1d(np.arange(len(words.text.words)), ranges(every.starts, every.ends))
            types = np.full(len(plain), len(scheme.labels) - 1)
            spans = Spans.union([spans, Spans(plain, plain + 1, types, scheme.labels)])
        labels = Labels.unknown(scheme, firsts[-1])
        labels.answer(slice(None), evolve(spans, starts=firsts[spans.starts], ends=firsts[spans.ends]))
        return evolve(labels, weights=np.full(firsts[-1], self.weight, np.float32))


def _sizes(text: Corpus) -> Ints:
    """For each token, how many tokens raw text would give it, or 0 if it is in a script with spaces."""
    return np.array([len(unspaced_pieces(word)) for word in text.vocabulary], np.int64)[text.words]


def _by_characters(text: Corpus) -> tuple[Corpus, Ints]:
    """The text as it would be split if it were raw, and where each of its words starts there."""
    pieces = [unspaced_pieces(word) or [word] for word in text.vocabulary]
    split = [pieces[word] for word in text.words.tolist()]
    sentences = [[piece for word in sentence for piece in word] for sentence in text.by_sentence(split)]
    return Corpus.from_tokens(sentences, owners(text.document_offsets).tolist()), offsets_of(list(map(len, split)))
