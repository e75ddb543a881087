"""The checks of a features plugin."""

from typing import Any

import numpy as np

from alframe import Corpus, FeatureMatrix, KeyIndex, Stored
from alframe.arrays import Floats
from alframe.testing.samples import alone, sample
from alframe.testing.subject import Subject, close, expect, left_alone, saved

POOL = sample(30).unlabelled()
TEXT = sample(12, seed=1).unlabelled()
TOLERANCE = 0.05  # wide enough for a network in half precision, whose rounding depends on its batch


def _fitted(subject: Subject, pool: Corpus = POOL) -> Any:
    plugin = subject.make()
    with left_alone({"pool.words": pool.words, "pool.sentence_offsets": pool.sentence_offsets}):
        plugin.fit(pool)
    return plugin


def _sketch(plugin: Any, corpus: Corpus, columns: KeyIndex) -> tuple[Floats, Floats]:
    """Each token's dense features, and sums of its flags under weights that depend on the flags alone."""
    rows = FeatureMatrix(list(plugin.transform(corpus)), corpus.sentence_offsets).rows(
        np.arange(len(corpus.words)), columns
    )
    expect(np.isfinite(rows.dense).all(), "it gave NaN or an infinite feature")
    weights = np.random.default_rng(0).normal(size=(len(columns), 4))
    return rows.dense, rows.to_csr()[:, rows.dense_width :] @ weights


def _same(first: tuple[Floats, ...], second: tuple[Floats, ...]) -> bool:
    return all(close(one, other, TOLERANCE) for one, other in zip(first, second, strict=True))


def describes_any_corpus_with_the_same_columns(subject: Subject) -> None:
    tiny = Corpus.from_tokens([["one"]])
    for plugin in (_fitted(subject), _fitted(subject, tiny)):
        texts = (POOL, tiny, Corpus.from_tokens([[], ["wholly", "new", "🚲", "x" * 300]]))
        widths = {_sketch(plugin, text, KeyIndex())[0].shape[1] for text in texts}
        expect(len(widths) == 1, f"its number of dense features varies with the corpus: {sorted(widths)}")


def describes_each_document_by_itself(subject: Subject) -> None:
    plugin, columns, part = _fitted(subject), KeyIndex(), range(4, 8)
    within = tuple(values[TEXT.positions(np.array(part))] for values in _sketch(plugin, TEXT, columns))
    expect(
        _same(within, _sketch(_fitted(subject), alone(TEXT, part), columns)),
        "a document's features depend on the other documents, on the numbers of its words, or on chance",
    )


def restores_what_it_saved(subject: Subject) -> None:
    plugin, restored, columns = _fitted(subject), subject.make(), KeyIndex()
    if isinstance(plugin, Stored):
        restored.restore(saved(plugin))
        expect(_same(_sketch(plugin, TEXT, columns), _sketch(restored, TEXT, columns)), "restored features differ")


CHECKS = (describes_any_corpus_with_the_same_columns, describes_each_document_by_itself, restores_what_it_saved)
