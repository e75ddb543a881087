"""The default batcher: the thesis's three criteria as one objective.

A pick *covers* the doubtful candidates that look like it, as far as they do. Each pick is the one that covers the most
doubt not yet covered: it is informative, it is representative, and it is unlike the picks before it.
"""

from collections.abc import Iterator

import numpy as np
from attrs import field, frozen, validators

from alframe import Context, KeyIndex, Rows
from alframe.arrays import Floats, Ints, offsets_of, owners, ranges
from alframe_plugins.criteria.doubt import doubts, shortlist_size

GROUP = 256  # candidates are compared within groups of this many, so the cost grows only as the batch does
NEGLIGIBLE = 1e-3  # a likeness too small to count as covering


@frozen
class Coverage:
    """Picks the candidates that stand for the most doubt among the best, about `breadth` of them a question.

    Likeness is the cosine of two tokens' features to the power `sharpness`. A share `explore` of the picks goes to
    words that have never been labelled, however sure the model is; twice that while a label has no example.
    """

    breadth: int = field(default=20, validator=validators.ge(1))
    sharpness: float = field(default=6.0, validator=validators.gt(0))
    explore: float = field(default=0.03, validator=[validators.ge(0), validators.le(0.5)])

    def pick(self, context: Context, ranking: Ints) -> Iterator[int]:
        count = shortlist_size(self.breadth, context.size)
        tokens = _least_certain_tokens(context)
        labelled = np.zeros(len(context.corpus.vocabulary), bool)
        labelled[context.corpus.words[context.labels.taught()]] = True
        rest = context.rng.permutation(ranking[count:])
        strangers = rest[~labelled[context.corpus.words[tokens[rest]]]].tolist()
        share = self.explore * (1 if context.labels.span_counts().all() else 2)

        asked: set[int] = set()  # words, so that none comes twice while another is left
        for place in self._covering(context, tokens[ranking[:count]]):
            picks = [strangers.pop()] if strangers and context.rng.random() < share else []
            for pick in (*picks, int(ranking[place])):
                if (word := int(context.corpus.words[tokens[pick]])) not in asked:
                    asked.add(word)
                    yield pick

    def _covering(self, context: Context, tokens: Ints) -> Iterator[int]:
        """Places in `tokens`, by greedy maximum coverage, with each word once."""
        prediction, words = context.prediction, context.corpus.words[tokens]
        tags, rivals = prediction.tags[tokens], prediction.rivals[tokens]
        # Tokens that are alike mostly waver between the same two tags, so this order keeps them in one group.
        order = np.lexsort((words, np.maximum(tags, rivals), np.minimum(tags, rivals)))
        places = np.array_split(order, -(-len(order) // GROUP))
        rows, doubt = context.features.rows(tokens, KeyIndex()), doubts(prediction.margins[tokens])
        uncovered = [self._likeness(rows[part]) for part in places]  # of each row's doubt, what each column would cover
        group_of, gains, is_open = np.empty(len(tokens), np.int64), np.empty(len(tokens)), np.ones(len(tokens), bool)
        for number, part in enumerate(places):
            group_of[part], gains[part] = number, uncovered[number] @ doubt[part] * doubt[part]
        while is_open.any():
            best = int(np.where(is_open, gains, -np.inf).argmax())
            yield best
            is_open[words == words[best]] = False
            part, left = places[group_of[best]], uncovered[group_of[best]]
            share = left[:, np.argmax(part == best)]
            near = np.flatnonzero(share > NEGLIGIBLE)
            covered = np.minimum(left[near], share[near, None])
            left[near] -= covered
            gains[part] -= doubt[part[near]] @ covered * doubt[part]

    def _likeness(self, rows: Rows) -> Floats:
        dots = rows.dots(rows)
        scales = np.maximum(dots.diagonal(), 1e-12) ** -0.5
        return np.maximum(dots * scales * scales[:, None], 1e-3) ** self.sharpness


def _least_certain_tokens(context: Context) -> Ints:
    """For each candidate, the token with the lowest margin."""
    starts, ends = context.candidates.starts, context.candidates.ends
    tokens, offsets = ranges(starts, ends), offsets_of(ends - starts)
    return tokens[np.lexsort((context.prediction.margins[tokens], owners(offsets)))[offsets[:-1]]]
