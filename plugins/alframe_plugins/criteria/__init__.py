"""Units, scorers, combiners and batchers: the thesis's, and the default strategy's."""

from alframe import Register, hookimpl
from alframe_plugins.criteria import batchers, clustering, combiners, coverage, doubt, minutes, scorers, units


@hookimpl
def alframe_register(register: Register) -> None:
    register("unit", "word", units.Word)
    register("unit", "sentence", units.Sentence)
    register("unit", "entity", units.Entity)
    register("unit", "doubtful-word", doubt.DoubtfulWords)
    register("unit", "best-range", minutes.BestRange)
    register("scorer", "info-avg", scorers.InfoAvg)
    register("scorer", "info-min", scorers.InfoMin)
    register("scorer", "info-inclrate", scorers.InfoInclRate)
    register("scorer", "density", scorers.Density)
    register("scorer", "random", scorers.Random)
    register("scorer", "doubt", doubt.Doubt)
    register("scorer", "window-doubt", doubt.WindowDoubt)
    register("scorer", "worth-a-second", minutes.WorthASecond)
    register("combiner", "linear", combiners.Linear)
    register("combiner", "top-m", combiners.TopM)
    register("batcher", "top-k", batchers.TopK)
    register("batcher", "threshold", batchers.Threshold)
    register("batcher", "distinct", batchers.Distinct)
    register("batcher", "medoids", clustering.Medoids)
    register("batcher", "clusters", clustering.Clusters)
    register("batcher", "coverage", coverage.Coverage)
    register("batcher", "thrifty", minutes.Thrifty)
