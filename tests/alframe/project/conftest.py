import itertools

import pytest

from alframe import Document
from alframe.project import Project
from alframe.project.answers import Answer


@pytest.fixture
def make(tmp_path):
    """Makes a project of texts or Documents."""
    projects = []

    def make(*texts, labels=("PER", "LOC"), **options):
        documents = [Document(text) if isinstance(text, str) else text for text in texts]
        projects.append(Project.create(tmp_path / f"project{len(projects)}", documents, labels, **options))
        return projects[-1]

    yield make
    for project in projects:
        project.close()


@pytest.fixture
def say():
    """Records an answer, by default from someone who saw all earlier ones, and returns its id."""
    keys = itertools.count()

    def say(project, sentence, start, end, spans=(), **fields):
        marked = [(first, last, project.labels.named(name).id) for first, last, name in spans]
        usual = Answer(f"k{next(keys)}", "ann", "label", "model", sentence, start, end, start, end, 0, spans=marked)
        usual = usual._replace(newest_label=project.labels.newest, seen=project.ledger.last)
        project.record(usual._replace(**fields))
        return project.ledger.last

    return say
