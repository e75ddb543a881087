"""The baselines that papers on active learning compare with, and a ready strategy for each."""

from pathlib import Path

from alframe import Register, hookimpl, toml_file
from alframe_plugins.baselines import committee, coreset, uncertainty


@hookimpl
def alframe_register(register: Register) -> None:
    register("scorer", "least-confidence", uncertainty.LeastConfidence)
    register("scorer", "margin", uncertainty.Margin)
    register("scorer", "entropy", uncertainty.Entropy)
    register("scorer", "mnlp", uncertainty.MNLP)
    register("scorer", "committee", committee.Committee)
    register("batcher", "core-set", coreset.CoreSet)
    for path in sorted(Path(__file__).with_name("strategies").glob("*.toml")):
        register("strategy", path.stem, toml_file(path))
