"""The sample projects of the home page."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from alframe.facts.topics import Topic, attribute, relation
from alframe.files.word_lists import read_words
from alframe.project.filling import Filling


class Sample(NamedTuple):
    name: str
    texts: str  # among the samples' files, as the word lists are
    meanings: Mapping[str, str]
    word_lists: Mapping[str, str]
    topics: Sequence[Topic] = ()

    def filling(self, files: Path) -> Filling:
        words = {label: read_words(files / name) for label, name in self.word_lists.items()}
        labels, definitions = [*self.meanings], [*self.meanings.items()]
        # This recipe needs no network, and gives results in seconds.
        return Filling(labels=labels, definitions=definitions, words=words, topics=self.topics, recipe="default")


SAMPLES = {
    "news": Sample(
        "Sample news",
        "articles",
        {
            "person": "Somebody's name, without any title.",
            "organisation": "A company, club, school, council or other body.",
            "place": "A town, region, country, river or street.",
        },
        {"place": "places.txt"},
    ),
    "reports": Sample(
        "Sample case reports",
        "abstracts.csv",
        {
            "drug": "A medicine, by its name or its short form.",
            "effect": "A symptom or an illness, even if the patient did not have it.",
        },
        {"drug": "drugs.txt", "effect": "effects.txt"},
        [attribute("negation:effect=affirmed,negated"), relation("causes=drug,effect")],
    ),
}


def write_files(folder: Path) -> None:
    from alframe.simulation.practice import write_documents  # slow to import

    write_documents(folder)
