"""Counts what was left out or changed on the way, so that nothing is lost in silence."""

import logging
from collections import Counter
from typing import SupportsInt

logger = logging.getLogger("alframe")  # with no logging set up, Python prints its warnings to stderr


class Notes:
    """A tally of what a reader or writer left out or changed."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()

    def add(self, what: str, count: SupportsInt = 1) -> None:
        """`what` names things in the plural, as in "relations left out"."""
        if count:
            self.counts[what] += int(count)

    def report(self, place: object = None) -> None:
        """Log each count as a warning about `place`, and start again."""
        for what, count in self.counts.items():
            logger.warning("%s%s: %s", f"{place}: " if place else "", what, f"{count:,}")
        self.counts.clear()
