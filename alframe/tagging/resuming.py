"""The batches that a long job has finished, kept beside its output until the job is done."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path

from attrs import evolve

from alframe.errors import AlframeError
from alframe.files.reading import read_documents
from alframe.files.writing import write
from alframe.framework.registry import Registry
from alframe.models.tagger import Tagger
from alframe.text.documents import Document

SUFFIX = ".unfinished"
FILES = ".*-*-*.jsonl"  # hidden, so that they are no input if the output lies in the folder that is tagged


def folder_beside(output: str | os.PathLike[str]) -> Path:
    return Path(output).with_name(Path(output).name + SUFFIX)


class Finished:
    """A batch's file is named by a hash of the model, the options and the texts. So no other job's is ever used."""

    def __init__(self, folder: Path, tagger: Tagger, options: object, registry: Registry) -> None:
        self._folder, self._task, self._registry = folder, tagger.task, registry
        description, parts = evolve(tagger, card={}).described()
        self._job = hashlib.sha256(json.dumps([description, options], default=str).encode())
        for arrays in parts.values():
            for array in arrays.values():
                self._job.update(array.tobytes())
        folder.mkdir(exist_ok=True)
        self.earlier = {path.name[1:].partition("-")[0]: path for path in folder.glob(FILES)}

    def key(self, batch: list[Document]) -> str:
        digest = self._job.copy()
        for document in batch:
            places = [each.tolist() for each in (document.tokens, document.sentences) if each is not None]
            digest.update(ascii((document.text, places, document.columns, document.said())).encode())
        return digest.hexdigest()[:32]

    def put(self, key: str, tagged: list[Document], *counts: int) -> None:
        bare = [evolve(document, meta={}, columns={}) for document in tagged]
        path = self._folder / f".{'-'.join(map(str, [key, *counts]))}.jsonl"
        write(bare, path, "jsonl", self._task, registry=self._registry)

    def get(self, key: str, batch: list[Document]) -> tuple[list[Document], int, int, int] | None:
        """What `put` was given, or None if its file is damaged."""
        path = self.earlier[key]
        try:
            words, words_read, is_hurried = map(int, path.stem.split("-")[1:])
            stored = list(read_documents(path, self._task, "jsonl", expect_guesses=True, registry=self._registry))
        except (AlframeError, ValueError):
            return None
        if [document.text for document in stored] != [document.text for document in batch]:
            return None
        return list(map(_with_fields, stored, batch)), words, words_read, is_hurried

    def clear(self) -> None:
        for path in self._folder.glob(FILES):
            path.unlink()
        with suppress(OSError):  # somebody has put files of their own there
            self._folder.rmdir()


def _with_fields(tagged: Document, given: Document) -> Document:
    has_its_tokens = given.tokens is not None and tagged.tokens is not None and len(given.tokens) == len(tagged.tokens)
    return evolve(tagged, meta=given.meta, columns=given.columns if has_its_tokens else {})
