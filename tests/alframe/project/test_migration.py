"""Projects that releases 0.1.0 and 0.2.0 wrote, with what those made of them. The stored ones are never made again."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import alframe
from alframe.project import FactAnswer, Project
from alframe.project.archives import open_archive, write_archive
from alframe.project.views.agreement import project_agreement
from alframe.text.resolver import resolve

HERE = Path(__file__).parent
posix_only = pytest.mark.skipif(os.name != "posix", reason="it forks, or limits the size of files")
KILLER = """
import os, shutil, sys
import alframe
from alframe.project import Project
from alframe.project.log.store import Store

registry, run = alframe.Registry(), Store.run
for step in range(1, 200, 4):
    shutil.copytree(sys.argv[1], f"killed{step}")
    if not os.fork():
        steps = iter(range(step))
        Store.run = lambda *given: os._exit(9) if next(steps, None) is None else run(*given)
        Project.open(f"killed{step}", registry)
        os._exit(0)
    if not os.wait()[1]:
        break
"""


@pytest.fixture
def team(tmp_path):
    """It has a labelled file, two people who differ, skips, an undo, a withdrawal, a merge and a late label."""
    return shutil.copytree(HERE / "format-1-team", tmp_path / "team")


def assert_as_it_was_exported(project):
    exported = alframe.read(HERE / "format-1-team" / "export.jsonl")
    assert [list(document.spans) for document in project.documents()] == [
        list(document.spans) for document in exported.documents
    ]
    assert project.standing.settled.tolist() == exported.labelled.tolist()


def test_a_team_project_opens_with_the_same_export_and_goes_on(team, say):
    with Project.open(team) as project:
        assert_as_it_was_exported(project)
        assert (project.store.version, project.standing.disputes) == (3, {})
        assert [entry.person for entry in project.log.skips.values()] == ["bo", "bo"]
        assert [entry.key for entry in project.undo("ann", "undo")] == ["k12"]
        project.unmerge_label("TOWN")
        assert project.standing.counts["TOWN"] == 2
        say(project, 4, 0, 6, [(0, 1, "PER")])
    assert sorted(path.name for path in team.iterdir()) == ["export.jsonl", "project.db"]


@posix_only
def test_a_kill_at_any_step_of_the_migration_loses_nothing(team, tmp_path):
    subprocess.run([sys.executable, "-c", KILLER, team], cwd=tmp_path, check=True)
    killed = list(tmp_path.glob("killed*"))
    assert len(killed) > 5 and any((folder / "project-format-1.db").exists() for folder in killed)
    registry = alframe.Registry()
    for folder in killed:
        with Project.open(folder, registry) as project:
            assert_as_it_was_exported(project)


@posix_only
def test_on_a_full_disk_it_is_read_as_it_is(team, on_full_disk):
    before = (team / "project.db").read_bytes()
    assert "PER 4, LOC 8, ORG 1" in on_full_disk(0, "status", team).stdout
    assert (team / "project.db").read_bytes() == before


def test_a_project_of_format_1_opens(tmp_path):
    shutil.copytree(HERE / "format-1", tmp_path / "p")
    with Project.open(tmp_path / "p") as project:
        found = [(d.text[start:end], label) for d in project.documents() for start, end, label in d.spans]
        assert found == [("Mira", "person"), ("Tartu", "place"), ("Jaan Kask", "person"), ("大阪", "place")]
        assert (project.log.answers, len(project.log.skips), project.standing.settled.sum()) == (2, 1, 9)
        assert project.labels.named("place")[2:4] == ("A town or city.", ["Riga"])
        assert project.tagger().labels == ("person", "place")


def test_a_withdrawn_change_to_someone_elses_answer_leaves_the_words_unknown(team):
    with closing(sqlite3.connect(team / "project.db")) as database, database:
        last, newest = database.execute("SELECT max(id), max(newest_label) FROM answers").fetchone()
        steps = [("ann", "label", None), ("bo", "label", last + 1), ("bo", "skip", last + 2)]
        for number, (person, kind, replaces) in enumerate(steps, last + 1):
            row = number, "", f"more{number}", person, kind, "model", 4, 0, 2, 0, 2, newest, 0, replaces, 1, "[]"
            database.execute(f"INSERT INTO answers VALUES ({', '.join('?' * len(row))})", row)
    with Project.open(team) as project:
        assert_as_it_was_exported(project)
        project.undo("bo", "undo")
        assert project.standing.settled[project.layout.positions(4)][:2].all()


def meaning(documents, listed=None):
    """Release 0.2.0 did not give answers the identifiers that are `listed`."""

    def identifier(document, span):
        return span.identifier or (listed or {}).get(document.text[span.start : span.end].lower())

    return [
        (
            document.text,
            [(*span, identifier(document, span), span.source) for span in document.spans],
            list(document.labelled),
            document.disputes,
            resolve(document.said()).known,
        )
        for document in documents
    ]


@pytest.mark.parametrize("name", ["format-2-team", "format-2-blind"])
def test_a_project_of_format_2_has_the_same_labels_disputes_and_history(tmp_path, name):
    folder = shutil.copytree(HERE / name, tmp_path / name)
    told = json.loads((folder / "told.json").read_text(encoding="utf-8"))
    entries = (entry.lower().split("\t") for entry in told["rules"]["words"].get("drug", ()) if "\t" in entry)
    listed = {name: identifier.upper() for name, identifier in entries}

    def assert_exports(file, **options):
        project.export(tmp_path / "now.jsonl", **options)
        expected = meaning(alframe.read_documents(folder / file), listed)
        assert meaning(alframe.read_documents(tmp_path / "now.jsonl")) == expected

    with Project.open(folder) as project:
        log = project.log
        assert_exports("export.jsonl")
        for person in ("ann", "bob"):
            assert_exports(f"{person}.jsonl", person=person)
        entries = [log.entry(number) for number, *_ in told["entries"]]
        found = {
            "entries": [[e.id, e.person, e.kind, (f := log.fate(e.id)) and [f.kind, f.person]] for e in entries],
            "answers": log.answers,
            "skips": len(log.skips),
            "finished": {str(number): sorted(people) for number, people in project.finished().items()},
            "disputes": [[n, *place[:2]] for n, _ in project.present() for place in project.standing.at(n).disputes],
            "agreement": [[pair["people"], pair["words"], pair["f1"]] for pair in project_agreement(project)["pairs"]],
            "guesses": {
                source: list(map(list, guesses.spans.triples())) for source, guesses in project.guesses().items()
            },
            "rules": project.rules(),
            "removed": sorted(project.texts.removed),
            "flags": [flag["comment"] for flag in project.notes("flag").values()],
        }
        history = told.pop("history")
        assert found == told
        assert [(log.entry(number).time, number) for number in sorted(log.current, reverse=True)] == [
            (row["time"], row["id"]) for row in history
        ]
        project.restore()
        for label in project.labels.deleted:
            project.restore_label(label.name)
        for label in project.labels.merged:
            project.unmerge_label(label.name)
        assert_exports("restored.jsonl")


@pytest.mark.parametrize("name", ["format-1", "format-1-team", "format-2-team", "format-2-blind"])
def test_an_old_project_goes_on_with_all_that_is_new_and_keeps_its_labels(tmp_path, run, name):
    folder = shutil.copytree(HERE / name, tmp_path / "p")
    Path("more.txt").write_text("Zebedee left Oslo.", "utf-8")
    with Project.open(folder) as project:
        before, label = meaning(project.documents()), project.labels.names[0]
        number, span = next(
            (number, span) for number, _ in project.present() for span in project.standing.at(number).spans
        )
    for line in ("add p more.txt --attribute mood=glad,sad", "status p", "redact p -o copies", "train p -o m.alf"):
        run(line)
    assert span.label in run("status m.alf") and label in run("labels p")
    run("remove p more.txt --erase --yes")
    write_archive(folder, Path("p.alfproject"))
    open_archive(Path("p.alfproject"), Path("copy"), alframe.Registry())
    with Project.open("copy") as project:
        project.answer_facts(FactAnswer("cy", "new", number, [alframe.Fact("mood", (span,), "glad")]))
        assert project.facts[number].said.value("mood", (span,)) == "glad"
        assert meaning(project.documents()) == before
