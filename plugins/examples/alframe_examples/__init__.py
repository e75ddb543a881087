"""A learner, a unit, a combiner, a batcher and a task. The scorer has an entry point of its own."""

from pathlib import Path

import alframe
from alframe_examples.perceptron import Perceptron
from alframe_examples.selection import OnePerDocument, Phrase, RankSum


def word_classes() -> alframe.Task:
    """A class for every word, read from the part-of-speech column."""
    return alframe.Task(spans=False, column="pos")


@alframe.hookimpl
def alframe_register(register: alframe.Register) -> None:
    register("learner", "perceptron", Perceptron)
    register("unit", "phrase", Phrase)
    register("combiner", "rank-sum", RankSum)
    register("batcher", "one-per-document", OnePerDocument)
    register("task", "word-classes", word_classes)
    register("recipe", "examples", alframe.toml_file(Path(__file__).with_name("examples.toml")))
