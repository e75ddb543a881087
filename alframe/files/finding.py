"""From the paths that a user gave to files, each with its format and a name that no other has."""

import os
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

from attrs import evolve

from alframe.errors import AlframeError, blame, choices
from alframe.files.public import PUBLIC_CORPORA, public_corpus
from alframe.files.streams import BLOCK, DAMAGE, AnyPath, InputFile, check_unpacked, is_gzip, plain_name, unpack
from alframe.framework.registry import Registry
from alframe.limits import MAX_NESTING, MAX_UNPACKED_BYTES

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


def listed(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]


def formats_that(method: str, registry: Registry, name: str | None = None) -> dict[str, Any]:
    """The formats that have this method, or only the named one."""
    formats = {entry.name: entry.create({}) for entry in registry.entries("format")}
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
    if colon and name in PUBLIC_CORPORA and not path.exists():
        return public_corpus(name, split)
    if not path.exists():
        hint = (
            f"For the public corpus, write {name}:train, :dev or :test."
            if name in PUBLIC_CORPORA
            else "Check the path."
        )
        raise AlframeError(f"{path}: there is no such file or folder. {hint}")
    if not (path.is_file() or path.is_dir()):
        raise AlframeError(f"{path} is a device or a pipe. Save its text as a file first.")
    return path


def files_at(path: Path, settings: InputFile, archives: ExitStack) -> list[InputFile]:
    """The file itself, or all that lies in a folder or a zip, which stays open as long as `archives`."""
    if path.is_dir():
        return list(_within(path, "", settings))
    if path.suffix.lower() != ".zip":
        return [evolve(settings, path=path, name=plain_name(path.name).stem)]
    try:
        archive = archives.enter_context(zipfile.ZipFile(path))
    except (*DAMAGE, ValueError, OSError) as error:
        raise AlframeError(f"{path} cannot be unpacked ({error}). Copy or download it again.") from None
    check_unpacked(path, path.stat().st_size, sum(member.file_size for member in archive.infolist()))
    if any("//" in f"/{name}" for name in archive.namelist()):  # zipfile.Path can loop on these for ever
        raise AlframeError(f"{path} holds a file with an absolute or malformed name. Unpack it first.")
    return list(_within(zipfile.Path(archive), "", settings))


def _within(folder: AnyPath, prefix: str, settings: InputFile) -> Iterator[InputFile]:
    if prefix.count("/") > MAX_NESTING:
        raise AlframeError(f"{folder} is over the limit of {MAX_NESTING} folders deep. Move its files up.")
    children: list[AnyPath] = list(folder.iterdir())
    for path in sorted(children, key=lambda path: path.name):
        if not path.name or path.name.startswith((".", "__MACOSX", "~$")):  # Office marks an open file with "~$"
            continue
        if path.is_dir() and not (isinstance(path, Path) and path.is_symlink()):
            yield from _within(path, f"{prefix}{path.name}/", settings)
        else:
            yield evolve(settings, path=path, name=prefix + plain_name(path.name).stem)


def check_packing(file: InputFile) -> None:
    """Meets the limit on unpacking in the time that it takes to unpack, rather than to parse."""
    for _ in islice(unpack(file.path), MAX_UNPACKED_BYTES // BLOCK + 1):
        if not is_gzip(file.path):
            break


def recognised(file: InputFile, formats: dict[str, Any]) -> str:
    claims = {}
    for name, format in formats.items():
        with blame("format", name):
            claims[name] = format.claims(file) if hasattr(format, "claims") else 3 * (file.suffix in format.suffixes)
    most = max(claims.values(), default=0)
    best = [name for name, claim in claims.items() if claim == most > 0]
    if not file.is_text and (not best or (most < 3 and not file.head)):
        next(file.chunks(), None)  # which names the line, if it can
        raise file.not_text(None)
    if len(best) != 1:
        unknown = "its format is not known, and it looks like markup or data, not prose"
        cause = f"it could be {' or '.join(best)}" if best else unknown
        raise file.error(None, f"{cause}. Name the format with --from. {choices('', best or formats)}")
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
