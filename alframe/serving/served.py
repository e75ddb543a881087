"""The service of a project: it takes in what people say in other tools, and its model follows."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from alframe.errors import AlframeError
from alframe.project import Outside, Project
from alframe.project.training.report import Report
from alframe.project.training.trainer import Trainer
from alframe.serving.service import Model, Service
from alframe.serving.training import models
from alframe.text.documents import Document

FIRST_MODEL_SECONDS = 25  # a request waits so long for the first model. INCEpTION gives up after 30.
LOOK_EVERY = 2.0  # seconds between looks for work that no request brings


class ServedProject(Service):
    """Nothing here waits for training, except `newest` when asked to. `model` is replaced whole."""

    def __init__(self, project: Project, thorough: bool = False) -> None:
        super().__init__(None, project.registry)
        self._thorough = thorough
        self.on_new_model: Callable[[], None] = lambda: None
        self._project, self._using, self._closed = project, threading.RLock(), threading.Event()
        self._trainer = Trainer(project, models, self._hear)
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()

    @property
    def is_learning(self) -> bool:
        return self._trainer.is_behind

    @property
    def problem(self) -> str | None:
        return " ".join(filter(None, [self._trainer.report.problem, super().problem])) or None

    def newest(self, patience: float = 0) -> Model | None:
        if not self.model:
            self._look()
        self._trainer.wait(patience if self.model else FIRST_MODEL_SECONDS)
        return self.model

    def train(self) -> None:
        """Try again, if training has failed."""
        with self._using:
            self._trainer.follow(retry=True)

    def close(self) -> None:
        self._closed.set()
        self._watcher.join()
        self._trainer.close()

    @contextmanager
    def project(self) -> Iterator[Project]:
        """For one thread at a time. The model learns what is changed within, or was by other programs."""
        with self._using:
            self._project.refresh()
            try:
                yield self._project
            finally:
                self._trainer.follow()

    def take(
        self,
        answers: Mapping[str, Outside],
        texts: Sequence[Document] = (),
        labels: Sequence[str] = (),
        prefix: str = "",
        is_gone: Callable[[str], bool] = lambda name: False,
    ) -> None:
        """Bring the project in line with another tool.

        Each answer goes by a name that starts with `prefix`, and is stored once however often it is given. It replaces
        what stood under that name. Of the other answers under `prefix`, those that are gone are withdrawn.
        """
        with self.project() as project:
            gone = {name: None for name in project.mirrored(prefix) if name not in answers and is_gone(name)}
            project.mirror({**gone, **answers}, texts, labels)

    def _watch(self) -> None:
        while not self._closed.wait(LOOK_EVERY):
            self._look()

    def _look(self) -> None:
        """Notice what other programs, such as the screen, have changed."""
        try:
            with self.project():
                self.report("The project", None)
        except AlframeError as error:
            self.report("The project", str(error))

    def _hear(self, report: Report) -> None:
        if report.served:
            content, order = report.served
            self.model = content and Model.read(content, self.registry, order, self._thorough)
            self.on_new_model()
