"""Where alframe keeps things, and how it writes them."""

import errno
import os
import platform
import shutil
import uuid
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from alframe.errors import AlframeError

MACHINE = f"{zlib.crc32(platform.node().encode()):08x}"


def cache_folder(name: str) -> Path:
    """A folder for things that can be made again: under ALFRAME_CACHE if that is set, else the user's cache."""
    folder = Path(os.environ.get("ALFRAME_CACHE") or platformdirs.user_cache_dir("alframe", appauthor=False)) / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def named_files(values: Iterable[object]) -> list[Path]:
    """The files that these options name, such as word lists and models."""
    items = [item for value in values for item in (value if isinstance(value, list) else [value])]
    # Unlike Path.is_file, this takes a string that is too long to be a name.
    return [Path(item) for item in items if isinstance(item, str) and os.path.isfile(item)]  # noqa: PTH113


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A draft to write, as a file or a folder, which takes the place of `path` only if the block ends well."""
    if Path(path).exists() and not (Path(path).is_file() or Path(path).is_dir()):
        raise AlframeError(f"{path} is a device or a pipe. Give the name of a file.")
    target = Path(os.path.realpath(path))  # a link stays a link
    draft = new_draft(target.parent)
    try:
        yield draft
        if draft.is_file():
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
        if target.exists():
            if draft.is_dir():
                target.rmdir()  # fails unless it is empty
            elif target.is_file():
                shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        if error.filename == str(draft) or (error.errno == errno.ENOSPC and not error.filename):
            error.filename = os.fspath(path)
        raise
    finally:
        _remove(draft)


def new_draft(folder: Path) -> Path:
    """A hidden name in this folder. What has it is cleared by a later draft, if this process is killed."""
    clear_drafts(folder)
    return folder / f".{MACHINE}-{os.getpid()}-{uuid.uuid4().hex}.part"


def clear_drafts(folder: Path) -> None:
    """Removes what killed processes left, such as a draft and its journal. Other machines may share the folder."""
    for path in folder.glob(f".{MACHINE}-*-*.part*"):
        import psutil

        with suppress(OSError, ValueError, OverflowError):
            if not psutil.pid_exists(int(path.name.split("-")[1])):
                _remove(path)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    elif path.exists():
        path.unlink()
