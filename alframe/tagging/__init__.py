"""Tagging more text than is done in a moment: on many cores, in a given time, and with no work lost to a stop."""

from alframe.tagging.collection import check_effort, tag_all
from alframe.tagging.workers import in_workers

__all__ = ["check_effort", "in_workers", "tag_all"]
