"""Brings a project to the current format, in one transaction: a kill leaves the old one or the new."""

from contextlib import closing, suppress

from alframe.disk import replacing
from alframe.framework.registry import Registry
from alframe.project.log.places import Places
from alframe.project.log.released import format1, format2
from alframe.project.log.store import VERSION, StorageError, Store

COPY = "project-format-{}.db"
CONVERTERS = {1: format1.convert, 2: format2.convert}


def bring_up_to_date(store: Store, registry: Registry) -> None:
    """Where the disk cannot be written, the project is converted in memory, for reading only."""
    if store.version < VERSION:
        try:
            with store.transaction():
                if (version := store.version) < VERSION:  # another process may have been quicker
                    copy = store.path.with_name(COPY.format(version))
                    with closing(Store(store.path)) as reader, replacing(copy) as draft:
                        reader.copy_to(draft)
                    _convert(store, registry)
        except (StorageError, OSError) as error:
            if isinstance(error, StorageError) and not error.is_unwritable:
                raise
            store.move_to_memory()
            with store.transaction():
                _convert(store, registry)
            store.run("PRAGMA query_only = ON")
    for version in CONVERTERS:
        with suppress(OSError):
            store.path.with_name(COPY.format(version)).unlink()


def _convert(store: Store, registry: Registry) -> None:
    CONVERTERS[store.version](store, registry)
    Places(store).admit(0, range(store.count_documents()))  # all stay in the pool, so the audit keeps its sentences
