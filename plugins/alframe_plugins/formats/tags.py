"""From a tag for each token, in any scheme, to spans."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise

from attrs import define, evolve, field

from alframe import Document, InputFile, Mention, merge_ranges
from alframe_plugins.formats.checks import BadRecord

SPAN_TAG = re.compile(r"([BIESLUM])(?:[-_](\S.*))?", re.IGNORECASE)
PLAIN_TAG = re.compile(r"[OBI]|[BIESLUM][-_]\S.*")
TURNED_TAG = re.compile(r"(\S.*)[-_]([BIES])")  # as in PER-B
OUTSIDE, UNKNOWN = ("O", "o"), ("_", "-")
OUTSIDE_WORDS = ("other", "outside", "out", "none", "0")  # which stand for O among plain labels that have no O
UNTYPED = "ENTITY"  # the label of spans whose tags name none


class BadTag(Exception):
    """The position of the token, and what is wrong with its tag."""


def are_span_tags(tags: Sequence[object]) -> bool:
    """Whether each is plainly O, B, I or a prefix with a label."""
    return bool(tags) and all(isinstance(tag, str) and PLAIN_TAG.fullmatch(tag) for tag in tags)


def are_bare(tags: Iterable[str]) -> bool:
    """Whether these span tags are mostly labels with no prefix, so that a run of one label is one span."""
    marks = [tag for tag in tags if tag not in (*OUTSIDE, *UNKNOWN, "")]
    # A letter alone, such as L, is a prefix only if there is a B or an I too, and no letter that is none.
    letters = {tag.upper() for tag in marks if len(tag) == 1}
    are_prefixes = letters <= set("BIESLUM") and bool(letters & set("BI"))
    return sum(-1 if SPAN_TAG.fullmatch(tag) and (len(tag) > 1 or are_prefixes) else 1 for tag in marks) > 0


def _spells_outside(tag: str) -> bool:
    return unicodedata.normalize("NFKC", tag).lower().rstrip(".") in OUTSIDE_WORDS


@define
class TagReader:
    """Reads tags as conlleval does: one that cannot continue a span starts a new one."""

    spans: bool = True  # if False, each token is a span of its own
    bare: bool = False
    spelled_out: bool = False  # whether a word such as OTHER stands for O
    turned: bool = False
    _meanings: dict[str, tuple[str | None, bool, bool]] = field(factory=dict, init=False)

    @classmethod
    def like(cls, sample: Sequence[str], spans: bool, bare: bool = False) -> "TagReader":
        """The reader for a file that has these tags."""
        endings = {found and found[2] for found in map(TURNED_TAG.fullmatch, set(sample) - {*OUTSIDE, *UNKNOWN})}
        if spans and not bare and endings - {"E", "S"} == {"B", "I"} and are_bare(sample):
            return cls(turned=True)
        if not spans or any(tag in OUTSIDE for tag in sample):
            return cls(spans, bare or are_bare(sample))
        words = set(filter(_spells_outside, set(sample)))
        return cls(spans, bare or are_bare(tag for tag in sample if tag not in words), spelled_out=bool(words))

    def is_outside(self, tag: str) -> bool:
        return tag in OUTSIDE or (self.spelled_out and _spells_outside(tag))

    def label(self, document: Document, tags: Sequence[str]) -> Document:
        """The document, which has its tokens, with the spans of these tags."""
        assert document.tokens is not None and document.sentences is not None
        starts, ends = document.tokens.T.tolist()
        if not self.spans and all(tag == tag.strip() and tag not in ("", "_") for tag in set(tags)):
            each = list(map(Mention._make, zip(starts, ends, tags, strict=True)))
            return evolve(document, spans=each, labelled=[(0, len(document.text))])
        firsts = set(document.sentences.tolist())
        spans: list[Mention] = []
        unknown: list[int] = []
        awaited = -1  # the token that may continue the last span
        for at in [at for at, tag in enumerate(tags) if tag != "O" or not self.spans]:
            label, opens, closes = self._meanings.get(tags[at]) or self._meaning(tags[at], at)
            if label is None:
                unknown.append(at)
            elif label:
                if at == awaited and not opens and label == spans[-1].label and at not in firsts:
                    spans[-1] = Mention(spans[-1].start, ends[at], label)
                else:
                    spans.append(Mention(starts[at], ends[at], label))
                awaited = -1 if closes else at + 1
        labelled = [(0, len(document.text))]
        if unknown:
            runs = [(before + 1, after - 1) for before, after in pairwise([-1, *unknown, len(tags)])]
            labelled = merge_ranges((starts[first], ends[last]) for first, last in runs if first <= last)
        # `evolve` would take as long as all of this, for a document of one sentence.
        return Document(
            document.text, spans, labelled, document.meta, document.tokens, document.sentences, document.columns
        )

    def _meaning(self, written: str, at: int) -> tuple[str | None, bool, bool]:
        """The label ("" outside, None unknown), whether the tag must open a span, and whether it closes one."""
        tag, meaning = unicodedata.normalize("NFC", written.strip()), None
        if not tag:
            raise BadTag(at, "the tag is missing. Give every token one.")
        if not self.spans:
            meaning = None if tag == "_" else tag, True, True
        elif self.is_outside(tag) or tag in UNKNOWN:
            meaning = None if tag in UNKNOWN else "", True, True
        elif self.bare:
            meaning = tag, False, False
        elif parts := SPAN_TAG.fullmatch(TURNED_TAG.sub(r"\2-\1", tag) if self.turned else tag):
            meaning = parts[2] or UNTYPED, parts[1] in "BSUbsu", parts[1] in "ESLUeslu"
        else:
            raise BadTag(at, f"{tag[:40]!r} is not a span tag. Write O, or a prefix and a label, as in B-PER.")
        self._meanings[written] = meaning
        return meaning


def note_no_tags(file: InputFile, things: str, count: int = 1) -> None:
    file.notes.add(f"{things} read as unlabelled, since they have no {file.task.column} tags (see --task)", count)


def with_tags(document: Document, tags: Sequence[str] | None, reader: TagReader, file: InputFile) -> Document:
    """A record's document with its tags, if it has any for the task."""
    if tags is None:
        note_no_tags(file, "texts")
        return document
    try:
        return reader.label(document, tags)
    except BadTag as bad:
        raise BadRecord(f"at token {bad.args[0] + 1}, {bad.args[1]}") from None
