"""What the inline formats share: text that grows as its markup is read."""

from attrs import define, field

from alframe import InputFile, Mention
from alframe.limits import MAX_DOCUMENT_CHARACTERS, MAX_NESTING


@define
class MarkedText:
    file: InputFile
    pieces: list[str] = field(factory=list)
    length: int = 0
    spans: list[Mention] = field(factory=list)
    open: list[tuple[str, str, int, int]] = field(factory=list)  # each open element's name, label, offset and line

    def add(self, text: str, line: int) -> None:
        if text:
            self.pieces.append(text)
            self.length += len(text)
        if self.length > MAX_DOCUMENT_CHARACTERS:
            raise self.file.over_limit(line, "the text", MAX_DOCUMENT_CHARACTERS, "characters")

    def start(self, name: str, label: str, line: int) -> None:
        if len(self.open) == MAX_NESTING:
            cause = f"this element opens over {MAX_NESTING} levels of nesting, which is the limit"
            raise self.file.error(self.open[0][3], f"{cause}. Check that each tag is closed.")
        self.open.append((name, label, self.length, line))

    def end(self) -> Mention:
        """Closes the innermost element, which becomes a span if it has a label."""
        _, label, start, _ = self.open.pop()
        span = Mention(start, self.length, label)
        if label:
            self.spans.append(span)
        return span

    def take(self) -> tuple[str, list[Mention]]:
        """The text so far and its spans, outer ones first; it then starts afresh."""
        self.spans.reverse()  # of two with the same range, the outer one closed last
        done = "".join(self.pieces), sorted(self.spans, key=lambda span: (span.start, -span.end))
        self.pieces, self.length, self.spans = [], 0, []
        return done
