"""The service of a project: it takes in what people say in other tools, and its model follows."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from alframe.errors import AlframeError
from alframe.project import Outside, Project
from alframe.project.training.worker import Worker
from alframe.serving.service import Model, Service
from alframe.serving.training import LOOK_EVERY, Trained, train
from alframe.text.documents import Document

FIRST_MODEL_SECONDS = 25  # a request waits so long for the first model. INCEpTION gives up after 30.


class Learner(Service):
    """Nothing here waits for training, except `newest` when asked to. `model` is replaced whole."""

    def __init__(self, project: Project) -> None:
        super().__init__(None, project.registry)
        self.on_new_model: Callable[[], None] = lambda: None
        self._project, self._using = project, threading.RLock()
        self._news = threading.Condition()
        self._told, self._learned = 0, -1  # how many calls of `train` the worker has been sent, and has finished
        self._worker: Worker | None = None
        self._version, self._closed = project.version, threading.Event()
        self.train()
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()

    @property
    def is_learning(self) -> bool:
        return self._learned < self._told and self._worker is not None

    def newest(self, patience: float = 0) -> Model | None:
        if not self.model:
            self._look()
        with self._news:
            told = self._told
            self._news.wait_for(
                lambda: self._learned >= told or not self._worker, patience if self.model else FIRST_MODEL_SECONDS
            )
        return self.model

    def train(self) -> None:
        """Have the model learn what is new. A trainer that failed is tried again."""
        with self._news:
            if not self._worker:
                self._worker = Worker(train, self._project.folder.resolve(), self.registry)
                threading.Thread(target=self._listen, args=(self._worker,), daemon=True).start()
            self._told += 1
            self._worker.send(self._told)

    def close(self) -> None:
        self._closed.set()
        self._watcher.join()
        with self._news:
            worker, self._worker = self._worker, None
        if worker:
            worker.close()

    @contextmanager
    def project(self) -> Iterator[Project]:
        """For one thread at a time. The model learns what is changed within, or was by other programs."""
        with self._using:
            self._project.refresh()
            try:
                yield self._project
            finally:
                if self._project.version != self._version:
                    self._version = self._project.version
                    self.train()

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
        """Notice what other programs, such as the screen, have changed. It starts a trainer that has died, too."""
        try:
            with self.project():
                self.report("The project", None)
        except AlframeError as error:
            self.report("The project", str(error))

    def _listen(self, worker: Worker) -> None:
        try:
            for news in worker.results():
                if isinstance(news, Trained):
                    self.model = Model.read(news.model, self.registry, news.order) if news.model else None
                    self.report("Training", news.problem)
                    self.on_new_model()
                else:
                    with self._news:
                        self._learned = news
                        self._news.notify_all()
        except AlframeError as error:
            with self._news:
                if worker is self._worker:
                    self.report("Training", str(error))
                    self._worker = None
                    self._news.notify_all()
            worker.close()
