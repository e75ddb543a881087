"""What a format plugin reads from and writes to. Gzip, encodings, limits and atomic writes are handled here, once."""

import codecs
import gzip
import io
import sys
import zipfile
import zlib
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import chain, islice
from pathlib import Path, PurePath
from typing import IO, Any, Literal, Protocol

from attrs import Factory, evolve, field, frozen

from alframe.disk import replacing
from alframe.errors import AlframeError
from alframe.files.kinds import other_kind
from alframe.framework.interfaces import Task
from alframe.limits import (
    MAX_BINARY_BYTES,
    MAX_DOCUMENT_CHARACTERS,
    MAX_LINE_CHARACTERS,
    MAX_UNPACKED_BYTES,
    MAX_UNPACKED_RATIO,
)
from alframe.text.notes import Notes

BLOCK = 2**18
STDOUT = "-"
# How a damaged gzip or zip file shows itself; zipfile raises the last two for passwords and unknown methods.
DAMAGE = (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, RuntimeError, NotImplementedError)
AnyPath = Path | zipfile.Path
Empty = Literal["no-entities", "unlabelled"]


class Format(Protocol):
    """Reads a kind of file, writes it, or both. It has `suffixes`, and any of these methods:

    - `claims(file)`: how sure it is that an InputFile is its own: 0 not at all, 1 by the name alone, 2 by the shape
      of the content, 3 by the values in it, 4 by a mark of its own, 5 by the first bytes of a binary file. The highest
      wins. Without it, `suffixes` decide;
    - `companions(file)`: the other InputFiles that are read together with this one;
    - `prepare(files)`: sees all the InputFiles that it is about to read, if one can change the meaning of another;
    - `read(file)`: the Documents of an InputFile, one at a time;
    - `tables(file, is_header)`: if it holds tables, each one's InputFile and a function that gives its numbered rows;
    - `write(documents, file)`: to an OutputFile. A note on lost spans starts with "spans left out";
    - `replaces(file)`: whether an InputFile is of the kind that it writes, so that an output may take its place.
    """

    # A folder's files with these suffixes are read, and an output with one gets this format. An attribute `writes`
    # can list other suffixes for output, and `usual_suffix` can name the one that suits any number of documents.
    suffixes: Sequence[str]


def inert(cell: str) -> str:
    """A cell's text, with a quote before it if a spreadsheet would run it as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(tuple("=+-@＝＋－＠")) or cell.startswith(("\t", "\r")) else cell


def plain_name(name: str) -> PurePath:
    """A file's name without ".gz"."""
    return PurePath(name[:-3] if name.lower().endswith(".gz") else name)


def check_unpacked(path: AnyPath, size: int, unpacked: int, allowed: int = MAX_UNPACKED_BYTES) -> None:
    if unpacked > max(allowed, MAX_UNPACKED_RATIO * size):
        raise AlframeError(
            f"{path} unpacks to over {allowed:,} bytes and {MAX_UNPACKED_RATIO} times its size, "
            "which is the limit. If you trust it, unpack or split it first."
        )


def _check_encoding(name: str) -> None:
    try:
        "".encode(name)
    except (LookupError, UnicodeError):
        raise AlframeError(f"There is no encoding {name!r}. Give one such as utf-8, cp1252 or utf-16.") from None


@frozen(eq=False, slots=False)
class InputFile:
    """A file to read, with the user's options. It can be read more than once."""

    path: AnyPath
    name: str  # an id for its text: its path within the folder that was given, without suffixes
    task: Task = Factory(Task)
    encoding: str = field(default="utf-8", validator=lambda _, __, name: _check_encoding(name))
    text_columns: Sequence[str] = ()
    label_column: str | None = None
    tag_names: Sequence[str] = ()
    notes: Notes = Factory(Notes)
    id_column: str | None = None
    empty: Empty | None = None  # what a text with no spans means; None to go by the file's own evidence
    sheet: str | None = None  # of a workbook, whose lines are rows
    skip_bad: bool = False  # whether to go on without a span that is not within its text
    stored: Path | bytes | None = None  # what to read in place of `path`, which then only names it

    @cached_property
    def suffix(self) -> str:
        """In lower case, and without ".gz"."""
        return plain_name(self.path.name).suffix.lower()

    @cached_property
    def magic(self) -> bytes:
        """The first bytes, for telling formats apart."""
        return next(self.unpacked(), b"")

    @property
    def other_kind(self) -> str | None:
        """If it is plainly neither prose nor a list of names, what it is and what to do: "a picture. Run OCR..."."""
        return other_kind(self.magic, self.suffix, self.is_text)

    @property
    def size(self) -> int:
        """The bytes that it takes, packed if it is."""
        stored = self.path if self.stored is None else self.stored
        if isinstance(stored, zipfile.Path):
            return stored.root.getinfo(stored.at).compress_size
        return stored.stat().st_size if isinstance(stored, Path) else len(stored)

    def portable(self) -> "InputFile":
        """A copy to send to another process, with notes of its own."""
        stored = self.stored or (self.path.absolute() if isinstance(self.path, Path) else self.data())
        return evolve(self, path=Path(str(self.path)), stored=stored, notes=Notes())

    @property
    def _codec(self) -> str:
        """One --encoding serves all of a command's files, some of which may be marked as UTF-8."""
        return "utf-8" if self.magic.startswith(codecs.BOM_UTF8) else self.encoding

    @cached_property
    def head(self) -> str:
        """The start of the text, for telling formats apart; empty if the file is not text."""
        try:
            return codecs.getincrementaldecoder(self._codec)().decode(self.magic).removeprefix("\ufeff")
        except UnicodeError:
            return ""

    @property
    def is_text(self) -> bool:
        """Whether it starts as text in its encoding does."""
        return "\0" not in self.head and (bool(self.head) or len(self.magic) < 4)

    @cached_property
    def head_lines(self) -> list[str]:
        """The whole lines of `head`."""
        lines = _split_lines(self.head)
        return lines[:-1] if len(lines) > 1 and len(self.head) > BLOCK // 8 else lines

    def error(self, line: int | None, message: str) -> AlframeError:
        """An error at this line, or at this row of a sheet."""
        place, unit = ("", "line") if self.sheet is None else (f", sheet {self.sheet!r}", "row")
        place += f", {unit} {line}" if line else ""
        printable = "".join(letter if letter.isprintable() else " " for letter in message)  # it may quote the file
        return AlframeError(f"{self.path}{place}: {printable}")

    def over_limit(self, line: int | None, what: str, limit: int, unit: str) -> AlframeError:
        """The error for a part of the file, such as "the sentence", that is too large."""
        return self.error(line, f"{what} is over the limit of {limit:,} {unit}. Split it.")

    def beside(self, suffix: str) -> "InputFile | None":
        """The file of the same name with another suffix, if there is one."""
        stem = plain_name(self.path.name).stem
        folder: Any = self.path.parent
        for name in (stem + suffix, stem + suffix.upper(), f"{stem}{suffix}.gz"):
            if (folder / name).is_file():
                return evolve(self, path=folder / name)
        return None

    def in_folder(self, *names: str) -> "list[InputFile]":
        """Those of these files that lie beside this one. They are a tool's own, and so are in UTF-8."""
        folder: Any = self.path.parent
        return [evolve(self, path=folder / name, encoding="utf-8") for name in names if (folder / name).is_file()]

    def check_unpacked(self, size: int, allowed: int = MAX_UNPACKED_BYTES) -> None:
        """Refuses the file if what is packed in it comes to more than the limit."""
        check_unpacked(self.path, self.size, size, allowed)

    @contextmanager
    def _opened(self) -> Iterator[tuple[Any, Callable[[], None]]]:
        """The bytes, unpacked, and a function that refuses them once those that were read are over the limit."""
        stored, size = self.path if self.stored is None else self.stored, self.size
        try:
            with io.BytesIO(stored) if isinstance(stored, bytes) else stored.open("rb") as packed:
                stream: Any = gzip.GzipFile(fileobj=packed) if packed.read(2) == b"\x1f\x8b" else packed
                packed.seek(0)
                yield stream, lambda: check_unpacked(self.path, min(size, packed.tell()), stream.tell())
        except DAMAGE as error:
            raise AlframeError(f"{self.path} cannot be unpacked ({error}). Copy or download it again.") from None
        except OSError as error:
            raise AlframeError(f"{self.path}: {error.strerror or error}. Check the file.") from None

    def unpacked(self) -> Iterator[bytes]:
        """The bytes in blocks."""
        with self._opened() as (stream, check):
            while block := stream.read(BLOCK):
                check()
                yield block

    def check_packing(self) -> None:
        """Meets the limit on unpacking in the time that it takes to unpack, rather than to parse."""
        deque(islice(self.unpacked(), MAX_UNPACKED_BYTES // BLOCK + 1), 0)

    def data(self, limit: int = MAX_BINARY_BYTES) -> bytes:
        """All of the bytes."""
        held = io.BytesIO()
        for block in self.unpacked():
            if held.tell() + held.write(block) > limit:
                raise self.over_limit(None, "it", limit, "bytes")
        return held.getvalue()

    def binary(self) -> IO[bytes]:
        """All of the bytes, as a stream that can seek."""
        return io.BytesIO(self.data())

    def chunks(self, whole_lines: bool = False) -> Generator[str, None, None]:
        """The text in pieces, untouched but for a byte-order mark."""
        line, mark = 1, "\ufeff"
        with self._opened() as (stream, check), io.TextIOWrapper(stream, self._codec, newline="") as text:
            try:
                while chunk := text.read(BLOCK):
                    line += chunk.count("\n")
                    rest = text.readline(MAX_LINE_CHARACTERS + 1) if whole_lines else ""
                    if len(rest) + len(chunk.rpartition("\n")[2]) > MAX_LINE_CHARACTERS:
                        raise self.over_limit(line, "the line", MAX_LINE_CHARACTERS, "characters")
                    check()
                    yield chunk.removeprefix(mark) + rest
                    line, mark = line + bool(rest), ""
            except UnicodeError:
                stream.seek(0)
                before = stream.read(MAX_UNPACKED_BYTES).decode(self._codec, "replace").partition("\ufffd")
                raise self.not_text(before[0].count("\n") + 1 if before[1] else None) from None

    def not_text(self, line: int | None) -> AlframeError:
        remedy = "Save it as UTF-8, or name its encoding (with --encoding utf-16, cp1252 or cp1251, for example)."
        return self.error(line, f"this is not text in {self._codec.upper()}. {remedy}")

    def text(self) -> str:
        """All of the text."""
        chunks, size = [], 0
        for chunk in self.chunks():
            chunks.append(chunk)
            size += len(chunk)
            if size > MAX_DOCUMENT_CHARACTERS:
                raise self.over_limit(None, "it", MAX_DOCUMENT_CHARACTERS, "characters")
        return "".join(chunks)

    def blocks(self) -> Iterator[str]:
        """The untouched text, in pieces that end where a line does."""
        return self.chunks(whole_lines=True)

    def lines(self) -> Iterator[str]:
        """Each line without its end, which may be LF, CRLF or CR."""
        return chain.from_iterable(map(_split_lines, self.blocks()))


def _split_lines(text: str) -> list[str]:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.removesuffix("\n").split("\n")


@frozen(eq=False)
class OutputFile:
    """A file to write. It appears, in gzip if its name ends in ".gz", only when the block that opened it ends well."""

    path: Path
    task: Task = Factory(Task)
    notes: Notes = Factory(Notes)

    @property
    def is_stdout(self) -> bool:
        return str(self.path) == STDOUT

    def empty(self) -> AlframeError:
        """The error for an output that would keep nothing."""
        why = "".join(f" {what[0].upper()}{what[1:]}: {count:,}." for what, count in self.notes.counts.items())
        remedy = "Label more, fill in a model's guesses (--fill), or write .jsonl, which keeps everything."
        return AlframeError(f"{self.path} would be empty, so it was not written.{why} {remedy}")

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        if self.is_stdout:
            yield sys.stdout.buffer
            return
        if self.path.is_dir():
            raise AlframeError(f"{self.path} is a folder. Give the name of a file.")
        with replacing(self.path) as draft, draft.open("wb") as stream:
            out: Any = gzip.GzipFile("", "wb", 6, stream, mtime=0) if self.path.suffix.lower() == ".gz" else stream
            with out:
                yield out
                if not out.tell():
                    raise self.empty()

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        """UTF-8, with line ends left as they are written."""
        with self.binary() as stream:
            wrapper = io.TextIOWrapper(stream, "utf-8", "backslashreplace", newline="")
            try:
                yield wrapper
            finally:
                wrapper.detach()

    @contextmanager
    def folder(self) -> Iterator[Callable[[str, bytes], object]]:
        """A function that saves a named file: in a zip if the output's name ends in ".zip", or else in a new folder."""
        suffix = self.path.suffix.lower()
        if suffix == ".zip":
            with self.binary() as stream, zipfile.ZipFile(stream, "w") as archive:
                yield lambda name, data: archive.writestr(_member(name), data, zipfile.ZIP_DEFLATED)
            return
        if suffix == ".gz" or self.is_stdout or self.path.is_file() or any(self.path.glob("*")):
            raise AlframeError(f"{self.path}: these files go in a folder. Name a new or empty one, or a .zip.")
        with replacing(self.path) as folder:
            folder.mkdir()
            yield lambda name, data: (folder / name).write_bytes(data)


def _member(name: str) -> zipfile.ZipInfo:
    member = zipfile.ZipInfo(name)  # with no date, so that the same labels give the same bytes
    member.external_attr = 0o644 << 16
    return member
