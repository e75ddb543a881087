import importlib
import json
from dataclasses import replace

import numpy as np
import pytest
from attrs import evolve
from seqeval.metrics import f1_score

from alframe import AlframeError, Loop, Registry, Spans
from alframe.parallel import parallel_map, tell
from alframe.simulation import compare, experiment, load_dataset, load_runs
from alframe.simulation.demo import SAMPLE

PLUGIN = """
import os, pathlib
import alframe

class Newest:
    def score(self, context):
        mark = pathlib.Path({mark!r})
        if context.labels.known.sum() > 100 and mark.is_file():
            mark.unlink()
            os._exit(1)
        return {sign}context.candidates.max(context.corpus.words)

@alframe.hookimpl
def alframe_register(register):
    register("scorer", "newest", Newest)
"""


def write_plugin(folder, sign=""):
    """A strategy file, and a registry with its scorer. The scorer kills its process if `folder` has a file "die"."""
    (folder / "mine.py").write_text(PLUGIN.format(mark=str(folder / "die"), sign=sign))
    (folder / "mine.toml").write_text('extends = "info-min"\nscorers = ["newest"]')
    return {"strategies": [folder / "mine.toml", "random"], "registry": Registry([folder / "mine.py"])}


def untimed(runs):
    return [replace(run, seconds=0) for run in runs]


@pytest.fixture
def played(monkeypatch):
    """The strategy of each run that is really played."""
    strategies, replay = [], experiment.replay
    monkeypatch.setattr(
        experiment, "replay", lambda plan, *rest: strategies.append(plan.method.strategy) or replay(plan, *rest)
    )
    return strategies


def test_a_run_can_be_replayed_from_its_questions(quick, sample):
    (run,) = quick(batch=7)
    loop = Loop(sample.pool.unlabelled(), sample.facts.labels)
    for round_ in range(run.curve[-1].round + 1):
        told = [each for each in run.questions if each.round == round_]
        if round_:
            asked = [(q.sentence, list(q.focus), q.scores) for q in loop.query(7)]
            assert asked[: len(told)] == [(each.sentence, each.focus, each.scores) for each in told]
        for each in told:
            loop.teach(each.sentence, each.start, each.end, each.answer)
    blocks = (SAMPLE / "test.conll").read_text().strip().split("\n\n")
    gold = [[line.split()[1] for line in block.splitlines()] for block in blocks if "DOCSTART" not in block]
    last = run.curve[-1]
    assert last.score == pytest.approx(100 * f1_score(gold, loop.tagger().tag(sample.test)), abs=1e-3)
    assert last.words == len({(q.sentence, i) for q in run.questions for i in range(q.start, q.end)})
    assert last.words - run.questions[-1].words < 250 <= last.words
    assert (last.questions, last.corrections) == (len(run.questions), sum(q.corrections for q in run.questions))


def test_the_strategies_of_a_seed_start_from_the_same_labels(quick):
    runs = quick(strategies=["default", "random-sentence"], seeds=2, budget=100)
    starts = {(run.method.strategy, run.seed): [q for q in run.questions if not q.round] for run in runs}
    assert len(starts["default", 0]) == 3
    assert starts["default", 0] == starts["random-sentence", 0] != starts["default", 1] == starts["random-sentence", 1]


def test_a_run_starts_from_nothing_and_ends_with_the_pool(quick, sample):
    small = load_dataset(sample.pool, sample.test, pool_words=200)
    full, run = quick(dataset=small, initial=0, budget=10_000, full=True)
    assert (run.curve[0].words, run.curve[-1].words) == (0, small.facts.pool_words)
    assert [point.words for point in full.curve] == [small.facts.pool_words]
    assert run.stop_words is None  # a spent pool is not the rule's doing


def test_a_start_that_spends_the_budget_is_pointed_out(quick):
    for initial, warnings in ((1, 0), (20, 1)):
        (comparison,) = compare(quick(initial=initial, budget=60))
        assert sum("asked nothing" in caveat for caveat in comparison.caveats) == warnings


def test_the_point_where_the_rule_is_first_met_is_scored(quick):
    class Enough:
        def reason(self, context):
            return "Enough." if context.labels.known.sum() >= 150 else None

    registry = Registry()
    registry.register("stopping", "enough", Enough)
    (run,) = quick(recipes=[{"extends": "default", "stopping": "enough"}], registry=registry, batch=1)
    totals = np.cumsum([question.words for question in run.questions])
    assert (run.stop_words, run.stop_reason) == (totals[totals >= 150][0], "Enough.")
    assert run.stop_words in [point.words for point in run.curve[:-1]]


def test_plugins_see_no_gold_labels_and_fit_on_no_test_text(quick, sample):
    fitted, transformed, registry = [], [], Registry()

    class Spy:
        inner = registry.create("features", "spelling")

        def fit(self, pool):
            fitted.append(pool)
            self.inner.fit(pool)

        def transform(self, corpus):
            transformed.append(corpus)
            return self.inner.transform(corpus)

    registry.register("features", "spy", Spy)
    quick(recipes=[{"extends": "default", "features": ["spy"]}], registry=registry, full=True)
    assert not any(len(corpus.spans) or corpus.labelled.any() or corpus.source for corpus in fitted + transformed)
    assert {word for corpus in fitted for word in corpus.vocabulary} == set(sample.pool.vocabulary)
    assert sum(len(corpus.words) == len(sample.test.words) for corpus in transformed) == 2  # once a run


@pytest.mark.parametrize(("task", "metric"), [("chunk", "F1"), ("pos", "accuracy")])
def test_other_tasks(quick, sample, task, metric):
    def by_case(corpus):
        tags = ["UP" if corpus.vocabulary[word][0].isupper() else "LOW" for word in corpus.words]
        return evolve(corpus, spans=Spans.of([(i, i + 1, tag) for i, tag in enumerate(tags)]))

    runs = quick(dataset=load_dataset(by_case(sample.pool), by_case(sample.test), task=task), strategies=[])
    assert [(run.method.strategy, run.corpus.metric) for run in runs] == [("default", metric), ("random", metric)]
    assert all(run.curve[-1].score > 90 for run in runs)


def test_a_sweep_applies_to_the_methods_that_have_the_option(quick):
    runs = quick(strategies=["strategy1", "strategy2"], sweep={"balance": [0.1, 0.9]}, budget=120)
    names = [series.name for series in compare(runs)[0].series]
    assert names == ["strategy1", "strategy2, balance=0.1", "strategy2, balance=0.9"]
    assert runs[1].questions != runs[2].questions


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"strategies": ["default", "strategy3"]}, "no strategy named 'strategy3'"),
        ({"learners": ["svm", "smv"]}, "no learner named 'smv'"),
        ({"sweep": {"colour": [1]}}, "has the option 'colour'"),
        ({"sweep": {"svm.C": [0.1, "high"]}}, "C='high'"),
        ({"sweep": {"batch": [0]}}, "batch cannot be 0"),
        ({"seeds": 0}, "seeds cannot be 0"),
    ],
)
def test_a_bad_grid_is_refused_before_anything_runs(quick, tmp_path, settings, message):
    with pytest.raises(AlframeError, match=message):
        quick(tmp_path / "out", **settings)
    assert not (tmp_path / "out").exists()


def test_an_interrupted_experiment_resumes_to_the_same_result(quick, tmp_path, played, monkeypatch):
    settings, replay = {"strategies": ["default", "random"]}, experiment.replay

    def interrupted(plan, *rest):
        if plan.method.strategy == "random":
            raise KeyboardInterrupt
        return replay(plan, *rest)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(experiment, "replay", interrupted)
        quick(tmp_path, **settings)
    assert len(load_runs(tmp_path)) == 1
    resumed = quick(tmp_path, **settings)
    assert played == ["default", "random"]
    assert resumed == load_runs(tmp_path)
    assert untimed(resumed) == untimed(quick(**settings))


def test_only_what_has_changed_is_run_again(quick, sample, tmp_path, played):
    def rerun(sign="", **settings):
        played.clear()
        quick(tmp_path, **write_plugin(tmp_path, sign) | {"budget": 80} | settings)
        return played

    assert rerun() == ["mine", "random"]
    assert rerun() == []
    assert rerun(sign="-") == ["mine"]
    assert rerun(seeds=2) == ["mine", "random"]
    assert rerun(batch=4) == ["mine", "random"]
    assert rerun(dataset=load_dataset(sample.pool, sample.test, ["LOC"])) == ["mine", "random"]
    assert [run.corpus.labels for run in load_runs(tmp_path)] == [["LOC"], ["LOC"]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:-9], "is damaged"),
        (lambda text: "[]", "is damaged"),
        (lambda text: json.dumps(json.loads(text) | {"curve": [{"words": 1}]}), "is damaged"),
        (lambda text: json.dumps(json.loads(text) | {"seconds": "long"}), "is damaged"),
        (lambda text: json.dumps(json.loads(text) | {"format": 3}), "has format 3"),
    ],
)
def test_a_damaged_run_is_refused_by_a_report_and_replaced_by_a_simulation(quick, tmp_path, change, message):
    runs = quick(tmp_path, budget=60)
    (path,) = tmp_path.glob("runs/*")
    path.write_text(change(path.read_text()))
    with pytest.raises(AlframeError, match=message):
        load_runs(tmp_path)
    quick(tmp_path, budget=60)
    assert untimed(load_runs(tmp_path)) == untimed(runs)


def test_a_plugin_file_travels_with_the_work(tmp_path):
    plugins = experiment._Plugins(write_plugin(tmp_path)["registry"])
    (tmp_path / "mine.py").unlink()
    assert plugins.registry().entry("scorer", "newest").factory.__name__ == "Newest"


def test_local_workers_give_the_same_runs_though_one_is_killed(quick, tmp_path):
    expected = quick(**write_plugin(tmp_path))
    (tmp_path / "die").touch()
    assert untimed(quick(**write_plugin(tmp_path), jobs=2)) == untimed(expected)
    assert not (tmp_path / "die").exists()


@pytest.mark.slow
def test_a_dask_cluster_gives_the_same_runs_though_a_worker_is_killed(quick, tmp_path):
    distributed = pytest.importorskip("distributed")
    expected = quick(**write_plugin(tmp_path))
    (tmp_path / "die").touch()
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, local_directory=tmp_path, **loopback) as cluster:
        runs = quick(**write_plugin(tmp_path), scheduler=cluster.scheduler_address)
        heard = []
        told = parallel_map(tell, range(20), cluster.scheduler_address, listener=heard.append)
        assert list(told) == [None] * 20
    assert untimed(runs) == untimed(expected)
    assert not (tmp_path / "die").exists()
    assert set() < set(heard) <= set(range(20))


def test_the_curve_equals_that_of_an_independent_oracle(quick, shared, monkeypatch):
    monkeypatch.syspath_prepend(shared / "judge")
    corpora, judge = importlib.import_module("corpora"), importlib.import_module("replay")
    pool, test = (shared / f"corpora/conll2003/{split}.conll.gz" for split in ("dev", "test"))
    labels = ["ORG", "PER"]
    splits = (corpora.read(path, "ner", labels, "utf-8", limit) for path, limit in ((pool, 5001), (test, None)))
    rounds = judge.alframe_rounds(corpora.Case("ner", labels, *splits), 800, seed=0)
    expected = {words: pytest.approx(score, abs=1e-3) for words, score, _ in rounds}
    dataset = load_dataset(pool, test, labels, pool_words=5000)
    (run,) = quick(dataset=dataset, initial=0, batch=30, budget=max(expected))
    assert {point.words: point.score for point in run.curve[1:]} == expected
