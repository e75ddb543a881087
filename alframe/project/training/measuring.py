"""What the test sentences say of the sources of guesses and of the bars of confidence, and the likely slips."""

import numpy as np

from alframe.learning.slips import Slip
from alframe.learning.sources import ALL_LABELS, source_scores
from alframe.project.state import State
from alframe.project.training.estimating import tagged, true_spans
from alframe.project.training.following import ProjectLoop
from alframe.project.training.report import Json
from alframe.project.views.audit import FEWEST_SENTENCES
from alframe.project.views.intervals import MEASURES, ratios, tally
from alframe.tags.metrics import BARS
from alframe.text.spans import Spans

MOST_SLIPS = 200


def source_estimates(project: State, model: ProjectLoop) -> list[Json]:
    """A source's scores are None until there are enough test sentences, with a span that it found or missed."""
    if not model.loop.guesses:
        return []
    sample = project.audit.sample(project.standing)
    sentences = np.intersect1d(
        sample[: None if project.audit.worth(sample) >= FEWEST_SENTENCES else 0], model.sentences
    )
    places = project.pool.positions(model.sentences)
    gold, judged = true_spans(project, sentences), np.isin(places, project.pool.positions(sentences))
    starts = places.searchsorted(gold.starts)
    gold = Spans(starts, starts + gold.ends - gold.starts, gold.types, gold.names)
    sources = []
    for name, by_label in source_scores(model.loop.guesses, gold, judged).items():
        labels = {label: _figures(score.hits, score.predicted, score.gold) for label, score in by_label.items()}
        overall = labels.pop(ALL_LABELS)
        sources.append({"name": name, "spans": len(model.loop.guesses[name].spans), **overall, "labels": labels})
    return sources


def confidence_tradeoff(project: State, model: ProjectLoop) -> list[Json] | None:
    """Precision and recall at each least confidence, in the project's own texts."""
    sample = project.audit.test(project.standing)
    if not (sample and sample.stands_for == "all" and model.can_predict and model.is_current(project)):
        return None
    is_fair = model.held_out[sample.sentences]
    sentences, weights = sample.sentences[is_fair], sample.weights[is_fair]
    if not len(gold := true_spans(project, sentences)):
        return None
    found, points = tagged(project.pool, model.loop.tagger(), sentences, BARS[0]), []
    assert found.confidences is not None
    for bar in BARS:
        counts = tally(project.pool, sentences, gold, found[found.confidences >= bar]).sum(axis=1)
        points.append({"min_confidence": bar, **_figures(*weights @ counts), "mentions": len(gold)})
    return points


def likely_slips(project: State, model: ProjectLoop) -> list[Slip]:
    with model.with_audit(project):
        return [slip._replace(sentence=int(model.sentences[slip.sentence])) for slip in model.loop.slips(MOST_SLIPS)]


def _figures(hits: float, predicted: float, gold: float) -> Json:
    """A figure is None where there is nothing to divide by."""
    values = zip(MEASURES, ratios(np.array([hits, predicted, gold])), (predicted, gold, predicted + gold), strict=True)
    return {name: float(value) if total else None for name, value, total in values} | {"mentions": gold}
