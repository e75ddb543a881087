"""Simulations by minutes, with guesses, with nested spans and from one file."""

import csv
from pathlib import Path

import numpy as np
import pytest
from attrs import evolve
from click.testing import CliRunner

from alframe import AlframeError, Corpus, Spans
from alframe.cli import main
from alframe.simulation import compare, load_dataset, load_runs, text_report, write_report
from alframe.simulation.demo import SAMPLE

RELEASED = Path(__file__).with_name("format-1")


def labelled(toy_pool, documents=None, more=lambda spans: spans):
    corpus = Corpus.from_tokens(toy_pool.tokens, documents=documents)
    origins = corpus.sentence_offsets.tolist()
    spans = [
        (at + a, at + b, label) for at, row in zip(origins, toy_pool.spans, strict=False) for a, b, label in more(row)
    ]
    return evolve(corpus, spans=Spans.of(spans), labelled=np.ones(len(corpus.words), bool))


def test_a_run_ends_with_the_answer_that_spends_its_minutes(quick, tmp_path):
    paces = ["skimmer", {"name": "careful", "word": 0.5}]
    runs = quick(tmp_path, budget=None, minutes=2, paces=paces, initial=None)
    for run in runs:
        seconds = np.cumsum([question.seconds for question in run.questions])
        assert seconds[-2] < 120 <= seconds[-1] == pytest.approx(60 * run.curve[-1].minutes, abs=0.1)
        assert (run.curve[0].minutes, run.curve[0].score) == (0, 0)
    assert len(runs[0].questions) > len(runs[1].questions)
    assert load_runs(tmp_path) == runs
    assert [(c.name, c.by, c.extent) for c in compare(runs)] == [
        (f"sample, {name}", "minutes", (0, 2)) for name in ("skimmer", "careful")
    ]
    assert "assumed pace: careful (question = 1.5, word = 0.5" in text_report(runs)


def test_the_command_splits_one_file_and_reports_by_either_cost(tmp_path):
    options = ["--minutes", "1.5", "--pace", "careful,word=0.3", "--seeds", "1", "--jobs", "1", "--pool-words", "1500"]
    result = CliRunner().invoke(main, ["simulate", str(SAMPLE / "pool.conll"), *options, "-o", str(tmp_path)])
    assert "F1 at 1.5" in result.stdout and "drawn at random from the same corpus" in result.stdout
    assert "Simulated minutes (careful)" in (tmp_path / "report.html").read_text("utf-8")
    rows = list(csv.DictReader((tmp_path / "tables/overview.csv").read_text().splitlines()))
    assert [(row["method"], row["minutes"]) for row in rows] == [
        (name, "1.5") for name in ("minutes", "default", "random-sentence")
    ]
    assert "Words to 99%" in text_report(load_runs(tmp_path), by="words")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"minutes": float("nan")}, "above 0"),
        ({"minutes": 1, "paces": "skimer"}, "Did you mean 'skimmer'"),
        ({"minutes": 1, "paces": {"word": 0}}, "refused its options"),
        ({"paces": ["skimmer", "careful"]}, "Give --minutes"),
    ],
)
def test_a_bad_pace_or_budget_is_refused(quick, settings, message):
    with pytest.raises(AlframeError, match=message):
        quick(**settings)


@pytest.mark.parametrize(
    ("documents", "split", "kept_whole", "size"),
    [(np.arange(400) // 5, None, "documents", 5), (None, None, "passages", 12), (None, "sentences", "sentences", 1)],
)
def test_a_split_shares_no_part_and_loses_none(documents, split, kept_whole, size):
    corpus = Corpus.from_tokens([[f"s{number}", "Ann"] for number in range(400)], documents=documents)
    corpus = evolve(
        corpus, spans=Spans.of([(at, at + 1, "PER") for at in range(1, 800, 2)]), labelled=np.ones(800, bool)
    )
    dataset = load_dataset(corpus, split=split)
    pool, test = ([int(part.tokens(i)[0][1:]) for i in range(len(part))] for part in (dataset.pool, dataset.test))
    assert sorted(pool + test) == list(range(400)) and abs(len(test) - 80) <= size / 2
    assert not {number // size for number in pool} & {number // size for number in test}
    assert dataset.facts == load_dataset(corpus, split=split).facts and dataset.facts.split == kept_whole


def test_guesses_give_a_score_before_any_answer_and_runs_of_their_own(quick, toy, tmp_path):
    made = toy(150)
    corpus, runs = labelled(made), []
    for hints in ({}, {"guesses": {"oracle": made.spans}}, {"words": {"PER": made.PEOPLE, "LOC": made.PLACES}}):
        runs += quick(tmp_path, load_dataset(corpus, **hints), budget=30, initial=0)
    assert [run.curve[0].score > 90 for run in runs] == [False, True, True]
    (comparison,) = compare(runs)
    assert [series.name for series in comparison.series] == [
        f"default, guesses={s}" for s in ("none", "oracle", "words")
    ]


def test_nested_spans_are_found_taught_and_shown(quick, toy, tmp_path):
    def with_surnames(spans):
        return spans + [(end - 1, end, "NAME") for start, end, label in spans if label == "PER" and end - start > 1]

    corpus = labelled(toy(150), more=with_surnames)
    (run,) = quick(dataset=load_dataset(corpus), strategies=["minutes"], budget=500)
    assert run.corpus.task == "nested" and min(run.label_scores.values()) > 80
    assert "<small>NAME</small></mark><small>PER</small></mark>" in write_report([run], tmp_path).read_text("utf-8")
    assert load_dataset(corpus, task="ner").pool.spans.is_flat


def test_runs_of_release_0_1_open_whole():
    runs = load_runs(RELEASED)
    assert text_report(runs) == (RELEASED / "printed.txt").read_text("utf-8").partition("\n\nReport:")[0]
    assert all(run.questions for run in runs if run.budget)
    with pytest.raises(AlframeError, match="counted no minutes"):
        compare(runs, by="minutes")


def test_runs_of_release_0_2_open_whole():
    folder = RELEASED.with_name("format-2")
    runs = load_runs(folder)
    assert text_report(runs) == (folder / "printed.txt").read_text("utf-8").partition("\n\nReport:")[0]
    assert all(run.questions for run in runs if run.budget) and len(runs) == 3
