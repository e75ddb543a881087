"""From the paths that a user gave to files, each with its format and a name that no other has."""

import io
import os
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import takewhile
from pathlib import Path
from typing import IO, Any

from attrs import define, evolve

from alframe.errors import AlframeError, blame, choices
from alframe.files.public import PUBLIC_CORPORA, public_corpus
from alframe.files.streams import DAMAGE, AnyPath, InputFile, check_unpacked, plain_name
from alframe.framework.registry import Registry
from alframe.limits import MAX_NESTING

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
HIDDEN = (".", "__MACOSX", "~$")  # Office marks an open file with "~$"


def listed(paths: Paths) -> list[Path]:
    try:
        return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]
    except TypeError:
        raise AlframeError(f"{paths!r:.60} is not a path or a list of paths. Name a file or a folder.") from None


def formats_that(method: str, registry: Registry, name: str | None = None) -> dict[str, Any]:
    """The formats that have this method, or only the named one."""
    formats = {}
    for entry in registry.entries("format"):
        with blame("format", entry.name):
            formats[entry.name] = entry.factory()  # with no options to check, which would take as long as a small file
    able = {key: format for key, format in formats.items() if hasattr(format, method)}
    if name is None:
        return able
    if name not in able:
        registry.entry("format", name)
        raise AlframeError(f"alframe cannot {method} the format {name!r}. {choices(name, able)}")
    return {name: registry.create("format", name)}


def located(path: Path) -> Path:
    """The file or folder that a path, or a public corpus's name, stands for."""
    name, colon, split = str(path).partition(":")
    exists = os.access(path, os.F_OK)  # `Path.exists` raises for a name that is too long, such as a text
    if colon and name in PUBLIC_CORPORA and not exists:
        return public_corpus(name, split)
    if not exists:
        remedy = f"Write {name}:train, :dev or :test." if name in PUBLIC_CORPORA else "Check the path."
        raise AlframeError(f"{path}: there is no such file or folder. {remedy}")
    if not (path.is_file() or path.is_dir()):
        raise AlframeError(f"{path} is a device or a pipe. Save its text as a file first.")
    return path


def files_at(path: Path, settings: InputFile, archives: ExitStack) -> list[InputFile]:
    """The file itself, or all that lies in a folder or a zip, which stays open as long as `archives`."""
    if path.is_dir():
        return list(_Walk(settings).within(path, ""))
    if path.suffix.lower() != ".zip":
        return [evolve(settings, path=path, name=plain_name(path.name).stem)]
    walk = _Walk(settings, path.stat().st_size)
    return list(walk.within(walk.opened(path, archives.enter_context(path.open("rb"))), ""))


@define
class _Walk:
    """Goes through folders and zips. All of its zips share one limit on unpacking."""

    settings: InputFile
    stored: int = 0
    unpacked: int = 0

    def within(self, folder: AnyPath, prefix: str, may_unpack: bool = True) -> Iterator[InputFile]:
        if prefix.count("/") > MAX_NESTING:
            raise AlframeError(f"{folder} is over the limit of {MAX_NESTING} folders deep. Move its files up.")
        children: list[AnyPath] = [path for path in folder.iterdir() if path.name and not path.name.startswith(HIDDEN)]
        # A zip beside other files is most often a copy of them. Some tools export folders of nothing but zips.
        has_only_zips = may_unpack and all(path.name.lower().endswith(".zip") and path.is_file() for path in children)
        for path in sorted(children, key=lambda path: as_people_sort(path.name)):
            file = evolve(self.settings, path=path, name=prefix + plain_name(path.name).stem)
            if has_only_zips:
                self.stored += path.stat().st_size if isinstance(path, Path) else 0
                yield from self.within(self.opened(path, io.BytesIO(file.data())), f"{file.name}/", may_unpack=False)
            elif path.is_dir() and not (isinstance(path, Path) and path.is_symlink()):
                yield from self.within(path, f"{prefix}{path.name}/", may_unpack)
            else:
                yield file

    def opened(self, path: AnyPath, stream: IO[bytes]) -> zipfile.Path:
        try:
            archive = zipfile.ZipFile(stream)
        except (*DAMAGE, ValueError, OSError) as error:
            raise AlframeError(f"{path} cannot be unpacked ({error}). Copy or download it again.") from None
        archive.filename = str(path)
        self.unpacked += sum(member.file_size for member in archive.infolist())
        check_unpacked(path, self.stored, self.unpacked)
        if any("//" in f"/{name}" for name in archive.namelist()):  # zipfile.Path can loop on these for ever
            raise AlframeError(f"{path} holds a file with an absolute or malformed name. Unpack it first.")
        return zipfile.Path(archive)


def as_people_sort(name: str) -> tuple[str, str]:
    """So that 2.txt comes before 10.txt."""
    return re.sub(r"[0-9]+", lambda number: number[0].zfill(20), name), name


def recognised(file: InputFile, formats: dict[str, Any]) -> str:
    claims = {}
    for name, format in formats.items():
        with blame("format", name):
            claims[name] = format.claims(file) if hasattr(format, "claims") else 3 * (file.suffix in format.suffixes)
    most = max(claims.values(), default=0)
    best = [name for name, claim in claims.items() if claim == most > 0]
    if not file.magic and not best:
        raise file.error(None, "it is empty. Give a file with some text.")
    if not best and (kind := file.other_kind):
        raise file.error(None, f"it is {kind}" + " To read it as prose, add --from text." * file.is_text)
    if not file.is_text and (not best or (most < 3 and not file.head)):
        next(file.chunks(), None)  # which names the line, if it can
        raise file.not_text(None)
    if not best:
        remedy = "To read it as prose, add --from text. `alframe plugins` lists the other formats."
        raise file.error(None, f"it looks like markup or data, in a format that is not known. {remedy}")
    if len(best) > 1:
        raise file.error(None, f"it could be {' or '.join(best)}. Name the format with --from. {choices('', best)}")
    return best[0]


def distinct_names(files: list[tuple[Path, InputFile]]) -> list[str]:
    """A name for each file, which comes with the path that led to it. Folders and suffixes are added if need be."""
    names = [file.name for _, file in files]
    if len(set(names)) < len(names):
        holders = [(given.parent if file.path == given else given).absolute().parts for given, file in files]
        shared = len(list(takewhile(lambda level: len(set(level)) == 1, zip(*holders, strict=False))))
        names = ["/".join([*holder[shared:], name]) for holder, name in zip(holders, names, strict=True)]
    counts = Counter(names)
    return [name + file.suffix * (counts[name] > 1) for name, (_, file) in zip(names, files, strict=True)]
