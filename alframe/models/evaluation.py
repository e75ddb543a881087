"""How well a tagger does on labelled text, and where it goes wrong."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from attrs import Factory, asdict, define, frozen

from alframe.errors import AlframeError
from alframe.models.tagger import Tagger
from alframe.notes import Notes
from alframe.tags.metrics import BARS, Score
from alframe.tags.schemes import check_known
from alframe.text.corpus import Corpus
from alframe.text.documents import Document, batches
from alframe.text.ranges import merge_ranges
from alframe.text.statements import Mention

CONTEXT = 30  # characters on each side of an example
EXAMPLES = 2  # kept of each confusion
NOTHING = Score(0, 0, 0)


@frozen
class Confusion:
    """A kind of mistake. `gold` is None for a spurious span, and `predicted` for a missed one."""

    gold: str | None
    predicted: str | None
    boundary: bool = False  # the two overlap, but start or end in different places


@frozen
class Example:
    document: Any  # its id, or its number from 1
    gold: Mention | None
    predicted: Mention | None
    gold_text: str | None
    predicted_text: str | None
    context: str


@define
class Evaluation:
    """Exact matches of character spans, so that no tokenisation flatters the model."""

    metric: str
    labels: dict[str, Score] = Factory(dict)
    confusions: Counter[Confusion] = Factory(Counter)
    examples: dict[Confusion, list[Example]] = Factory(dict)
    tradeoff: dict[float, Score] = Factory(dict)  # the total with each `min_confidence`, if the tagger has confidences
    documents: int = 0

    def add(self, truth: Document, found: list[Mention]) -> None:
        """Count the best tagging of one more document."""
        self.documents += 1
        right = set(truth.spans) & set(found)
        counts = [Counter(span.label for span in spans) for spans in (right, found, truth.spans)]
        for label in counts[1] | counts[2]:
            self.labels[label] = self.labels.get(label, NOTHING) + Score(*(count[label] for count in counts))
        missed, spurious = ([span for span in spans if span not in right] for spans in (truth.spans, found))
        for pair in _paired(missed, spurious):
            _record(self, *pair, truth, self.documents)

    def add_rated(self, truth: Document, found: list[Mention]) -> None:
        """Count a document's spans at each bar, given those that reach the lowest."""
        true = set(truth.spans)
        right = sorted(span.confidence or 0 for span in found if span in true)
        every = sorted(span.confidence or 0 for span in found)
        for bar in BARS:
            hits, predicted = (len(values) - bisect_left(values, bar) for values in (right, every))
            self.tradeoff[bar] = self.tradeoff.get(bar, NOTHING) + Score(hits, predicted, len(true))

    @property
    def total(self) -> Score:
        return sum(self.labels.values(), NOTHING)

    def as_dict(self, confusions: int = 20) -> dict[str, Any]:
        """Plain data, with the commonest confusions."""
        accuracy = {"accuracy": self.total.recall} if self.metric == "accuracy" else {}
        return {
            "metric": self.metric,
            **accuracy,
            **_figures(self.total),
            "labels": {label: _figures(score) for label, score in self.labels.items()},
            "tradeoff": [{"min_confidence": bar, **_figures(score)} for bar, score in self.tradeoff.items()],
            "confusions": [
                {**asdict(kind), "count": count, "examples": [asdict(example) for example in self.examples[kind]]}
                for kind, count in self.confusions.most_common(confusions)
            ],
        }


def evaluate(
    tagger: Tagger, gold: Corpus | Iterable[Document], labels: Sequence[str] | None = None, nested: bool | None = None
) -> Evaluation:
    """Score all labels, or only these. Unknown text is skipped, and so are guesses.

    Of overlapping true spans only the longest counts, unless `nested`, which by default is as in the tagger's task.
    """
    if isinstance(gold, Corpus):
        gold = gold.source or gold.to_documents(gold.spans, gold.labelled)
    result, notes = Evaluation(tagger.task.metric), Notes()
    any_labelled = any_guessed = False
    for batch in batches(document.only(labels) if labels else document for document in gold):
        any_guessed |= any(document.guessed for document in batch)
        answers = [document.answered() for document in batch]
        corpus = Corpus.from_documents(
            answers, tagger.splitter, notes, tagger.task.nested if nested is None else nested
        )
        notes.add(f"{'guessed or ' * any_guessed}unlabelled words not scored", (~corpus.labelled).sum())
        any_labelled |= bool(corpus.labelled.any())
        truths, text = corpus.to_documents(corpus.spans, corpus.labelled), tagger.split(batch)
        for truth, tagged in zip(truths, text.to_documents(tagger.best(text)), strict=True):
            result.add(truth, _judged(tagged, truth, labels))
        if tagger.calibration:
            for truth, tagged in zip(truths, text.to_documents(tagger.predict(text, BARS[0])), strict=True):
                result.add_rated(truth, _judged(tagged, truth, labels))
    if any_guessed and not any_labelled:
        raise AlframeError(
            "The text's labels are all a model's guesses, not the truth. Give a file that people labelled."
        )
    if not any_labelled:
        raise AlframeError(f"The text has no labels for the task {tagger.task_name!r}. Give a labelled file.")
    result.labels = dict(sorted(result.labels.items()))
    check_known(labels or (), {*tagger.labels, *result.labels})
    unknown = sorted(result.labels.keys() - set(tagger.labels))
    notes.add(
        f"spans scored as misses, since the model has no label {', '.join(unknown[:5])} (see --labels)",
        sum(result.labels[label].gold for label in unknown),
    )
    notes.report()
    return result


def _figures(score: Score) -> dict[str, float]:
    return {"precision": score.precision, "recall": score.recall, "f1": score.f1, **asdict(score)}


def _judged(tagged: Document, truth: Document, labels: Sequence[str] | None) -> list[Mention]:
    """The model's spans that can be marked right or wrong: those within labelled text, or overlapping a true span."""
    spans = (tagged.only(labels) if labels else tagged).spans
    if truth.is_labelled:
        return list(spans)
    starts, ends = [start for start, _ in truth.labelled], [end for _, end in truth.labelled]
    true = merge_ranges(truth.spans)
    true_starts, true_ends = [start for start, _ in true], [end for _, end in true]

    def is_judged(span: Mention) -> bool:
        at = bisect_right(starts, span.start) - 1
        is_within = at >= 0 and span.end <= ends[at]
        return is_within or bisect_right(true_ends, span.start) < bisect_left(true_starts, span.end)

    return list(filter(is_judged, spans))


def _paired(missed: list[Mention], spurious: list[Mention]) -> Iterator[tuple[Mention | None, Mention | None]]:
    """Each wrong span once, with the first one on the other side that it overlaps, if any."""
    at = 0
    for gold in missed:
        while at < len(spurious) and spurious[at].end <= gold.start:
            yield None, spurious[at]
            at += 1
        overlaps = at < len(spurious) and spurious[at].start < gold.end
        yield gold, spurious[at] if overlaps else None
        at += overlaps
    yield from ((None, span) for span in spurious[at:])


def _context(text: str, start: int, end: int) -> str:
    """The range and the text around it, on one line, without the words that the edges would cut."""
    before, after = text[max(start - CONTEXT, 0) : start], text[end : end + CONTEXT]
    before = before.split(" ", 1)[-1] if start > CONTEXT else before
    after = after.rsplit(" ", 1)[0] if end + CONTEXT < len(text) else after
    return " ".join(f"{before}{text[start:end]}{after}".split())


def _record(result: Evaluation, gold: Mention | None, guess: Mention | None, document: Document, number: int) -> None:
    kind = Confusion(
        gold.label if gold else None, guess.label if guess else None, bool(gold and guess and gold[:2] != guess[:2])
    )
    result.confusions[kind] += 1
    if len(examples := result.examples.setdefault(kind, [])) < EXAMPLES:
        text, spans = document.text, [span for span in (gold, guess) if span]
        start, end = min(span.start for span in spans), max(span.end for span in spans)
        context = _context(text, start, end)
        gold_text, guess_text = (text[span.start : span.end] if span else None for span in (gold, guess))
        examples.append(Example(document.meta.get("id", number), gold, guess, gold_text, guess_text, context))
