"""The projects of one folder. Each is opened when somebody comes to it, and closed when they have long gone."""

import hashlib
import hmac
import os
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import platformdirs
from attrs import define
from flask import Flask

from alframe.errors import AlframeError
from alframe.framework.registry import Registry
from alframe.limits import MAX_NAME_CHARS
from alframe.project import Project
from alframe.project.guessing import REPLIES
from alframe.project.labelling import Labelling
from alframe.project.log.store import Store
from alframe.project.state import DATABASE
from alframe.web.app import screen_app
from alframe.web.routing import Json
from alframe.web.screen import Screen
from alframe.web.uploads import Uploads

IDLE_SECONDS = 180  # a page asks for news at least once a minute, even behind other windows
UNFIT = '\\/:*?"<>|'  # in a folder's name, on one system or another


def usual_folder() -> Path:
    """The one that was last chosen on the home page, or else `alframe` among the person's documents."""
    with suppress(OSError):
        return Path(_choice().read_text("utf-8"))
    return platformdirs.user_documents_path() / "alframe"


def _choice() -> Path:
    return platformdirs.user_config_path("alframe", appauthor=False) / "projects-folder.txt"


@define
class _Open:
    screen: Screen
    app: Flask
    requests: int = 0
    used: float = 0

    def close(self) -> None:
        self.screen.close()
        self.screen.project.close()


class Home:
    def __init__(self, folder: Path, registry: Registry) -> None:
        self.registry, self.uploads = registry, Uploads(folder, registry)
        self._open: dict[str, _Open] = {}
        self._lock = threading.RLock()

    @property
    def folder(self) -> Path:
        return self.uploads.folder

    def move_to(self, folder: Path) -> None:
        """Show another folder's projects, now and in future. No project is moved."""
        if not folder.is_absolute() or Project.is_project(folder):
            raise AlframeError(f"Give the whole path of a folder to keep projects in, such as {self.folder}.")
        try:
            for each in (folder, _choice().parent):
                each.mkdir(parents=True, exist_ok=True)
            _choice().write_text(str(folder), "utf-8")
        except (OSError, ValueError) as error:
            raise AlframeError(
                f"{folder} cannot be used: {getattr(error, 'strerror', error)}. Choose another."
            ) from None
        self.close()
        self.uploads.move_to(folder)

    def names(self) -> list[str]:
        with suppress(OSError):
            return [path.name for path in self.folder.iterdir() if path.name[0] != "." and _is_project(path)]
        return []

    def projects(self) -> list[Json]:
        """The last one changed first."""
        self._close_idle()
        return sorted(map(self._summary, self.names()), key=lambda project: -project["changed"])

    def existing(self, name: str) -> Path:
        if name not in self.names():
            raise AlframeError("There is no such project here. It may have been renamed, moved or deleted.")
        return self.folder / name

    def vacant(self, name: str) -> Path:
        """The folder for a new project."""
        name = name.strip()
        if (
            not (0 < len(name) <= MAX_NAME_CHARS and name.isprintable())
            or {*name} & {*UNFIT}
            or "." in name[0] + name[-1]
        ):
            raise AlframeError(f"The project's name is also its folder's. Give one without {UNFIT} or a dot at an end.")
        if os.path.lexists(self.folder / name):
            raise AlframeError(f"There is a project or a file called “{name}” already. Give another name.")
        return self.folder / name

    def free_name(self, name: str) -> str:
        """This name, or one like it that a new project can have."""
        fit = "".join(each if each.isprintable() and each not in UNFIT else " " for each in name)[:60].strip(". ")
        names = (f"{fit or 'Project'}{f' {number}' * (number > 1)}" for number in range(1, 2**31))
        return next(name for name in names if not os.path.lexists(self.folder / name))

    def token_of(self, name: str, token: str) -> str | None:
        """Opens this project alone. It lasts as long as the home page's own `token` and the project's name do."""
        with suppress(AlframeError), self._lock:
            if name in self._open:
                identity = self._open[name].screen.project.settings["id"]
            else:
                with closing(Store(self.existing(name) / DATABASE)) as store:
                    identity = store.settings().get("id")
            return hmac.new(token.encode(), f"{identity}/{name}".encode(), hashlib.sha256).hexdigest()[:32]
        return None

    @contextmanager
    def screen(self, name: str) -> Iterator[Flask]:
        with self._lock:
            if name not in self._open:
                screen = Screen(Labelling(Project.open(self.existing(name), self.registry)))
                self._open[name] = _Open(screen, screen_app(screen))
            (opened := self._open[name]).requests += 1
        try:
            yield opened.app
        finally:
            with self._lock:
                opened.requests, opened.used = opened.requests - 1, time.monotonic()
            self._close_idle()

    def delete(self, name: str) -> None:
        """Only what alframe made there. The folder stays if it holds anything else."""
        with self._lock:
            folder = self.existing(name)
            if opened := self._open.pop(name, None):
                opened.close()
            shutil.rmtree(folder / "cache", ignore_errors=True)
            for path in (*folder.glob(f"{REPLIES}*"), *folder.glob(f"{DATABASE}*")):
                if path.name.partition("-")[0] in (REPLIES, DATABASE):
                    path.unlink()
            with suppress(OSError):
                folder.rmdir()

    def close(self) -> None:
        with self._lock:
            self.uploads.close()
            while self._open:
                self._open.popitem()[1].close()

    def _close_idle(self) -> None:
        """Each has a model's process, which can take a gigabyte."""
        with self._lock:
            for name, opened in list(self._open.items()):
                if not (opened.requests or time.monotonic() - opened.used < IDLE_SECONDS or opened.screen.is_busy):
                    self._open.pop(name).close()

    def _summary(self, name: str) -> Json:
        files = [path for suffix in ("", "-wal") if (path := self.folder / name / f"{DATABASE}{suffix}").exists()]
        summary = {"name": name, "changed": 0, "labels": [], "documents": None}
        with suppress(OSError, AlframeError, ValueError), closing(Store(files[0])) as store:  # opening it will say why
            summary["changed"] = max(stat.st_mtime for stat in map(Path.stat, files) if stat.st_size)
            active = (label for label in store.labels() if not (label.deleted or label.merged_into))
            summary["labels"] = [{"id": label.id, "name": label.name} for label in active]
            summary["documents"] = store.count_documents() - len(store.removed())
        return summary


def _is_project(path: Path) -> bool:
    with suppress(OSError):  # as in a folder that is somebody else's
        return Project.is_project(path)
    return False
