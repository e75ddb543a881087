"""Which texts are in the pool, which is held in memory, and which wait in the reserve, on the disk alone."""

import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from alframe.arrays import Floats, Ints, mix
from alframe.project.log.store import Store

POOL_WORDS = 500_000
SALT = 2  # so that the draw is not the audit's, nor the team's
_PRESENT = "places JOIN documents USING (number) WHERE NOT removed"
_AMONG = "number IN (SELECT value FROM json_each(?))"


class Size(NamedTuple):
    documents: int
    sentences: int
    words: int


class Places:
    """A text that is in the pool stays there, and later ones come after it. So sentences keep their numbers.

    A random part of each batch is drawn, and each of those has the weight of the texts that it stands for. One that
    is brought in for any other reason stands for none.
    """

    def __init__(self, store: Store) -> None:
        self._store = store

    def count(self) -> int:
        """Of the pool's texts, with those that were removed."""
        return int(self._store.run("SELECT ifnull(max(place) + 1, 0) FROM places")[0][0])

    def pool(self) -> tuple[Ints, Floats]:
        """The numbers of its texts in their order, and their weights."""
        rows = self._store.run("SELECT number, weight FROM places WHERE place >= 0 ORDER BY place")
        return np.array([row[0] for row in rows], np.int64), np.array([row[1] for row in rows], np.float64)

    def size(self, numbers: Iterable[int] | None = None) -> Size:
        """Of these texts, or of all that have not been removed."""
        sums = "SELECT count(*), total(sentences), total(words) FROM"
        query = (f"{sums} {_PRESENT}",) if numbers is None else (f"{sums} places WHERE {_AMONG}", _listed(numbers))
        return Size(*map(int, self._store.run(*query)[0]))

    def words(self, number: int) -> int:
        return int(self._store.run("SELECT words FROM places WHERE number = ?", number)[0][0])

    def reserve(self, column: str) -> Iterator[tuple[int, bytes]]:
        """The number of each of its texts, with that column of the table `texts`."""
        joined = "places JOIN documents USING (number) JOIN texts USING (digest)"
        return self._store.each(f"SELECT number, {column} FROM {joined} WHERE place IS NULL AND NOT removed")

    def admit(self, first: int, labelled: Iterable[int]) -> None:
        """Take in the documents from this number on, as one batch. Those that are `labelled` stand for themselves."""
        run = self._store.run
        run("INSERT INTO places SELECT number, ?1, 0, 0, NULL, 0 FROM documents WHERE number >= ?1", first)
        self.measure(range(first, self._store.count_documents()))
        new = [number for number in labelled if number >= first]
        run(f"UPDATE places SET batch = NULL, weight = 1 WHERE {_AMONG}", _listed(new))
        self.draw()

    def measure(self, numbers: Iterable[int]) -> None:
        """After these texts were stored, split again or erased."""
        sizes = "SELECT length(texts.sentences) / 4 - 1, length(tokens) / 8 FROM documents JOIN texts USING (digest)"
        update = f"UPDATE places SET (sentences, words) = ({sizes} WHERE number = places.number) WHERE {_AMONG}"
        self._store.run(update, _listed(numbers))

    def draw(self) -> None:
        """Give each batch at least its share of POOL_WORDS, and at least one text. A small project is all drawn."""
        store = self._store
        if batches := store.run("SELECT DISTINCT batch FROM places WHERE weight != 1"):
            share, seed = POOL_WORDS / max(self.size().words, 1), store.settings()["seed"]
        for (batch,) in batches:
            rows = store.each(f"SELECT number, words, weight > 0 FROM {_PRESENT} AND batch = ?", batch)
            table = np.fromiter(rows, np.dtype((np.int64, 3)))
            numbers, words, were_drawn = table[np.argsort(mix(seed, SALT, table[:, 0], SALT))].T
            drawn = (were_drawn > 0) | (np.cumsum(words) - words <= share * words.sum())
            weight = max(int(words.sum()), 1) / max(int(words[drawn].sum()), 1)
            store.run(f"UPDATE places SET weight = ? WHERE {_AMONG}", weight, _listed(numbers[drawn]))
        self._place("weight > 0")

    def bring_in(self, numbers: Iterable[int]) -> None:
        self._place(f"{_AMONG} AND NOT (SELECT removed FROM documents WHERE number = places.number)", _listed(numbers))

    def _place(self, condition: str, *values: object) -> None:
        with self._store.transaction():
            query = f"SELECT number FROM places WHERE +place IS NULL AND {condition} ORDER BY number"
            rows = enumerate((number for (number,) in self._store.run(query, *values)), self.count())
            self._store.run_each("UPDATE places SET place = ? WHERE number = ?", rows)


def _listed(numbers: Iterable[int]) -> str:
    return json.dumps(list(map(int, numbers)))
