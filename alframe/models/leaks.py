"""Where a tagger suspects names, and how many true ones redaction leaves: in held-out answers, or in labelled text."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from attrs import asdict, frozen

from alframe.arrays import Bools, Floats, Ints, mix, unpack_strings
from alframe.models.examples import Examples
from alframe.models.featuring import in_passing
from alframe.models.tagger import Tagger
from alframe.redaction.estimates import BARS, Estimate, Record, Share, Tested
from alframe.redaction.letters import Letters
from alframe.redaction.lists import Lists
from alframe.redaction.patterns import patterned
from alframe.redaction.places import FOUND, Places, chances_at, cover
from alframe.redaction.spreading import spread
from alframe.tags.chances import possible_spans
from alframe.text.corpus import Corpus
from alframe.text.documents import Document
from alframe.text.excerpts import context_of
from alframe.text.passages import passages
from alframe.text.spans import Spans

EXAMPLES = 10
FEWEST_WORDS = 2_000  # on which to compare how much two models remove
LEEWAY = 4  # how far that may move a bar


def lists_for(
    tagger: Tagger,
    always: Mapping[str, str] | None = None,
    answered: Mapping[str, str] | None = None,
    never: Sequence[str] = (),
) -> Lists:
    """These, and as ordinary words those that the tagger's training texts usually had in lower case."""
    plain = tagger.features.plain_form
    forms = unpack_strings(plain.forms.astype(np.uint8)) if plain else []
    return Lists([form for form in forms if form.islower()], always or {}, answered or {}, never)


def suspected(tagger: Tagger, text: Corpus, letters: Letters) -> Places:
    """All that may be a name. The estimate is of the thorough reading, so no student may pass a sentence over."""
    with in_passing():
        return _placed(tagger.thorough().find(text, possible_spans), _tokens(text, letters))


class LeakTest:
    """Redacts the answered passages of a pool, each with a model that was not taught it, and counts what is left.

    `audited` marks the sentences that were drawn at random, and `untaught` is a sample of those with no answers.
    """

    def __init__(self, pool: Examples, audited: Bools, untaught: Examples) -> None:
        known, text = pool.labels[0].known, pool.text
        self._pool, self._untaught, self._passages = pool, untaught, passages(text)
        self._is_random = audited & (np.bincount(text.sentence_of[~known], minlength=len(text)) == 0)
        self._is_answered = np.isin(self._passages, self._passages[text.sentence_of[known]])
        self._tested: list[Tested] = []
        self._random: list[Tested] = []
        self._models: list[Tagger] = []
        self._doubts = np.ones((2, 2))  # `_doubt` in those passages, and in their answered words
        self._others: list[Floats] = []  # the highest bar at which each word goes that was not found as a name

    def add(self, model: Tagger, sentences: Ints) -> None:
        """Test a model on sentences that it has learned nothing from."""
        if model.task.column != "entity":
            return
        held = self._pool.select(sentences[self._is_answered[sentences]])
        if not len(gold := held.spans()):
            return
        letters = Letters([document.text for document in held.text.documents])
        tokens, homes = _tokens(held.text, letters), held.sentences[held.text.sentence_of[gold.starts]]
        spans = possible_spans(model.scores(held), held.text, model.scheme)
        places = spread(letters, _placed(spans, tokens), Places.of([]), lists_for(model), BARS[-1])
        self._doubts += [_doubt(spans), _doubt(spans[held.labels[0].known[spans.starts]])]
        self._tested.append(_tested(letters, places, _placed(gold, tokens), self._passages[homes]))
        self._random.append(self._tested[-1].only(self._is_random[homes]))
        self._models.append(model)
        words = cover(letters, places, Places.at(tokens[:, 0], tokens[:, 1], None, 0))
        self._others.append(words[words < FOUND])

    def record(self, tagger: Tagger) -> Record | None:
        """For the finished tagger's card."""
        if not self._tested:
            return None
        random, others = Tested.joined(self._random), np.concatenate(self._others)
        # Answers that were chosen for their doubt hold more misses than the text around them, in step with that doubt.
        usual, asked = (self._doubts[:, 0] / self._doubts[:, 1]).tolist()
        every = Tested.joined(self._tested).counts(BARS)
        return {
            "bars": self._bars(tagger),
            "lost": [round(np.count_nonzero(others >= bar) / max(len(others), 1), 3) for bar in BARS],
            "all": {
                "names": every["names"],
                "left": [round(left * min(usual / asked, 1), 1) for left in every["left"]],
            },
            "random": random.counts(BARS),
            "labels": {label: random.only(random.labels == label).counts(BARS) for label in tagger.labels},
        }

    def _bars(self, tagger: Tagger) -> list[float]:
        """A polished tagger's chances have another scale. Its bars take out as many words as the tested ones did."""
        if len(tagger.stages) == len(self._models[0].stages) or len(self._untaught.text.words) < FEWEST_WORDS:
            return list(BARS)
        bars, tested = np.array(BARS), np.concatenate(list(map(self._chances, self._models)))
        matched = np.quantile(self._chances(tagger), (tested[:, None] < bars).mean(axis=0))
        return matched.clip(bars / LEEWAY, np.minimum(bars * LEEWAY, BARS[0])).round(5).tolist()

    def _chances(self, tagger: Tagger) -> Floats:
        text = self._untaught.text
        spans = possible_spans(tagger.scores(self._untaught), text, tagger.scheme)
        assert spans.confidences is not None
        return chances_at(spans.starts, spans.ends, spans.confidences, len(text.words))


@frozen
class Leak:
    document: Any  # its id, or its number from 1
    label: str
    text: str
    context: str


@frozen
class Leaks:
    """The true names that redaction with the aim `recall` left readable, wholly or in part, whatever their label."""

    recall: float
    left: Share
    labels: dict[str, Share]
    removed: float  # words for each word of a true name
    examples: list[Leak]

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    def lines(self) -> Iterator[str]:
        yield f"`alframe redact`, aiming at {100 * self.recall:g}%, removes {self.removed:.2f} words for each true one."
        yield f"Names left: {self.left}."
        yield from (f"  {label}: {share}" for label, share in self.labels.items())
        yield from (f'  {leak.label} "{leak.text}" is left in: {leak.context}' for leak in self.examples)


class LeakCount:
    """Redacts labelled text, a batch at a time, as if it had no labels."""

    def __init__(self, tagger: Tagger, recall: float) -> None:
        self._tagger, self._lists = tagger, lists_for(tagger)
        self._estimate = Estimate.of(tagger.card.get("leaks"), recall)
        self._tested: list[Tested] = []
        self._examples: dict[str, Leak] = {}
        self._documents = self._passages = self._removed = self._true = 0

    def add(self, text: Corpus, truths: Sequence[Document]) -> None:
        """`text` is the same documents as the tagger splits them."""
        letters, bar = Letters([truth.text for truth in truths]), self._estimate.bar
        places = spread(letters, suspected(self._tagger, text, letters), patterned(letters), self._lists, bar)
        names = Places.within(letters, [truth.spans for truth in truths])
        labelled = Places.within(letters, [[(*place, "") for place in truth.labelled] for truth in truths])
        tokens, passage_of = _tokens(text, letters), passages(text) + self._passages
        self._removed += int((places.touch(*tokens.T) & labelled.touch(*tokens.T)).sum())
        self._true += int(names.touch(*tokens.T).sum())
        sentences = text.sentence_of[tokens[:, 1].searchsorted(names.starts, "right").clip(0, len(tokens) - 1)]
        self._tested.append(_tested(letters, places, names, passage_of[sentences]))
        left = names[self._tested[-1].levels < bar]
        for (start, end), label in zip(left.ranges(), left.labels, strict=True):
            if len(self._examples) < EXAMPLES:
                number = int(letters.origins.searchsorted(start, "right")) - 1
                truth, origin = truths[number], letters.origins[number]
                name, context = letters.text[start:end], context_of(truth.text, start - origin, end - origin)
                leak = Leak(truth.meta.get("id", self._documents + number + 1), label, name, context)
                self._examples.setdefault(name, leak)
        self._documents, self._passages = self._documents + len(truths), self._passages + len(text)

    def finished(self) -> Leaks | None:
        """None if the text had no names."""
        if not self._true:
            return None
        tested = Tested.joined(self._tested)

        def share(names: Tested) -> Share:
            return Share.of(names.counts([self._estimate.bar]), 0)

        labels = {label: share(tested.only(tested.labels == label)) for label in sorted(set(tested.labels))}
        removed = float(self._removed / self._true)
        return Leaks(self._estimate.recall, share(tested), labels, removed, list(self._examples.values()))


def _doubt(spans: Spans) -> tuple[float, float]:
    """From `possible_spans`, how many errors a model expects to make, and how many names it expects."""
    assert spans.confidences is not None
    chances = spans.confidences[spans.confidences < FOUND]
    return float(np.minimum(chances, 1 - chances).sum()), float(chances.sum())


def _tokens(text: Corpus, letters: Letters) -> Ints:
    """Where each lies in the joined texts, each of which begins with that of a document."""
    tokens = np.concatenate([document.tokens for document in text.documents if document.tokens is not None])
    return tokens + letters.origins[:-1].repeat(np.diff(text.sentence_offsets[text.document_offsets]))[:, None]


def _placed(spans: Spans, tokens: Ints) -> Places:
    labels, levels = np.array(spans.names, object)[spans.types], 0 if spans.confidences is None else spans.confidences
    return Places.at(tokens[spans.starts, 0], tokens[spans.ends - 1, 1], labels, levels)


def _tested(letters: Letters, places: Places, names: Places, passages: Ints) -> Tested:
    spellings = mix(letters.keys(letters.before[names.starts], letters.before[names.ends]), passages)
    return Tested(cover(letters, places, names), names.labels, passages, spellings)
