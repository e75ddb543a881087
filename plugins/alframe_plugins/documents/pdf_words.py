"""The words of a PDF's page, and where they stand."""

import math
import re
import unicodedata
from contextlib import closing
from ctypes import c_double, c_ushort
from itertools import groupby
from typing import Any

from pypdfium2 import raw

from alframe import Notes
from alframe_plugins.documents.layout import Piece
from alframe_plugins.documents.prose import raised

Box = tuple[float, float, float, float]
LINE_END_HYPHEN = "\x02"  # as PDFium marks one
WORD = re.compile(rf"[^\s\0{LINE_END_HYPHEN}]+{LINE_END_HYPHEN}?|{LINE_END_HYPHEN}")
LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", LINE_END_HYPHEN: "-"})
NO_CHARACTER = re.compile("[\x00-\x1f\x7f-\x9f\ufffd-\uffff]")
LEFTWARD = re.compile("[\u05d0-\u064a\u066e-\u06d3\u0710-\u07b1\ufb1d-\ufdff\ufe70-\ufefc]")
RIGHTWARD = re.compile(r"[\dA-Za-z](?:[\dA-Za-z.,:/-]*[\dA-Za-z])?")
NOTE_MARK = re.compile(r"(?<=[^\d])\d{1,3}(?:[,–-]\d{1,3}){0,9}$")
ASCENT, DESCENT = 0.93, 0.24  # of the type's size, as fonts usually have them
FARTHEST = 1e15  # points. Beyond it, a word's height would be lost in rounding.
RAISED = 0.2  # of the line's height
ACCENTS = dict(zip("`´ˆ˜¯˘˙¨˚˝ˇ¸˛", "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328"))  # noqa: B905
ACCENT = re.compile(f"[{''.join(ACCENTS)}]")
FIELDS = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
REACH = 100  # characters. An accent may be drawn this long before or after its letter.


def words_of(page: Any, notes: Notes) -> list[Piece]:
    """In the order in which they are drawn. What was typed into a form follows the words to its left or above it."""
    with closing(page), closing(page.get_textpage()) as text:
        words, (_, foot, _, head) = _words(text.raw, text.count_chars(), page.get_bbox(), notes), page.get_bbox()
        for number in range(raw.FPDFPage_GetAnnotCount(page)):
            annotation, box = raw.FPDFPage_GetAnnot(page, number), raw.FS_RECTF()
            raw.FPDFAnnot_GetRect(annotation, box)
            if typed := " ".join(_typed(page, annotation, notes).split()):
                answer = Piece(typed, box.left, head - box.top, box.right, head - box.bottom, 0, head - foot)
                beside = [at for at, word in enumerate(words, 1) if word.is_beside(answer) and word.left < answer.left]
                above = (at for at, word in enumerate(words, 1) if word.bottom < answer.bottom)
                words.insert(max(beside or above, default=0), answer)
            raw.FPDFPage_CloseAnnot(annotation)
    return words


def _typed(page: Any, annotation: Any, notes: Notes) -> str:
    """The text of a form's field, or of a box that was typed onto the page."""
    kind, form = raw.FPDFAnnot_GetSubtype(annotation), page.formenv
    if kind == raw.FPDF_ANNOT_WIDGET and form:
        if raw.FPDFAnnot_GetFormFieldType(form, annotation) not in FIELDS:
            return "☑" * raw.FPDFAnnot_IsChecked(form, annotation)
        options = range(raw.FPDFAnnot_GetOptionCount(form, annotation))
        chosen = (at for at in options if raw.FPDFAnnot_IsOptionSelected(form, annotation, at))
        labels = ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, annotation, at) for at in chosen)
        return labels or _string(raw.FPDFAnnot_GetFormFieldValue, form, annotation)
    text, is_shown = _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents"), kind == raw.FPDF_ANNOT_FREETEXT
    notes.add("comments left out", bool(text) and not is_shown and kind != raw.FPDF_ANNOT_LINK)
    return text * is_shown


def _string(get: Any, *arguments: Any) -> str:
    size = get(*arguments, None, 0)
    get(*arguments, held := (c_ushort * (size // 2))(), size)
    return bytes(held)[:-2].decode("utf-16-le", "replace")


def _with_accents(page: Any, text: str) -> list[str]:
    """Each character. TeX draws an accent apart from its letter, so it goes to the one that it stands over."""

    def box(at: int) -> Any:
        raw.FPDFText_GetLooseCharBox(page, at, found := raw.FS_RECTF())
        return found

    letters = list(text)
    for found in ACCENT.finditer(text):
        at, accent = found.start(), box(found.start())
        x, y = (accent.left + accent.right) / 2, (accent.top + accent.bottom) / 2
        for near in sorted(range(max(at - REACH, 0), min(at + REACH, len(text))), key=lambda near: abs(near - at)):
            if near != at and text[near].isalpha() and (b := box(near)).left < x < b.right and b.bottom < y < b.top + 2:
                letters[near] = unicodedata.normalize("NFC", letters[near].replace("ı", "i") + ACCENTS[found[0]])
                letters[at] = ""
                break
    return letters


def _words(page: Any, count: int, frame: Box, notes: Notes) -> list[Piece]:
    """There are none if the fonts do not say which letters they draw."""
    text = "".join([chr(min(raw.FPDFText_GetUnicode(page, i), 0x10FFFF)) for i in range(count)])
    if (unknown := len(NO_CHARACTER.findall("".join(text.replace(LINE_END_HYPHEN, "").split())))) > count / 3:
        return []
    notes.add("characters left out because their font does not say what they are", unknown)
    notes.add("pages that read from right to left, whose order may be wrong in places", bool(LEFTWARD.search(text)))
    characters = _with_accents(page, text)
    found, frames, words = raw.FS_RECTF(), [_turned(*frame, turn) for turn in range(4)], []

    def box(at: int) -> Box:
        raw.FPDFText_GetLooseCharBox(page, at, found)
        return _turned(found.left, found.bottom, found.right, found.top, turn)

    for word in WORD.finditer(text):
        start, end = word.span()
        while start < end - 1 and not characters[end - 1]:  # an accent that has gone to its letter
            end -= 1
        turn = round(raw.FPDFText_GetCharAngle(page, start) / (math.pi / 2)) % 4
        (left, top, right, bottom), last, letters = box(start), box(end - 1), "".join(characters[start:end])
        if LEFTWARD.search(letters):
            letters = _leftward(word[0], [box(at)[2] for at in range(*word.span())])
            _, top, _, bottom = _turned(*_type_box(page, word.start()), turn)
        elif bottom - last[3] > RAISED * (bottom - top) and (mark := NOTE_MARK.search(letters)):
            letters = letters[: mark.start()] + raised(mark[0])
        letters = letters.translate(LIGATURES).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if letters := NO_CHARACTER.sub("", letters):
            _, head, _, foot = frames[turn]
            left, right, height = min(left, last[0]), max(right, last[2]), max(foot - head, 1)
            if not all(abs(place) < FARTHEST for place in (left, top, right, bottom, head, foot)):  # NaN too
                raise ValueError("a word is nowhere")
            words.append(Piece(letters, left, top - head, right, max(bottom, top + 1) - head, turn, height))
    return _in_own_direction(words) if LEFTWARD.search(text) else words


def _type_box(page: Any, at: int) -> Box:
    """A square of the type's size around a letter's place. PDFium's own box may fit a joined letter tightly."""
    x, y, matrix = c_double(), c_double(), raw.FS_MATRIX()
    raw.FPDFText_GetCharOrigin(page, at, x, y)
    raw.FPDFText_GetMatrix(page, at, matrix)
    size = raw.FPDFText_GetFontSize(page, at) * math.hypot(matrix.c, matrix.d)
    return x.value - DESCENT * size, y.value - DESCENT * size, x.value + ASCENT * size, y.value + ASCENT * size


def _leftward(letters: str, rights: list[float]) -> str:
    """PDFium gives some Arabic and Hebrew words back to front, so letters are put in order by where they stand."""
    # The letters of a ligature share a place, and lam comes first in those that it is part of.
    places = sorted(zip(letters, rights, strict=True), key=lambda pair: (-pair[1], pair[0] != "\u0644"))
    ordered = "".join(letter for letter, _ in places)
    return RIGHTWARD.sub(lambda run: run[0][::-1], ordered)


def _in_own_direction(words: list[Piece]) -> list[Piece]:
    """Within a line, a run of words reads in the direction of its script. A stop to the left of a run ends it."""
    ordered: list[Piece] = []
    for (leftward, _), same in groupby(words, lambda word: (bool(LEFTWARD.search(word.text)), round(word.bottom))):
        run = sorted(same, key=lambda word: word.left, reverse=leftward)
        if not leftward and (stop := run[0].text[0]) in ".,:;!?" and len(run[0].text) > 1:
            run[0] = run[0]._replace(text=run[0].text[1:])
            run[-1] = run[-1]._replace(text=run[-1].text + stop)
        ordered += run
    return ordered


def _turned(left: float, bottom: float, right: float, top: float, turn: int) -> Box:
    """A box's left, top, right and bottom for a reader of text that is turned clockwise by so many quarters."""
    box = left, -top, right, -bottom
    for _ in range(turn):
        box = box[1], -box[2], box[3], -box[0]
    return box
