"""The CRF against CRFsuite, on full labels and the very same feature values."""

import tempfile
from pathlib import Path

import numpy as np
import pycrfsuite
from harness import SHARED, Figure, Ratio, timed

import alframe
from alframe_plugins.crf.learner import CRF

# The corpus, the file that is scored, the task, the features, and how many training sentences to use.
CASES = [
    ("conll2003", "dev", "ner", "spelling", 600),
    ("conll2003", "dev", "ner", "pool", 600),
    ("conll2003", "dev", "ner", "spelling", None),
    ("ncbi-disease", "dev", "ner", "spelling", None),
    ("ud-partut", "dev", "pos", "spelling", None),
]


def items(corpus, features, columns, grow):
    matrix = features.rows(np.arange(len(features)), columns, grow).to_csr()
    names, values = matrix.indices.astype(str), matrix.data
    for first, last in zip(corpus.sentence_offsets[:-1], corpus.sentence_offsets[1:], strict=True):
        rows = (slice(*matrix.indptr[token : token + 2]) for token in range(first, last))
        yield pycrfsuite.ItemSequence(
            [dict(zip(names[row].tolist(), values[row].tolist(), strict=True), bias=1.0) for row in rows]
        )


def crfsuite(train, seen, labels, test, unseen, C):
    """Its seconds to train and to tag, without those to build its input, and its tags."""
    trainer, tagger, columns = pycrfsuite.Trainer(verbose=False), pycrfsuite.Tagger(), alframe.KeyIndex()
    trainer.set_params({"c2": 1 / (2 * C), "max_iterations": 100, "feature.possible_transitions": True})
    tags = train.by_sentence(labels.codes.astype(str).tolist())
    for sentence, answer in zip(items(train, seen, columns, True), tags, strict=True):
        trainer.append(sentence, answer)
    sentences = list(items(test, unseen, columns, False))
    with tempfile.TemporaryDirectory() as folder:
        training, _ = timed(lambda: trainer.train(str(Path(folder, "model"))))
        with tagger.open(str(Path(folder, "model"))):
            tagging, found = timed(lambda: [tagger.tag(sentence) for sentence in sentences])
    return training, tagging, np.concatenate(found).astype(int)


def compare(name, split, task, kind, size):
    train, test = (
        alframe.read(next((SHARED / "corpora" / name).glob(f"{part}.*")), task=task) for part in ("train", split)
    )
    if size:
        train = train.select(np.random.default_rng(0).choice(len(train), size, replace=False))
    plugin = alframe.Registry().create("features", kind)
    plugin.fit(train)
    seen, unseen = (alframe.FeatureMatrix(plugin.transform(part), part.sentence_offsets) for part in (train, test))
    scheme = alframe.Scheme.named("plain" if task == "pos" else "bioes", train.spans.names)
    labels, unknown = (alframe.Labels.unknown(scheme, len(part)) for part in (seen, unseen))
    labels.answer(slice(None), train.spans)

    def error(scores):
        return 100 - 100 * alframe.score(test.spans, alframe.decode(scores, test.sentence_offsets, unknown).spans).f1

    crf, job = CRF(), f"{name}, {len(seen):,} words, `{kind}`"
    training, _ = timed(lambda: crf.fit(seen, labels, np.random.default_rng(0)))
    tagging, ours = timed(lambda: error(crf.scores(unseen)))
    peer_training, peer_tagging, tags = crfsuite(train, seen, labels, test, unseen, crf.C)
    yield Ratio("Train a CRF (CRFsuite)", job, training, peer_training, 2)
    yield Ratio("Tag with a CRF (CRFsuite)", job, tagging, peer_tagging, 2)
    yield Figure(
        f"100 less the CRF's {split} score (CRFsuite's)", job, ours, "points", error(np.eye(len(scheme))[tags])
    )


def run():
    for case in CASES:
        yield from compare(*case)
