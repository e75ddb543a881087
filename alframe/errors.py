"""The errors that alframe raises on purpose. Each message is one line that gives the cause and the remedy."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class AlframeError(ValueError):
    """Bad input or settings. The command line prints these without a traceback."""


class PluginError(AlframeError):
    """A plugin is missing, clashes with another, or broke its contract."""


class OfflineError(AlframeError):
    """A download failed because there is no network, and for no other reason. Trying again later may work."""


def choices(given: str, valid: Iterable[str]) -> str:
    """The remedy for a failed look-up: the nearest name, then all of them."""
    names = sorted(valid)
    folded = {name.casefold(): name for name in names}
    nearest = difflib.get_close_matches(given.casefold(), folded, n=1)
    hint = f"Did you mean {folded[nearest[0]]!r}? " if nearest else ""
    return f"{hint}Choose from: {', '.join(names)}." if names else "There are none to choose from."


def missing_extra(what: str, extra: str) -> PluginError:
    """The error to raise when `what` needs one of alframe's extras. It says how to install it."""
    return PluginError(f'{what} needs the {extra!r} extra. In alframe\'s folder, run: pip install ".[{extra}]"')


@contextmanager
def blame(kind: str, name: str) -> Iterator[None]:
    """Name the plugin in any error of its own. The traceback stays, as the cause."""
    try:
        yield
    except (AlframeError, MemoryError):
        raise
    except Exception as error:
        raise PluginError(f"The {kind} {name!r} failed with {error!r}. Fix it or choose another.") from error


def require(holds: object, kind: str, name: str, fault: str) -> None:
    if not holds:
        raise PluginError(f"The {kind} {name!r} {fault}. Fix it or choose another.")
