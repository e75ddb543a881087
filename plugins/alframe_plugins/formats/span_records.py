"""The one reader of JSON records that hold a text and its spans, whatever their shape."""

import re
import sys
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
from attrs import evolve

from alframe import (
    Document,
    InputFile,
    Mention,
    Quotes,
    Source,
    Statement,
    choices,
    join_tokens,
    merge_ranges,
    subtract_ranges,
)
from alframe_plugins.formats import facts, marks, records
from alframe_plugins.formats.checks import BadRecord, Record, as_confidence, mention, typed
from alframe_plugins.formats.counting import Counting, counting_of
from alframe_plugins.formats.fact_records import with_facts
from alframe_plugins.formats.fields import JOINER, joined, text_fields
from alframe_plugins.formats.literals import held_in
from alframe_plugins.formats.marks import Range
from alframe_plugins.formats.offsets import LONGEST_SEARCH, Quoted, cuts, located, recounted, same_words
from alframe_plugins.formats.shapes import SPAN_KEYS, Given, given_spans, holds_spans, plain_spans, tokens_of
from alframe_plugins.formats.tags import are_span_tags
from alframe_plugins.formats.units import code_points, unit_edges

NATIVE = "spans"  # alframe's key, whose meaning is not in doubt
PREDICTED = re.compile(r"(?<![a-z])(pred(s|icted|ictions?)?|suggest(ed|ions?)|guess(ed|es)?)(?![a-z])", re.IGNORECASE)
INCLUSIVE_TOKENS = ("tokenized_text", "sentences")  # GLiNER and DyGIE count a span's last token as its end
LAST_CHARACTER = "spans whose end is their last character, not the one after"
Found = list[tuple[Given, Mention]]


def span_key(file: InputFile) -> str | None:
    """The field in which the first records have spans."""
    sample = records.sample(file)
    if file.label_column:
        return next((key for record in sample for key in record if key.lower() == file.label_column.lower()), None)
    found = dict.fromkeys(key for record in sample for key, value in record.items() if holds_spans(key, value))
    if any(isinstance(record.get(NATIVE), list) and not record[NATIVE] for record in sample) and not found:
        return NATIVE
    empty = [key for key in SPAN_KEYS if {record[key] == [] for record in sample if key in record} == {True}]
    others = sorted(found, key=lambda key: bool(PREDICTED.search(key)))
    return next(chain((key for key in SPAN_KEYS if key in found), others, empty), None)


class SpanReader:
    """Settles from the first records where the spans are, how they are counted, and whether they are guesses."""

    def __init__(self, file: InputFile, unit: str | None = None) -> None:
        """`unit` is what offsets count, for a format that fixes it."""
        self.file, self.unit, self.key = file, unit, span_key(file)
        sample = [record for record in records.sample(file) if _is_listed(record.get(self.key or ""))]
        self._likeliest = _likeliest_text(sample, self.key or "")
        examples = [self._example(record) for record in sample]
        has_text = any(text is not None for text, _, _ in examples) or not sample
        likeliest = Counting(not has_text, not has_text and any(key in sample[0] for key in INCLUSIVE_TOKENS))
        self.counting = likeliest if unit else counting_of(examples, likeliest, trusted=self.key == NATIVE)
        unmarked = (spans for record, (*_, spans) in zip(sample, examples, strict=True) if "statements" not in record)
        self.are_guesses = any(span.is_guess for span in chain.from_iterable(unmarked))
        labels = [span.label for *_, spans in examples for span in spans]
        self.are_pieces = self.are_guesses and are_span_tags(labels) and min(map(len, labels)) > 2
        self._is_plain = self.counting == Counting() and not (
            self.are_guesses or file.text_columns or PREDICTED.search(self.key or "")
        )
        self._earlier = 0  # the spans so far

    def document(self, line: int | None, record: Record, reserved: tuple[str, ...] = ()) -> Document:
        """`reserved` are the further keys that the format uses."""
        key = self._key_of(record)
        if self._is_plain and "relations" not in record and (document := self._plain(record, key, reserved)):
            return document
        document, used = self._text(record)
        document.meta.update(records.other_fields(record, (*used, *reserved, key or NATIVE)))
        if key is None or record[key] is None:
            return document
        found, unknown = self._found(record, key, document, line)
        spans = [span for _, span in found]
        known = merge_ranges([*subtract_ranges(marks.whole(document), unknown), *spans]) if unknown else None
        document = evolve(document, spans=spans, labelled=marks.whole(document) if known is None else known)
        document = with_facts(document, record, [(one.place, one.item, span) for one, span in found], self.file.notes)
        if "statements" in reserved and record.get("statements"):
            return document
        if self.are_guesses or (key != NATIVE and PREDICTED.search(key)) or any(given.is_guess for given, _ in found):
            guessed = facts.said_by(Source(self.file.name, "guess"), document.facts)
            document = evolve(
                document, spans=_joined(spans, document.text) if self.are_pieces else spans, facts=guessed
            )
            return marks.with_guesses(document, document.labelled, self.file.name)
        return _by_annotator(document, found)

    def _plain(self, record: Record, key: str | None, reserved: tuple[str, ...]) -> Document | None:
        """The same, several times sooner, for a record with a `text` and spans of the commonest shapes."""
        text = record.get("text")
        if type(text) is not str or (self.unit and not _counts_code_points(text, self.unit)):
            return None
        if key is None:
            return Document(text, (), (), records.other_fields(record, ("text", *reserved)))
        if (spans := plain_spans(record[key], len(text))) is None:
            return None
        self._earlier += len(spans)
        spans = spans if marks.FIELD in record else recounted(text, spans, self.file.notes)
        return Document(text, spans, [(0, len(text))], records.other_fields(record, ("text", key, *reserved)))

    def _found(self, record: Record, key: str, document: Document, line: int | None) -> tuple[Found, list[Range]]:
        """Each span as it was given, and as it lies in the text; and the ranges of those that were skipped."""
        if not _is_listed(value := record[key]):
            raise BadRecord(f"the field {key!r} cannot be {value!r:.40}. It should list spans, with their offsets.")
        listed = list(given_spans(value, document.text))
        kept = [span for span in listed if not span.is_rejected]
        self.file.notes.add("spans left out because they were rejected or deleted", len(listed) - len(kept))
        outside = [span for span in kept if self._is_outside(span, document)]
        if outside and not self.file.skip_bad:
            cause = f"the span {outside[0].start}-{outside[0].end} is not within the text"
            raise BadRecord(f"{cause}. Correct it (or add --skip-bad to go on without such spans).")
        self.file.notes.add("spans left out because they are not within their text", len(outside))
        kept = [span for span in kept if span not in outside]
        placed = [span for span in kept if span.start is not None or not span.quote]
        found = list(zip(placed, self._placed(placed, document, line, marks.FIELD in record), strict=True))
        if len(placed) < len(kept):
            found += self._searched([span for span in kept if span.start is None and span.quote], document.text)
        unknown = [(0 if self.counting.tokens else min(span[:2]), len(document.text)) for span in outside]
        return [(given, _detailed(span, given)) for given, span in found], unknown

    def _is_outside(self, span: Given, document: Document) -> bool:
        if not span.has_offsets or (span.quote and document.tokens is None):
            return False
        size = len(document.tokens if document.tokens is not None and self.counting.tokens else document.text)
        size = int(unit_edges(document.text, self.unit)[-1]) if self.unit else size
        return not 0 <= span.start <= span.end + self.counting.includes_end <= size

    def _key_of(self, record: Record) -> str | None:
        if self.key in record and (record[self.key] or self.key == NATIVE or self.file.label_column):
            return self.key
        if self.file.label_column or record.keys().isdisjoint(SPAN_KEYS):
            return self.key if self.key in record else None
        others = (key for key in SPAN_KEYS if key in record and (key == NATIVE or holds_spans(key, record[key])))
        return next(others, self.key if self.key in record else None)

    def _text_keys(self, record: Record) -> list[str]:
        if self.file.text_columns:
            return text_fields(record, self.file.text_columns)
        if "text" in record:
            return ["text"]
        return text_fields(record) or [key for key in ("data", self._likeliest) if isinstance(record.get(key), str)][:1]

    def _example(self, record: Record) -> tuple[str | None, list[str], list[Given]]:
        texts = [value for key in self._text_keys(record) if isinstance(value := record[key], str)]
        text = JOINER.join(filter(None, texts)) if texts else None
        words = list(chain.from_iterable(split[1])) if (split := tokens_of(record)) else []
        return text, words, list(given_spans(record[self.key or ""], text or " ".join(words)))

    def _text(self, record: Record) -> tuple[Document, list[str]]:
        names = self._text_keys(record)
        if (self.counting.tokens or not names) and (split := tokens_of(record)):
            return join_tokens(split[1]), [split[0]]
        if not names:
            wanted = self.file.text_columns[0] if self.file.text_columns else "text"
            remedy = f"Name its text with --text-column. {choices(wanted, list(record)[:20])}"
            raise BadRecord(f"the record has no field {wanted!r}. {remedy}")
        return joined({name: typed(record, name, str, "") for name in names}, {}), names

    def _placed(self, given: list[Given], document: Document, line: int | None, is_marked: bool) -> list[Mention]:
        """The spans in code points, checked against the text unless alframe wrote them."""
        text, (in_tokens, includes_end) = document.text, self.counting
        if includes_end:
            given = [span._replace(end=span.end + 1) if span.has_offsets else span for span in given]
            self.file.notes.add(LAST_CHARACTER, len(given) * (not in_tokens))
        if document.tokens is not None and in_tokens:
            spans = [_of_tokens(span, document) for span in given]
        elif self.unit and not _counts_code_points(text, self.unit):
            spans = self._in_unit(given, text, self.unit)
        else:  # a quote may yet show where the span lies
            spans = [mention(*span[:3], sys.maxsize if span.quote else len(text)) for span in given]
        if any(span.quote for span in given):
            quoted = [Quoted(line, [s[:2]], s.label, source.quote) for s, source in zip(spans, given, strict=True)]
            is_lenient = self.are_guesses and all(span.end <= len(text) for span in spans)  # models often misquote
            checked = None if is_lenient else self.file
            spans = located([text], quoted, self.file.notes, checked, self._earlier)[1]
        elif document.tokens is None and not is_marked:
            spans = recounted(text, spans, self.file.notes)
        self._earlier += len(spans)
        return spans

    def _in_unit(self, given: list[Given], text: str, unit: str) -> list[Mention]:
        edges = unit_edges(text, unit)
        counted, spans = [mention(*span[:3], int(edges[-1])) for span in given], []
        for first, last, label in counted:
            start, end = code_points(edges, first), code_points(edges, last)
            if start is None or end is None:
                raise BadRecord(
                    f"the span {first}-{last} cuts a character in {unit}. "
                    "Try --from doccano-code-points or doccano-graphemes."
                )
            spans.append(Mention(start, end, label))
        if unit == "UTF-16" and cuts(spans, text) and not cuts(counted, text):
            self.file.notes.add("records whose spans cut words (they would not with --from doccano-code-points)")
        return spans

    def _searched(self, given: list[Given], text: str) -> Iterator[tuple[Given, Mention]]:
        """A span with no offsets is each place where its words stand whole."""
        distinct, count, quotes = {(span.quote.strip(), repr(span.label)): span for span in given}, 0, Quotes(text)
        for (words, _), span in distinct.items():
            count += len(places := quotes.places(words))
            if count > len(text) + len(distinct) or len(distinct) * len(text) > LONGEST_SEARCH:
                raise BadRecord("it is over the limit of spans that can be placed by their words. Give their offsets.")
            self.file.notes.add("spans with no offsets, placed wherever their words stand", len(places))
            self.file.notes.add("spans left out because their words are not in the text", not places)
            yield from ((span, mention(*place, span.label, len(text))) for place in places)


def _counts_code_points(text: str, unit: str) -> bool:
    return unit == "code points" or (unit == "UTF-16" and text.isascii())


def _by_annotator(document: Document, found: Found) -> Document:
    if all(given.annotator is None for given, _ in found):
        return document
    people: dict[str, list[Mention]] = {}
    for given, span in found:
        people.setdefault("" if given.annotator is None else str(given.annotator), []).append(span)
    sources = [Source(name, "person" if name else "file") for name in sorted(people)]
    return marks.stating(document, [Statement(source, document.labelled, people[source.name]) for source in sources])


def _is_listed(value: object) -> bool:
    return isinstance(value, list | dict) or (isinstance(value, str) and held_in(value) is not None)


def _likeliest_text(sample: list[Record], key: str) -> str:
    """For a text with no usual name: the one field that the spans quote, or else that is long enough for them."""

    def quotes_in(name: str) -> int:
        """How many spans quote this field; or -1 if one does not fit it."""
        count = 0
        for record in sample[:20]:
            if not isinstance(text := record.get(name), str):
                return -1
            for span in (span for span in given_spans(record[key], text) if span.has_offsets):
                if span.end > len(text) or (span.quote and not same_words(text[span.start : span.end], span.quote)):
                    return -1
                count += bool(span.quote)
        return count

    if not sample or tokens_of(sample[0]):
        return ""
    names = [name for name, value in sample[0].items() if not _is_listed(value)]
    counts = {name: quotes_in(name) for name in names}
    best = [name for name, count in counts.items() if count == max(0, *counts.values())]
    return best[0] if len(best) == 1 else ""


def _joined(spans: Iterable[Mention], text: str) -> list[Mention]:
    """A model may list each piece of a word with its tag, such as B-PER and I-PER."""
    joined: list[Mention] = []
    for span in sorted(spans):
        last, label = joined[-1] if joined else None, span.label[2:]
        is_near = last is not None and last.label == label and not text[last.end : span.start].strip()
        if last and is_near and (span.label[0] in "IELM" or text[span.start - 1 : span.start + 1].isalnum()):
            sureness = [known for known in (last.confidence, span.confidence) if known is not None]
            joined[-1] = Mention(last.start, max(span.end, last.end), label, min(sureness, default=None))
        else:
            joined.append(Mention(span.start, span.end, label, span.confidence))
    return joined


def _detailed(span: Mention, given: Given) -> Mention:
    if given.score is None and given.identifier is None:
        return span
    identifier = str(given.identifier) if type(given.identifier) in (str, int) and given.identifier != "" else None
    return Mention(*span, as_confidence(given.score), identifier=identifier)


def _of_tokens(span: Given, document: Document) -> Mention:
    tokens = np.asarray(document.tokens)
    first, last, label = mention(*span[:3], len(tokens))
    if first == last:
        raise BadRecord(f"the span from token {first} has no tokens. Correct its offsets.")
    return Mention(int(tokens[first, 0]), int(tokens[last - 1, 1]), label)
