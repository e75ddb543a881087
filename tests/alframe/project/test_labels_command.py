from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def project(run):
    Path("a.conll").write_text("Mira B-PER\nleft O\nRiga B-LOC\n\nJaan B-PRE\nleft O\nAcme B-ORG\n", encoding="utf-8")
    run("init p a.conll --recipe default --define LOC=places")


def exported(run):
    return run("export p -o - --to jsonl")


def test_labels_are_listed_changed_and_changed_back(run):
    before = run("labels p"), exported(run)
    assert before[0].splitlines() == ["LOC  1 span  places", "ORG  1 span", "PER  1 span", "PRE  1 span"]
    assert run("labels p --rename PER=person --merge PRE=person --delete ORG").splitlines() == [
        "LOC     1 span  places",
        "person  2 spans",
        "PRE     merged into person; --unmerge brings it back",
        "ORG     deleted; --restore brings it back",
    ]
    assert exported(run).count('"person"') == 2 and "ORG" not in exported(run)
    assert (run("labels p --restore ORG --unmerge PRE --rename person=PER"), exported(run)) == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--rename LOC=place --delete ORGS", "Did you mean 'ORG'"),
        ("--rename PRE=PER", "Merge the two"),
        ("--merge PRE=PER --merge PER=PRE", "no label 'PRE'"),
        ("--restore ORG", "no deleted label"),
    ],
)
def test_one_mistake_changes_nothing(run, options, message):
    before = run("labels p")
    assert message in run(f"labels p {options}", code=1)
    assert run("labels p") == before
