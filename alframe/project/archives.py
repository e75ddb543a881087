"""A whole project as one file, for a colleague or for safe keeping. It is a zip of the project's database."""

import shutil
import tempfile
import uuid
import zipfile
from contextlib import closing
from pathlib import Path

from alframe.disk import replacing
from alframe.errors import AlframeError
from alframe.files.streams import DAMAGE, check_unpacked
from alframe.framework.registry import Registry
from alframe.project.log.store import Store
from alframe.project.project import Project
from alframe.project.recipes import best_recipe
from alframe.project.state import DATABASE
from alframe.text.notes import logger

SUFFIX = ".alfproject"


def write_archive(folder: Path, path: Path) -> None:
    """Of the project in `folder`, as it is at one moment, even while people label."""
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch, replacing(path) as draft:
        with closing(Store(folder / DATABASE)) as store:
            store.copy_to(copy := Path(scratch, DATABASE))
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.write(copy, DATABASE)


def open_archive(path: Path, folder: Path, registry: Registry) -> None:
    """As a new project in `folder`, all or nothing."""
    with replacing(folder) as draft:
        draft.mkdir()
        try:
            with zipfile.ZipFile(path) as archive:
                check_unpacked(path, path.stat().st_size, archive.getinfo(DATABASE).file_size)
                with archive.open(DATABASE) as packed, (draft / DATABASE).open("wb") as database:
                    shutil.copyfileobj(packed, database)
        except (*DAMAGE, KeyError, IsADirectoryError):
            raise AlframeError(f"{path} is damaged, or is no project's archive. Give a {SUFFIX} file.") from None
        with closing(Store(draft / DATABASE)) as store:
            # A recipe of one's own can name files and models, which a file from elsewhere must not make us read.
            names = {kind: [entry.name for entry in registry.entries(kind)] for kind in ("recipe", "strategy")}
            foreign = [kind for kind in names if store.settings()[kind] not in (None, *names[kind])]
            store.set(id=uuid.uuid4().hex, **{kind: "default" if kind == "recipe" else None for kind in foreign})
            store.run("PRAGMA journal_mode = WAL")
        with Project.open(draft, registry) as project:
            if "recipe" in foreign:
                project.set_recipe(best_recipe(registry, project.pool, project.task_name), optional=True)
        for kind in foreign:
            logger.warning(f"The project had a {kind} of its own, and has the usual one here. No answer is changed.")
