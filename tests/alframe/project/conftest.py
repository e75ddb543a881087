import itertools
import subprocess
import sys

import pytest
from click.testing import CliRunner

from alframe import Document
from alframe.cli import main
from alframe.project import Answer, Project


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
    """Stores an answer that counts in a sentence's tokens, by default from someone who saw all earlier ones."""
    keys = itertools.count()

    def say(project, sentence, start, end, spans=(), person="ann", **fields):
        layout = project.layout
        marked = [(*layout.characters(sentence, first, last), label) for first, last, label in spans]
        place = layout.document_of(sentence), [layout.characters(sentence, start, end)]
        answer = Answer(person, f"k{next(keys)}", *place, marked, **{"seen": project.log.last} | fields)
        return project.answer(answer)[0].id

    return say


@pytest.fixture
def run(tmp_path, monkeypatch, caplog):
    """Runs a command in an empty folder, and gives all that it printed or logged."""
    monkeypatch.chdir(tmp_path)

    def run(line, code=0):
        caplog.clear()
        result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result.output + caplog.text

    return run


@pytest.fixture
def on_full_disk():
    """Runs a command in a process that cannot make any file grow past so many bytes."""
    limited = "import resource, sys; resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv.pop(1)),) * 2)"

    def run(size, *arguments):
        pytest.importorskip("resource")
        code = f"{limited}; from alframe.cli import main; main()"
        line = [sys.executable, "-B", "-c", code, str(size), *arguments]
        return subprocess.run(line, capture_output=True, encoding="utf-8")

    return run
