"""What every route is built on: texts in and spans out, all in characters."""

import hashlib
import io
import threading
from collections.abc import Iterable, Mapping
from pathlib import Path

from attrs import Factory, field, frozen

from alframe.disk import cache_folder
from alframe.framework.registry import Registry
from alframe.models.familiarity import Watch
from alframe.models.loading import load
from alframe.models.tagger import Tagger
from alframe.text.documents import Document, batches
from alframe.text.notes import logger
from alframe.web.uploads import Uploads

VERSION_PREFIX = "alframe-"
TURN_CHARACTERS = 100_000
LATEST_PASSAGES = 60  # about 20,000 words


def fingerprint(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=12).digest()


def _version(content: bytes) -> str:
    """The same after a restart, so that Label Studio's predictions stay good."""
    return VERSION_PREFIX + hashlib.sha256(content).hexdigest()[:10]


@frozen(eq=False)
class Model:
    """A tagger, and the order in which it would have texts labelled."""

    tagger: Tagger
    version: str
    places: Mapping[bytes, int] = Factory(dict)  # by a text's fingerprint, from 0. Other texts come after these.
    _watch: Watch = field(init=False)

    @_watch.default
    def _new_watch(self) -> Watch:
        return Watch.from_card(self.tagger.card, LATEST_PASSAGES)

    @classmethod
    def open(cls, path: Path, registry: Registry, thorough: bool = False) -> "Model":
        return cls._of(load(path, registry), path.read_bytes(), (), thorough)

    @classmethod
    def read(cls, content: bytes, registry: Registry, order: Iterable[bytes] = (), thorough: bool = False) -> "Model":
        return cls._of(load(io.BytesIO(content), registry), content, order, thorough)

    @classmethod
    def _of(cls, tagger: Tagger, content: bytes, order: Iterable[bytes], thorough: bool) -> "Model":
        if thorough and tagger.student:
            tagger, content = tagger.thorough(), content + b"thorough"
        places = {text: place for place, text in enumerate(order)}
        return cls(tagger, _version(b"".join([content, *places])), places)

    def tag(self, documents: Iterable[Document], min_confidence: float | None = None) -> list[Document]:
        tagged: list[Document] = []
        for batch in batches(documents, TURN_CHARACTERS):
            with _TAGGING:
                tagged += self.tagger.annotate(batch, min_confidence=min_confidence)
                had_notice = self.notice
                self._watch.see(document.text for document in batch)
                if self.notice and not had_notice:
                    logger.warning("%s", self.notice)
        return tagged

    @property
    def notice(self) -> str | None:
        """What to tell the user if the latest texts are unlike its training text."""
        return self._watch.notice

    def score(self, tagged: Document) -> float:
        """From 0 to 1, and the lower the sooner to be labelled: by its place, or else by its least sure span."""
        if (place := self.places.get(fingerprint(tagged.text))) is not None:
            return place / (2 * len(self.places))
        least = min((span.confidence for span in tagged.spans if span.confidence is not None), default=1.0)
        return (1 + least) / 2 if self.places else least


# Plugins need not be safe for threads. A long request gives the others a turn after each batch.
_TAGGING = threading.Lock()


class Service:
    """A model that never changes. `ServedProject` adds one that does."""

    def __init__(self, model: Model | None, registry: Registry) -> None:
        self.model, self.registry = model, registry
        self.uploads = Uploads(cache_folder("uploads"), registry)
        self._problems: dict[str, str | None] = {}

    @property
    def problem(self) -> str | None:
        """What holds the background work back, if anything does."""
        return " ".join(filter(None, list(self._problems.values()))) or None

    def report(self, part: str, problem: str | None) -> None:
        """Tell the person at the terminal when a part of the background work meets a problem, or gets over it."""
        if problem != self._problems.get(part):
            logger.warning("%s: %s", part, problem or "all is well now.")
            self._problems[part] = problem

    @property
    def is_learning(self) -> bool:
        """Whether a newer model is on its way."""
        return False

    def newest(self, patience: float = 0) -> Model | None:
        """The model, after waiting up to so many seconds for one that has learned all that is known."""
        return self.model
