"""The many ways in which JSON records give spans."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

from alframe import Mention
from alframe_plugins.formats.literals import held_in, whole_number

# A record's keys, each list in the order of preference.
SPAN_KEYS = (
    *("spans", "entities", "ents", "label", "labels", "annotations", "annotation", "ner", "mentions"),
    "extractions",
)
WORD_KEYS = ("tokens", "words", "tokenized_text")
TOKEN_KEYS = (*WORD_KEYS, "sentences")
WRAPPERS = ("spans", "entities", "ents", "annotations", "sc")  # within such a field
NEVER_SPANS = (*TOKEN_KEYS, "sents", "relations", "statements", "labelled", "disputed", "token_offsets", "meta")
# A span's keys, in lower case and without underscores or hyphens.
STARTS = (
    *("start", "startoffset", "begin", "beginoffset", "startchar", "charstart", "startindex", "startidx", "startpos"),
    *("startposition", "from", "offset"),
)
ENDS = ("end", "endoffset", "endchar", "charend", "endindex", "endidx", "endpos", "endposition", "stop", "to")
PAIRS = ("pos", "span", "offset", "offsets", "position", "location", "range", "points", "locations", "charinterval")
SURE_LABELS = (
    *("label", "labels", "entitytype", "entitygroup", "entitylabel", "labeltype", "labelname", "type", "tag"),
    *("category", "class", "obj", "displayname", "extractionclass"),
)
LABELS = (*SURE_LABELS, "entity", "name", "value")
QUOTES = (
    *("text", "word", "mention", "surface", "quote", "phrase", "entitytext", "entityvalue", "spantext"),
    "extractiontext",
)
NAMES = ("name", "entity", "value", "span")  # the span's words, or else a name for what they mean
SCORES = ("confidence", "confidencescore", "score", "probability", "prob")
IDENTIFIERS = ("identifier", "kbid")


class Given(NamedTuple):
    """A span as a record gives it. Nothing in it has been checked. One with only a quote has no offsets."""

    start: Any
    end: Any
    label: Any
    quote: str = ""
    score: Any = None
    identifier: Any = None
    annotator: Any = None
    is_guess: bool = False
    is_rejected: bool = False
    place: int = -1  # in the record's list of spans
    item: Any = None  # what stands there

    @property
    def has_offsets(self) -> bool:
        return type(self.start) is int and type(self.end) is int


def plain_spans(value: Any, length: int) -> list[Mention] | None:
    """The commonest shapes, quickly: spans that are a sound start, end and label, and no more. Else None."""
    if type(value) is not list:
        return None
    spans = []
    for item in value:
        if type(item) is dict and len(item) == 3:
            start, end, label = item.get("start"), item.get("end"), item.get("label")
        elif type(item) is list and len(item) == 3:
            start, end, label = item
        else:
            return None
        if not (type(start) is type(end) is int and 0 <= start <= end <= length):
            return None
        if not (type(label) is str and label and label.isascii() and label == label.strip()):
            return None
        spans.append(Mention(start, end, label))
    return spans


def given_spans(value: Any, text: str = "", depth: int = 0) -> Iterator[Given]:
    """The spans of a field. What is not a span gives one with no label."""
    if isinstance(value, str):
        value = held_in(value)
    if depth > 3:
        yield Given(None, None, None)
    elif isinstance(value, list):
        for place, item in enumerate(value):
            if isinstance(item, dict):
                spans: Iterable[Given] = _from_object(item, text, depth)
            elif isinstance(item, list) and all(isinstance(inner, list) for inner in item):  # a list a sentence
                spans = given_spans(item, text, depth + 1)
            else:
                spans = [_from_list(item) if isinstance(item, list) else Given(None, None, None)]
            yield from (span._replace(place=place, item=item) for span in spans)
    elif not isinstance(value, dict):
        yield Given(None, None, None)
    elif inner := next((key for key in WRAPPERS if isinstance(value.get(key), list | dict)), None):
        yield from given_spans(value[inner], text, depth + 1)
    elif value.keys() & {*STARTS, "start_offset"} and all(isinstance(column, list) for column in value.values()):
        rows = [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=False)]
        yield from given_spans(rows, text, depth + 1)
    else:
        for label, listed in value.items():
            yield from _of_label(label, listed, text, depth)


def holds_spans(key: str, value: Any) -> bool:
    """Under an unusual name, it takes offsets and a label."""
    if key in NEVER_SPANS or not (isinstance(value, list | dict) or (isinstance(value, str) and value[:1] == "[")):
        return False
    first = next(given_spans(value), None)
    if first is None or type(first.label) not in (str, int):
        return False
    if key in SPAN_KEYS:
        return first.has_offsets or bool(first.quote and key not in ("label", "labels"))
    is_listed = not isinstance(value, dict) or not value.keys().isdisjoint(WRAPPERS)
    return first.has_offsets and isinstance(first.label, str) and is_listed


def tokens_of(record: dict[str, Any]) -> tuple[str, list[list[str]]] | None:
    """The field that has the text as tokens, and its sentences."""
    for key in (*TOKEN_KEYS, "sentence", "text"):
        if isinstance(value := record.get(key), list) and value:
            sentences = value if all(isinstance(item, list) for item in value) else [value] * (key != "sentences")
            if set(map(type, chain.from_iterable(sentences))) == {str}:
                return key, sentences
    return None


def _from_list(item: list[Any]) -> Given:
    """[start, end, label], [label, start, end], [[start, end], label] or [quote, label], and perhaps more."""
    flat = list(chain.from_iterable(part if isinstance(part, list) else [part] for part in item))
    if len(flat) == 3 and type(flat[1]) is not int:
        flat = list(map(whole_number, flat))
    numbers, words = [part for part in flat if not isinstance(part, str)], [p for p in flat if isinstance(p, str)]
    if len(flat) == 3 and len(words) != 1:
        return Given(*flat)
    if len(numbers) >= 2 and words:
        quote, label = (words[0], words[1]) if len(words) > 1 and isinstance(flat[0], str) else ("", words[0])
        score = next((number for number in numbers[2:] if type(number) is float), None)
        return Given(numbers[0], numbers[1], label, quote, score, is_guess=score not in (None, 1))
    return Given(None, None, words[1], words[0]) if len(flat) == len(words) == 2 else Given(None, None, None)


def _from_object(item: dict[str, Any], text: str, depth: int) -> Iterator[Given]:
    fields = {_plain_key(key): value for key, value in item.items() if value is not None}

    def first(keys: Sequence[str], kind: Any = object) -> Any:
        for key in keys:
            if key in fields and isinstance(fields[key], kind):
                return fields[key]
        return None

    named = fields.pop(next((key for key in LABELS if key in fields), ""), None)
    name = first(NAMES, str) or ""
    start, end = whole_number(first(STARTS, int | float | str)), whole_number(first(ENDS))
    pair = first(PAIRS, list) or [place for place in [first(PAIRS, dict)] if place]
    if end is None and type(start) is int and type(fields.get("length")) is int:
        end = start + fields["length"]
    if start is None and (tokens := first(["index"], list)) and type(tokens[-1]) is int:  # each token's number
        start, end = tokens[0], tokens[-1] + 1
    has_place = start is not None or bool(pair)
    quote = first(QUOTES, str) or "".join(map(str, first(QUOTES, list) or ())) or name * (name in text or not has_place)
    if start is None and pair and isinstance(pair[0], dict) and depth < 3:  # as in Dataturks
        inner = [span for part in pair if isinstance(part, dict) for span in _from_object(part, text, depth + 1)]
        places = [(span.start, span.end, span.quote or quote * (len(inner) == 1)) for span in inner]
    elif start is None and pair:
        edges = list(chain.from_iterable(part if isinstance(part, list) else [part] for part in pair)) or [None]
        places = [(whole_number(edges[0]), whole_number(edges[-1]), quote * (len(edges) == 2))]
    else:
        places = [(start, end, quote)]
    score, is_rejected = first(SCORES), fields.get("correct") is False or fields.get("deleted") is True
    # People do not give scores, though some tools write 1 for them.
    is_guess = fields.get("guess") is True or "extractiontext" in fields or (type(score) in (int, float) and score != 1)
    for label in named if isinstance(named, list) else [named]:
        for start, end, quote in places:
            yield Given(start, end, label, quote, score, first(IDENTIFIERS), fields.get("user"), is_guess, is_rejected)


@lru_cache(1_000)
def _plain_key(key: str) -> str:
    return key.lower().replace("_", "").replace("-", "")


def is_like_span(item: dict[str, Any]) -> bool:
    """Whether it has a start and a label of its own, even if it cannot be read."""
    keys = set(map(_plain_key, item))
    return not keys.isdisjoint(STARTS) and not keys.isdisjoint(SURE_LABELS)


def _of_label(label: str, listed: Any, text: str, depth: int) -> Iterator[Given]:
    """{quote: [[start, end]]} as in CLUENER, or a list of quotes, of offsets or of spans."""
    if not isinstance(listed, dict | list):
        yield Given(None, None, None)
        return
    for quote, places in listed.items() if isinstance(listed, dict) else [("", listed)]:
        for place in places if isinstance(places, list) else [None]:
            if isinstance(place, list) and len(place) == 2:
                yield Given(whole_number(place[0]), whole_number(place[1]), label, quote)
            elif isinstance(place, dict) and quote and is_like_span(place):  # {person: {"mentions": [...]}}
                yield from _from_object({"user": label} | place, text, depth + 1)
            elif isinstance(place, dict):
                yield from _from_object(place if is_like_span(place) else {"label": label} | place, text, depth + 1)
            else:
                yield Given(None, None, label, place) if isinstance(place, str) else Given(None, None, None)
