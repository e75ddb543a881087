"""How well a tagger does on labelled text, and where it goes wrong."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from attrs import Factory, asdict, define, frozen

from alframe.errors import AlframeError
from alframe.models.tagger import Tagger
from alframe.notes import Notes
from alframe.tags.metrics import Score
from alframe.tags.schemes import check_known
from alframe.text.corpus import Corpus
from alframe.text.documents import Document, batches
from alframe.text.statements import Mention

CONTEXT = 30  # characters on each side of an example
EXAMPLES = 2  # kept of each confusion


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

    @property
    def total(self) -> Score:
        scores = self.labels.values()
        return Score(sum(s.hits for s in scores), sum(s.predicted for s in scores), sum(s.gold for s in scores))

    def as_dict(self, confusions: int = 20) -> dict[str, Any]:
        """Plain data, with the commonest confusions."""
        accuracy = {"accuracy": self.total.recall} if self.metric == "accuracy" else {}
        return {
            "metric": self.metric,
            **accuracy,
            **_figures(self.total),
            "labels": {label: _figures(score) for label, score in self.labels.items()},
            "confusions": [
                {**asdict(kind), "count": count, "examples": [asdict(example) for example in self.examples[kind]]}
                for kind, count in self.confusions.most_common(confusions)
            ],
        }


def evaluate(tagger: Tagger, gold: Corpus | Iterable[Document], labels: Sequence[str] | None = None) -> Evaluation:
    """Score all labels, or only these. Overlapping spans are flattened as for training, and unknown text is skipped."""
    if isinstance(gold, Corpus):
        gold = gold.source or gold.to_documents(gold.spans, gold.labelled)
    result, notes = Evaluation(tagger.task.metric), Notes()
    hits, predicted, wanted = Counter[str](), Counter[str](), Counter[str]()
    number, any_labelled = 0, False
    for batch in batches(document.only(labels) if labels else document for document in gold):
        corpus = Corpus.from_documents(batch, tagger.splitter, notes)
        notes.add("unlabelled words not scored", (~corpus.labelled).sum())
        any_labelled |= bool(corpus.labelled.any())
        truths = corpus.to_documents(corpus.spans, corpus.labelled)
        for truth, tagged in zip(truths, tagger.annotate(batch), strict=True):
            number += 1
            guesses = list(_judged(tagged.only(labels) if labels else tagged, truth))
            right = set(truth.spans) & set(guesses)
            for counts, spans in ((hits, right), (predicted, guesses), (wanted, truth.spans)):
                counts.update(span.label for span in spans)
            missed, spurious = ([span for span in spans if span not in right] for spans in (truth.spans, guesses))
            for pair in _paired(missed, spurious):
                _record(result, *pair, truth, number)
    if not any_labelled:
        raise AlframeError(f"The text has no labels for the task {tagger.task_name!r}. Give a labelled file.")
    check_known(labels or (), {*tagger.labels, *wanted})
    unknown = sorted(wanted.keys() - set(tagger.labels))
    notes.add(
        f"spans scored as misses, since the model has no label {', '.join(unknown[:5])} (see --labels)",
        sum(map(wanted.__getitem__, unknown)),
    )
    notes.report()
    result.labels = {label: Score(hits[label], predicted[label], wanted[label]) for label in sorted(predicted | wanted)}
    return result


def _figures(score: Score) -> dict[str, float]:
    return {"precision": score.precision, "recall": score.recall, "f1": score.f1, **asdict(score)}


def _judged(tagged: Document, truth: Document) -> Iterator[Mention]:
    """The model's spans that can be marked right or wrong: those within labelled text, or overlapping a true span."""
    starts, ends = [start for start, _ in truth.labelled], [end for _, end in truth.labelled]
    gold_starts, gold_ends = [span.start for span in truth.spans], [span.end for span in truth.spans]
    for span in tagged.spans:
        at = bisect_right(starts, span.start) - 1
        if (at >= 0 and span.end <= ends[at]) or bisect_right(gold_ends, span.start) < bisect_left(
            gold_starts, span.end
        ):
            yield span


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


def _record(result: Evaluation, gold: Mention | None, guess: Mention | None, document: Document, number: int) -> None:
    kind = Confusion(
        gold.label if gold else None, guess.label if guess else None, bool(gold and guess and gold[:2] != guess[:2])
    )
    result.confusions[kind] += 1
    if len(examples := result.examples.setdefault(kind, [])) < EXAMPLES:
        text, spans = document.text, [span for span in (gold, guess) if span]
        start, end = min(span.start for span in spans), max(span.end for span in spans)
        context = " ".join(text[max(start - CONTEXT, 0) : end + CONTEXT].split())
        gold_text, guess_text = (text[span.start : span.end] if span else None for span in (gold, guess))
        examples.append(Example(document.meta.get("id", number), gold, guess, gold_text, guess_text, context))
