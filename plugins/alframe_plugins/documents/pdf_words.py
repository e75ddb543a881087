"""A program of its own that gives the words of PDFs, and where they stand.

A small file can make PDFium crash, or take all the time and memory that there is. Here that ends only this program.
It imports nothing of alframe, so as to start at once.

In: for each file, a line of JSON with its size and limits, then its bytes. Out: a line of JSON for each page, which
lists its words, then a line with the outcome.
"""

import json
import math
import os
import re
import sys
import threading
import time
from contextlib import closing
from ctypes import c_double
from itertools import groupby
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

Box = tuple[float, float, float, float]
Word = tuple[str, float, float, float, float, int, float]  # the fields of `layout.Piece`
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
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def main() -> None:
    while line := sys.stdin.buffer.readline():
        asked = json.loads(line)
        content, is_done = sys.stdin.buffer.read(asked["size"]), threading.Event()
        threading.Thread(target=_watch, args=(asked["seconds"], asked["memory"], is_done), daemon=True).start()
        print(json.dumps(_read(content, asked["pages"], asked["characters"])), flush=True)
        is_done.set()


def _watch(seconds: float, memory: int, is_done: threading.Event) -> None:
    seconds, memory = time.process_time() + seconds, _memory() + memory
    while not is_done.wait(0.02):
        if time.process_time() > seconds or _memory() > memory:
            os._exit(1)


def _memory() -> int:
    """The most bytes that this process has held. Windows does not say."""
    if sys.platform == "win32":
        return 0
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def _read(content: bytes, most_pages: int, most_characters: int) -> str:
    """Prints the pages, and returns the outcome: "read", "pages" or "characters" for a limit, "locked" or "damaged"."""
    try:
        with closing(pdfium.PdfDocument(content)) as document:
            if len(document) > most_pages:
                return "pages"
            for number in range(len(document)):
                with closing(document[number]) as page, closing(page.get_textpage()) as text:
                    if (count := text.count_chars()) > most_characters:
                        return "characters"
                    print(json.dumps(_words(text.raw, count, page.get_bbox())))
    except pdfium.PdfiumError as error:
        return "locked" if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY) else "damaged"
    except (ValueError, OverflowError):  # a place or an angle that is no number
        return "damaged"
    return "read"


def _words(page: Any, count: int, frame: Box) -> list[Word]:
    """In the order in which they are drawn. There are none if the fonts do not say which letters they draw."""
    text = "".join([chr(min(raw.FPDFText_GetUnicode(page, i), 0x10FFFF)) for i in range(count)])
    if len(NO_CHARACTER.findall("".join(text.split()))) > count / 3:
        return []
    found, frames, words = raw.FS_RECTF(), [_turned(*frame, turn) for turn in range(4)], []

    def box(at: int) -> Box:
        raw.FPDFText_GetLooseCharBox(page, at, found)
        return _turned(found.left, found.bottom, found.right, found.top, turn)

    for word in WORD.finditer(text):
        turn = round(raw.FPDFText_GetCharAngle(page, word.start()) / (math.pi / 2)) % 4
        (left, top, right, bottom), last, letters = box(word.start()), box(word.end() - 1), word[0]
        if LEFTWARD.search(letters):
            letters = _leftward(letters, [box(at)[2] for at in range(*word.span())])
            _, top, _, bottom = _turned(*_type_box(page, word.start()), turn)
        elif bottom - last[3] > RAISED * (bottom - top) and (mark := NOTE_MARK.search(letters)):
            letters = letters[: mark.start()] + mark[0].translate(SUPERSCRIPTS)
        letters = letters.translate(LIGATURES).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if letters := NO_CHARACTER.sub("", letters):
            _, head, _, foot = frames[turn]
            left, right, height = min(left, last[0]), max(right, last[2]), max(foot - head, 1)
            if not all(abs(place) < FARTHEST for place in (left, top, right, bottom, head, foot)):  # NaN too
                raise ValueError("a word is nowhere")
            words.append((letters, left, top - head, right, max(bottom, top + 1) - head, turn, height))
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
    ordered = "".join(letter for letter, _ in sorted(zip(letters, rights, strict=True), key=lambda pair: -pair[1]))
    return RIGHTWARD.sub(lambda run: run[0][::-1], ordered)


def _in_own_direction(words: list[Word]) -> list[Word]:
    """Within a line, a run of words reads in the direction of its script."""
    runs = groupby(words, lambda word: (bool(LEFTWARD.search(word[0])), round(word[4])))
    return [word for (leftward, _), run in runs for word in sorted(run, key=lambda word: word[1], reverse=leftward)]


def _turned(left: float, bottom: float, right: float, top: float, turn: int) -> Box:
    """A box's left, top, right and bottom for a reader of text that is turned clockwise by so many quarters."""
    box = left, -top, right, -bottom
    for _ in range(turn):
        box = box[1], -box[2], box[3], -box[0]
    return box


if __name__ == "__main__":
    main()
