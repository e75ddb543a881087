"""A text with its spans marked, as a notebook shows it."""

import zlib
from bisect import insort
from collections.abc import Sequence
from html import escape
from itertools import pairwise

from alframe.text.statements import Mention

SHOWN_CHARACTERS = 20_000
# The colours are see-through and the text keeps its own, so that it reads in a light or a dark notebook.
TEXT = '<div dir="auto" style="white-space:pre-wrap;line-height:2">{}</div>'
MARK = '<mark title="{}" style="background:hsla({},70%,55%,.3);color:inherit;padding:.15em .25em;border-radius:.3em">'
LABEL = '<small style="font-weight:600;margin-inline-start:.4em;user-select:none">{}</small>'


def as_html(text: str, spans: Sequence[Mention]) -> str:
    """A span within another is drawn within it. One that crosses another's end is drawn in two parts."""
    end = min(len(text), SHOWN_CHARACTERS)
    shown = [span if isinstance(span, Mention) else Mention(*span) for span in spans if span[0] < end]
    ahead = sorted(shown, key=_last_first)
    parts: list[str] = []
    opened: list[Mention] = []
    for start, stop in pairwise(sorted({0, end, *(min(edge, end) for span in shown for edge in span[:2])})):
        while ahead and ahead[-1].start == start:
            opened.append(ahead.pop())
            parts.append(_mark(opened[-1]))
        parts.append(escape(text[start:stop]))
        first = next((i for i, span in enumerate(opened) if min(span.end, end) <= stop), len(opened))
        closed, opened = opened[first:], opened[:first]
        parts += [LABEL.format(escape(span.label)) * (span.end <= stop) + "</mark>" for span in reversed(closed)]
        for span in closed:
            if min(span.end, end) > stop:
                insort(ahead, span.moved(stop, span.end), key=_last_first)
    more = f" <i>… and {len(text) - end:,} more characters</i>" * (len(text) > end)
    return TEXT.format("".join(parts) + more)


def _last_first(span: Mention) -> tuple[int, int]:
    return -span.start, span.end


def _mark(span: Mention) -> str:
    title = span.label if span.confidence is None else f"{span.label}, confidence {span.confidence:.2f}"
    return MARK.format(escape(title), zlib.crc32(span.label.encode(errors="replace")) % 360)
