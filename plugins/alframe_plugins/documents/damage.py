"""The libraries that parse documents fail in many ways. People get one plain message."""

from collections.abc import Iterator
from contextlib import contextmanager

from alframe import AlframeError, InputFile


def damaged(file: InputFile, kind: str, cause: object) -> AlframeError:
    return file.error(None, f"it is damaged, or is not {kind} ({str(cause)[:200]}). Open it and save it again.")


def locked(file: InputFile) -> AlframeError:
    return file.error(None, "it is locked with a password. Open it, and save a copy without the password.")


@contextmanager
def parsing(file: InputFile, kind: str) -> Iterator[None]:
    """`kind` is what the file should be, as in "a PDF"."""
    try:
        yield
    except (AlframeError, MemoryError, ImportError):
        raise
    except Exception as error:
        raise damaged(file, kind, str(error) or type(error).__name__) from None
