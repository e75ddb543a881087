"""How well the model and the sources of guesses do on the audit."""

from itertools import islice

import numpy as np

from alframe.arrays import Ints
from alframe.learning.outlook import likely_gain
from alframe.learning.sources import ALL_LABELS, source_scores
from alframe.learning.validation import Slip
from alframe.project.state import State
from alframe.project.training.following import ProjectLoop
from alframe.project.training.report import Json
from alframe.project.views.audit import FEWEST_SENTENCES, estimate, on_the_pool
from alframe.project.views.teaching import learnable
from alframe.tags.metrics import BARS, Score, tradeoff
from alframe.text.spans import Spans

MOST_SLIPS = 200
FORECAST_MINUTES = 15
LATEST_ANSWERS = 200  # tell the seconds that a word takes


def model_estimate(project: State, model: ProjectLoop, predicted: Spans) -> Json | None:
    """Scores for text that was not taught. "pool_f1" is for the pool itself, in which answers count as right."""
    sample, standing = _sample(project, model), project.standing
    found = estimate(project.pool, sample, _gold(project, sample), predicted)
    if found is None:
        return None
    # Unread text may hide a span, even if the model finds none there.
    guessed = max(int((~standing.settled[predicted.starts]).sum()), not standing.settled.all())
    return found | {"pool_f1": on_the_pool(found["f1"], standing.counts.total(), guessed)}


def forecast(project: State, f1: float) -> Json | None:
    """What more time is likely to add to F1. Labels from files count as if they had taken people's time too."""
    timed = (own for own in reversed(project.log.current.values()) if own.kind == "answer" and own.statement.seconds)
    latest = list(islice(timed, LATEST_ANSWERS))
    places = (project.layout.flat(entry.document, entry.start, entry.end) for entry in latest)
    words = sum(end - start for start, end in places)
    seconds_a_word = sum(entry.statement.seconds for entry in latest) / max(words, 1)
    askable = ~project.audit.held_out[project.pool.sentence_of]
    taught = int(np.count_nonzero(project.standing.answered & askable))
    gain = likely_gain(f1, taught * seconds_a_word / 60, taught / max(int(askable.sum()), 1), FORECAST_MINUTES)
    if not (gain and gain.high):  # an audit with no error yet says nothing of what is left to gain
        return None
    return {"minutes": FORECAST_MINUTES, "gain": {name: float(part) for name, part in gain._asdict().items()}}


def source_estimates(project: State, model: ProjectLoop) -> list[Json]:
    """A source's scores are None until the audit has a span that it found or missed."""
    if not model.loop.guesses:
        return []
    sentences = np.unique(_sample(project, model))
    places = project.pool.positions(model.sentences)
    gold, judged = _gold(project, sentences), np.isin(places, project.pool.positions(sentences))
    starts = places.searchsorted(gold.starts)
    gold = Spans(starts, starts + gold.ends - gold.starts, gold.types, gold.names)
    return [
        {"name": name, "spans": len(model.loop.guesses[name].spans), **_figures(scores.pop(ALL_LABELS))}
        | {"labels": {label: _figures(score) for label, score in scores.items()}}
        for name, scores in source_scores(model.loop.guesses, gold, judged).items()
    ]


def confidence_tradeoff(project: State, model: ProjectLoop) -> list[Json] | None:
    """Precision and recall on the audit at each least confidence."""
    sentences = np.unique(_sample(project, model))
    if len(sentences) < FEWEST_SENTENCES or not model.can_predict:
        return None
    predicted = model.placed(model.loop.tagger().predict(project.pool.select(sentences), BARS[0]), sentences)
    scores = tradeoff(_gold(project, sentences), predicted)
    return [{"min_confidence": bar, **_figures(score)} for bar, score in scores.items()]


def likely_slips(project: State, model: ProjectLoop) -> list[Slip]:
    with model.with_audit(project):
        return [slip._replace(sentence=int(model.sentences[slip.sentence])) for slip in model.loop.slips(MOST_SLIPS)]


def _sample(project: State, model: ProjectLoop) -> Ints:
    """The audit's answered sentences, as far as the model knows their text and has not learned them."""
    sample = project.audit.sample(project.standing)
    fair = np.intersect1d(model.sentences, np.flatnonzero(model.held_out))
    return sample[np.logical_and.accumulate(np.isin(sample, fair))]


def _gold(project: State, sentences: Ints) -> Spans:
    spans = project.standing.flat_spans(np.unique(sentences).tolist()).triples()
    return Spans.of(learnable(spans, project.task)).only(project.labels.names)


def _figures(score: Score) -> Json:
    is_judged = score.predicted or score.gold
    figures = {name: getattr(score, name) if is_judged else None for name in ("precision", "recall", "f1")}
    return figures | {"mentions": score.gold}
