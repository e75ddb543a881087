"""How well a tagger does on labelled text, and where it goes wrong."""

from bisect import bisect_left, bisect_right
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from attrs import Factory, asdict, define, evolve, frozen

from alframe.errors import AlframeError
from alframe.models.fact_scores import FactScores
from alframe.models.leaks import LeakCount, Leaks
from alframe.models.tagger import Tagger
from alframe.redaction.estimates import RECALL
from alframe.tags.metrics import BARS, Score
from alframe.tags.schemes import check_known
from alframe.text.corpus import Corpus
from alframe.text.documents import Document, batches
from alframe.text.excerpts import context_of
from alframe.text.notes import Notes
from alframe.text.ranges import merge_ranges
from alframe.text.renaming import renamed
from alframe.text.spans import Spans
from alframe.text.statements import Mention

EXAMPLES = 2  # kept of each confusion
NOTHING = Score(0, 0, 0)
Judged = tuple[Document, list[Mention]]  # the truth, and those of a tagger's spans that it can judge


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
    facts: FactScores = Factory(FactScores)
    leaks: Leaks | None = None  # what redaction leaves, if the spans are entities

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
            "facts": {
                reading: {name: _figures(score) for name, score in sorted(scores.items())}
                for reading, scores in asdict(self.facts, recurse=False).items()
            },
            "leaks": self.leaks and self.leaks.as_dict(),
            "confusions": [
                {**asdict(kind), "count": count, "examples": [asdict(example) for example in self.examples[kind]]}
                for kind, count in self.confusions.most_common(confusions)
            ],
        }


def evaluate(
    tagger: Tagger,
    gold: Corpus | Iterable[Document],
    labels: Sequence[str] | None = None,
    nested: bool | None = None,
    mapping: Mapping[str, str] | None = None,
    recall: float | None = RECALL,
) -> Evaluation:
    """Score all labels, or only these. Unknown text is skipped, and so are guesses.

    Of overlapping true spans only the longest counts, unless `nested`, which by default is as in the tagger's task.
    `mapping` first renames labels, the tagger's and the text's alike. `recall` is the aim of the redaction whose
    `leaks` are counted. None spares the time for that.
    """
    leaks = LeakCount(tagger, recall) if recall is not None and tagger.task.column == "entity" else None
    scoring = Scoring([tagger], labels, nested, mapping, leaks)
    deque(scoring.judged(gold), maxlen=0)
    return evolve(scoring.finished()[0], leaks=leaks.finished() if leaks else None)


class Scoring:
    """Evaluates some taggers in one pass over a text."""

    def __init__(
        self,
        taggers: Sequence[Tagger],
        labels: Sequence[str] | None,
        nested: bool | None,
        mapping: Mapping[str, str] | None,
        leaks: LeakCount | None = None,
    ) -> None:
        self._taggers, self._mapping, self._leaks = taggers, mapping or {}, leaks
        self._labels = self._renamed(labels or ())
        self._nested = any(tagger.task.nested for tagger in taggers) if nested is None else nested
        self._results = [Evaluation(tagger.task.metric) for tagger in taggers]
        self._notes, self._met = Notes(), {label for tagger in taggers for label in tagger.labels}
        self._any_labelled = self._any_guessed = False

    def judged(self, gold: Corpus | Iterable[Document]) -> Iterator[tuple[Judged, ...]]:
        """For each document, what each tagger made of it."""
        if isinstance(gold, Corpus):
            gold = gold.source or gold.to_documents(gold.spans, gold.labelled)
        for batch in batches(map(self._prepared, gold)):
            self._any_guessed |= any(document.guessed for document in batch)
            yield from zip(*(self._scored(batch, side) for side in range(len(self._taggers))), strict=True)

    def finished(self) -> list[Evaluation]:
        if self._any_guessed and not self._any_labelled:
            raise AlframeError(
                "The text's labels are all a model's guesses, not the truth. Give a file that people labelled."
            )
        if not self._any_labelled:
            task = self._taggers[0].task_name
            raise AlframeError(f"The text has no labels for the task {task!r}. Give a labelled file.")
        check_known(self._mapping, self._met)
        check_known(self._labels, self._renamed(self._met))
        names = ["the model"] if len(self._taggers) == 1 else ["the first model", "the second model"]
        for name, tagger, result in zip(names, self._taggers, self._results, strict=True):
            result.labels = dict(sorted(result.labels.items()))
            unknown = sorted(result.labels.keys() - self._renamed(tagger.labels))
            self._notes.add(
                f"spans scored as misses, since {name} has no label {', '.join(unknown[:5])} (see --labels and --map)",
                sum(result.labels[label].gold for label in unknown),
            )
        self._notes.report()
        return self._results

    def _scored(self, batch: list[Document], side: int) -> list[Judged]:
        tagger, result, notes = self._taggers[side], self._results[side], Notes() if side else self._notes
        answers = [document.answered() for document in batch]
        corpus = Corpus.from_documents(answers, tagger.splitter, notes, self._nested)
        notes.add(f"{'guessed or ' * self._any_guessed}unlabelled words not scored", (~corpus.labelled).sum())
        self._any_labelled |= bool(corpus.labelled.any())
        truths, text = corpus.to_documents(corpus.spans, corpus.labelled), tagger.split(batch)

        def against_truths(spans: Spans) -> list[Judged]:
            pairs = zip(truths, text.to_documents(spans), strict=True)
            return [(truth, _judged(self._as_scored(tagged), truth)) for truth, tagged in pairs]

        for truth, found in (best := against_truths(tagger.best(text))):
            result.add(truth, found)
        for truth, found in against_truths(tagger.predict(text, BARS[0])) if tagger.calibration else ():
            result.add_rated(truth, found)
        result.facts.add(tagger, answers, self._mapping)
        if self._leaks and len(text.words):
            self._leaks.add(text, truths)
        return best

    def _prepared(self, document: Document) -> Document:
        self._met.update(span[2] for said in document.said() for span in said.spans)
        return self._as_scored(document)

    def _as_scored(self, document: Document) -> Document:
        """With the new names of its labels, and only those that were asked for."""
        document = renamed(document, self._mapping)
        return document.only(self._labels) if self._labels else document

    def _renamed(self, labels: Iterable[str]) -> set[str]:
        return {self._mapping.get(label, label) for label in labels}


def _figures(score: Score) -> dict[str, float]:
    return {"precision": score.precision, "recall": score.recall, "f1": score.f1, **asdict(score)}


def _judged(tagged: Document, truth: Document) -> list[Mention]:
    """The model's spans that can be marked right or wrong: those within labelled text, or overlapping a true span."""
    spans = tagged.spans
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


def _record(result: Evaluation, gold: Mention | None, guess: Mention | None, document: Document, number: int) -> None:
    kind = Confusion(
        gold.label if gold else None, guess.label if guess else None, bool(gold and guess and gold[:2] != guess[:2])
    )
    result.confusions[kind] += 1
    if len(examples := result.examples.setdefault(kind, [])) < EXAMPLES:
        text, spans = document.text, [span for span in (gold, guess) if span]
        start, end = min(span.start for span in spans), max(span.end for span in spans)
        context = context_of(text, start, end)
        gold_text, guess_text = (text[span.start : span.end] if span else None for span in (gold, guess))
        examples.append(Example(document.meta.get("id", number), gold, guess, gold_text, guess_text, context))
