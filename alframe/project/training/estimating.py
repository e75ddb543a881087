"""How good the saved tagger is on new documents, and on the project's own.

Each test sentence is tagged by a model that is made as the saved one is, but has learned nothing from its document.
"""

from collections.abc import Iterator

import numpy as np

from alframe.arrays import Floats, Ints, owners
from alframe.models.tagger import Tagger
from alframe.progress import quietly
from alframe.project.state import State
from alframe.project.training.following import ProjectLoop, placed
from alframe.project.training.report import Json
from alframe.project.views.audit import Sample
from alframe.project.views.intervals import MEASURES, scores, tally
from alframe.project.views.teaching import learnable
from alframe.tags.metrics import BARS
from alframe.text.corpus import Corpus
from alframe.text.passages import even_sample
from alframe.text.spans import Spans

MODELS = 6  # with fewer, each would lack too much of what the saved one learns
FEWEST_MENTIONS, FEWEST_OF_A_LABEL = 3, 10
DOUBTED_WORDS = 50_000  # of the pool, in whose documents the model's doubt is summed
UNSUSPECTED = 0.05  # the chance that a span is wrong although the model has no doubt


def estimating(project: State, model: ProjectLoop) -> Iterator[Json | None]:
    """None after each fit, so that a round can come between them, and at last the figures if there are any."""
    pool, audit, sample = project.pool, project.audit, project.audit.test(project.standing)
    if sample is None or len(gold := true_spans(project, sample.sentences)) < FEWEST_MENTIONS:
        return
    groups, found = audit.groups[sample.sentences], []
    for fold in _folds(project, sample.sentences):
        without = np.flatnonzero(np.isin(audit.groups, fold))
        with model.with_audit(project), quietly():
            tagger = model.loop.quick_tagger(pool.select(without), without=model.within(without), polish=True)
        spans = tagged(pool, tagger, without)
        found.append(spans[np.isin(pool.sentence_of[spans.starts], without)])
        yield None
    counts = tally(pool, sample.sentences, gold, Spans.union(found))
    overall = scores(counts.sum(axis=1), sample.weights, groups, sample.skipped)
    for name in MEASURES if sample.stands_for == "all" else ():
        overall[name]["low"] *= 1 - sample.untested
    labels = {
        name: scores(counts[:, number], sample.weights, groups)
        for number, name in enumerate(gold.names)
        if counts[:, number, 2].sum() >= FEWEST_OF_A_LABEL
    }
    yield overall | {
        "stands_for": sample.stands_for,
        "is_one_text": bool(audit.is_one_text[sample.sentences].any()),
        "sentences": len(sample.sentences),
        "documents": len(np.unique(owners(pool.document_offsets)[sample.sentences])),
        "labels": labels,
        "pool_f1": _on_the_pool(project, model, sample, gold, counts) if sample.stands_for == "all" else None,
    }


def true_spans(project: State, sentences: Ints) -> Spans:
    spans = project.standing.flat_spans(np.unique(sentences).tolist()).triples()
    return Spans.of(learnable(spans, project.task)).only(project.labels.names)


def tagged(pool: Corpus, tagger: Tagger, sentences: Ints, least: float | None = None) -> Spans:
    """What the tagger finds in the documents of these sentences, which it reads whole, as positions in the pool."""
    whole = _documents(pool, sentences)
    text = pool.select(whole)
    return placed(pool, tagger.best(text) if least is None else tagger.predict(text, least), whole)


def _documents(pool: Corpus, sentences: Ints) -> Ints:
    """All the sentences of their documents."""
    documents = owners(pool.document_offsets)
    return np.flatnonzero(np.isin(documents, documents[sentences]))


def _folds(project: State, sentences: Ints) -> list[Ints]:
    """The groups that each model goes without. With no marks between texts, neighbours share names and go together."""
    groups, offsets = np.unique(project.audit.groups[sentences]), project.pool.document_offsets
    count, is_alone = min(MODELS, len(groups)), (np.diff(offsets) == 1)[owners(offsets)]
    if (project.audit.is_one_text | is_alone)[sentences].all():
        return np.array_split(groups, count)
    return [groups[first::count] for first in range(count)]


def _on_the_pool(project: State, model: ProjectLoop, sample: Sample, gold: Spans, as_new: Floats) -> Json:
    """F1 of an export: the answers count as right, and the rest as a model that knows the texts does on the sample.

    Questions take the hardest words out of the rest, but none out of the audit's sentences. So the sample's errors are
    scaled by how much of the model's doubt is left, and its hits by how many of the model's spans are. A model can be
    wrong without a doubt, so the lower bound is not scaled.
    """
    pool, standing, rows = project.pool, project.standing, sample.unlabelled > 0
    if not rows.any():
        return dict.fromkeys(("value", "low", "high"), 1.0)
    sentences, weights = sample.sentences[rows], (sample.weights * sample.unlabelled)[rows]

    def f1(counts: Floats, weights: Floats) -> Json:
        return dict(scores(counts, weights, sentences, sample.skipped, standing.counts.total())["f1"])

    if 2 * len(model.loop.labels.taught()) < len(pool.positions(sentences)):
        # Most answers are the audit's, so a model without them is not like the saved one.
        return f1(as_new[rows].sum(axis=1), weights)
    some = np.intersect1d(model.sentences, even_sample(pool, DOUBTED_WORDS / len(pool.words)))
    seen = _documents(pool, np.union1d(some, sentences))
    with quietly():
        tagger = model.loop.quick_tagger(pool.select(sentences), polish=True)
    found = tagged(pool, tagger, seen, BARS[0])
    assert found.confidences is not None
    is_seen = np.isin(pool.sentence_of, seen)
    rest, untouched = is_seen & ~standing.settled, is_seen & project.audit.held_out[pool.sentence_of]

    def share_left(amounts: Floats) -> float:
        left, whole = ((amounts[tokens[found.starts]].sum() + 1) / (tokens.sum() + 1) for tokens in (rest, untouched))
        return min(float(left / whole), 1)

    is_marked = found.confidences >= 0.5
    errors = share_left(np.minimum(found.confidences, 1 - found.confidences) + UNSUSPECTED * is_marked)
    counts = tally(pool, sentences, gold, tagged(pool, tagger, sentences)).sum(axis=1)
    at_worst = f1(counts, weights)["low"]
    counts += counts[:, :1] * (share_left(is_marked * found.confidences) / errors - 1)
    likely = f1(counts, weights * errors)
    return likely | {"low": min(likely["low"], at_worst)}
