"""How guesses help the learner of the answers, without ever counting as answers."""

from typing import Any

import numpy as np
from attrs import evolve, field, frozen, validators

from alframe import Corpus, Examples, Guesses, Hints, Labels, Scheme, Spans, Training, consistency, decode, split_layers
from alframe.arrays import Bools, Floats, ranges

POSITIVE: Any = validators.gt(0)
SHARE: Any = [validators.ge(0), validators.le(1)]
FREQUENT, RARE_CHANCE = 10, 0.1  # a word with fewer uses has this much of a frequent one's chance to be taught
FEWEST_OUTSIDE = 200  # words; a small pool teaches nearly all of its own
LIKE, CERTAIN = 0.5, 10  # the margins over "outside" of a name that resembles a list's entries, and of a match


@frozen
class Imitation:
    """A learner imitates each source, and the learner of the answers starts from `trust` of their scores.

    A guess counts `weight` of an answer, for up to `words` words of a source. Most sources miss more than they invent,
    so only the share `outside` of the frequent words that they leave out is taught, and at most `ratio` for each word
    that they mark. That share rises to 1 as a source's agreement with itself falls through `erratic`.

    What only resembles the entries of a complete list is a mistake, and starts `handicap` behind. A list is the less
    complete as the number of such names, for each that it matches, rises through `complete`.
    """

    trust: float = field(default=0.85, validator=validators.ge(0))
    weight: float = field(default=0.25, validator=POSITIVE)
    words: int = field(default=150_000, validator=POSITIVE)
    outside: float = field(default=0.2, validator=SHARE)
    ratio: float = field(default=8.0, validator=POSITIVE)
    erratic: tuple[float, float] = (0.5, 0.65)
    handicap: float = 0.9
    complete: tuple[float, float] = (0.15, 0.4)

    def guided(self, examples: Examples, training: Training) -> Examples:
        text, scheme, rules = examples.text, training.blank.scheme, {spec.name for spec, _ in training.sources.rules}
        depth = max(len(split_layers(source.spans)) for source in training.guesses.values())
        starts = [
            self._head_starts(training, examples, layer) for layer in range(depth if training.blank.task.nested else 1)
        ]
        if scheme.has_outside and examples.hints:
            unmatched = np.all([hints.tags < 0 for hints in examples.hints], axis=0)
            complete = np.append(self._completeness(text, starts[0], unmatched, scheme), [0])
            starts[0][unmatched] -= self.handicap * complete[scheme.types]
        # From these, the answers show how far to trust each source. Every tagger has those of lists and patterns.
        blocks = [
            Hints.of(each.spans, text, scheme).block() for name, each in training.guesses.items() if name not in rules
        ]
        features = evolve(examples.features, blocks=[*examples.features.blocks, *blocks])
        return evolve(examples, features=features, head_starts=starts)

    def _head_starts(self, training: Training, examples: Examples, layer: int) -> Floats:
        """Sources count by their spans of each label. Two that agree count for more than one, but not for twice."""
        scheme, text, unhinted = training.blank.scheme, examples.text, evolve(examples, hints=())
        total, counts = np.zeros((len(text.words), len(scheme)), np.float32), np.zeros(len(scheme), np.float32)
        for guesses in training.guesses.values():
            every = scheme.learnable(guesses.spans)
            if layer < len(layers := split_layers(every)) and len(every):
                labels = self._labels(
                    layers[layer], guesses, text, scheme, np.random.default_rng([training.seed, layer])
                )
                imitator = training.teach(training.blank, evolve(unhinted, labels=[labels]))
                [scores], tags = imitator.scores(unhinted), scheme.tags_of(imitator.learned)
                leads = np.full_like(scores, -1)  # for a label that it gives only in other layers
                base = scores[:, :1] if scheme.has_outside else scores[:, tags].mean(axis=1, keepdims=True)
                leads[:, tags] = scores[:, tags] - base
                given = np.bincount(every.types, minlength=len(scheme.labels) + 1)[scheme.types].astype(np.float32)
                total += leads * np.sqrt(given)
                counts += given
        return total * (self.trust / np.sqrt(np.maximum(counts, 1)))

    def _labels(self, spans: Spans, guesses: Guesses, text: Corpus, scheme: Scheme, rng: np.random.Generator) -> Labels:
        """The spans of one layer, and some of the words that the source left out."""
        chances = self.outside * np.where(np.bincount(text.words)[text.words] >= FREQUENT, 1, RARE_CHANCE)
        chances += (1 - chances) * np.interp(consistency(text, guesses).agreement, self.erratic, [1, 0])
        chances *= min(1, self.ratio * (spans.ends - spans.starts).sum() / max(chances[guesses.seen].sum(), 1))
        chances = np.maximum(chances, FEWEST_OUTSIDE / max(int(guesses.seen.sum()), 1))
        chosen = guesses.seen & (rng.random(len(chances)) < chances)
        chosen[ranges(spans.starts, spans.ends)] = True
        labels = evolve(Labels.unknown(scheme, len(chosen)), weights=np.full(len(chosen), self.weight, np.float32))
        labels.answer(chosen, spans)
        return labels.only((rng.random(len(text)) * chosen.sum() < self.words)[text.sentence_of])

    def _completeness(self, text: Corpus, starts: Floats, unmatched: Bools, scheme: Scheme) -> Floats:
        """For each label, from 0 to 1."""
        scores = np.where(starts.any(axis=0), starts, -2 * CERTAIN)  # no source gives the other labels
        scores[:, 0] = np.where(unmatched, LIKE, -CERTAIN)
        spans = decode(scores, text.sentence_offsets, Labels.unknown(scheme, len(scores))).spans
        firsts, lasts, words = spans.starts, spans.ends - 1, text.words
        names = np.unique(np.c_[spans.types, unmatched[firsts] & unmatched[lasts], words[firsts], words[lasts]], axis=0)
        counts = np.zeros((len(scheme.labels), 2))
        np.add.at(counts, (names[:, 0], names[:, 1]), 1)
        matched, others = counts.T
        return np.interp(others / np.maximum(matched, 1), self.complete, [1, 0]) * (matched > 0)
