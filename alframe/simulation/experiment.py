"""Runs a grid of methods and seeds, and keeps each run as soon as it ends."""

import hashlib
import math
import os
import sys
from collections.abc import Generator, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from tqdm import tqdm

from alframe import AlframeError, Registry
from alframe.disk import cache_folder, replacing
from alframe.parallel import parallel_map
from alframe.simulation.datasets import Dataset
from alframe.simulation.facts import BUDGET as FACT_BUDGET
from alframe.simulation.hints import Hints
from alframe.simulation.methods import Name, Pace, check_count, grid, reader_of
from alframe.simulation.replay import replay, start_loop
from alframe.simulation.runs import Run, save_manifest, save_run, stored_run

BUDGET = 16_000  # words
INITIAL_SENTENCES = 10
TRIAL_SENTENCES = 20


def simulate(
    datasets: Dataset | Sequence[Dataset],
    out: str | os.PathLike[str] | None = None,
    *,
    strategies: Sequence[Name] = (),
    learners: Sequence[str] = (),
    recipes: Sequence[Name] = ("default",),
    sweep: Mapping[str, Sequence[Any]] | None = None,
    budget: int | None = None,
    minutes: float | None = None,
    paces: Sequence[Pace] = (),
    batch: int | None = None,
    initial: int | None = None,
    seeds: int = 3,
    full: bool = True,
    registry: Registry | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> list[Run]:
    """A run for each dataset, method and seed and, with `full`, one on the whole pool for each model.

    With no `strategies`, the recipe's own is compared with "random", or, by minutes, with "minutes" and
    "random-sentence". Runs are stored in the folder `out`, and any that it holds for the same corpus, settings and
    code are not run again.

    A run ends after `budget` words (16,000 if neither is given) or `minutes`. Minutes are counted under each of
    `paces`: a cost plugin's name, or a table with its "name" and options. A run starts from `initial` random sentences:
    by default 10, or none where there are minutes or guesses.
    """
    check_count("seeds", seeds)
    if budget is not None:
        check_count("budget", budget)
    if minutes is not None and not (isinstance(minutes, int | float) and 0 < minutes < math.inf):
        raise AlframeError(f"minutes cannot be {minutes!r}. Give a number above 0.")
    registry = registry or Registry()
    readers = [reader_of(registry, pace) for pace in _listed(paces) or ["pace"]]
    if len(readers) > 1 and not minutes:
        raise AlframeError("Several paces give the same curves by words. Give --minutes, or one --pace.")
    by_key = {each.facts.key: each for each in ([datasets] if isinstance(datasets, Dataset) else datasets)}
    # None stands for the recipe's own.
    usual = ["minutes", None, "random-sentence"] if minutes else [None, "random"]
    choices = (_listed(recipes) or ["default"], _listed(learners) or [None], _listed(strategies) or usual)
    plans: dict[str, Run] = {}
    for dataset in by_key.values():
        facts, hints = dataset.facts, dataset.hints
        usual_start = 0 if minutes or hints.sources or facts.asked else INITIAL_SENTENCES
        settings = {"batch": batch, "initial": usual_start if initial is None else initial}
        if facts.asked and minutes:
            raise AlframeError("Questions about facts are counted, not timed. Give --budget in place of --minutes.")
        words = budget or (facts.pool_words if minutes else FACT_BUDGET if facts.asked else BUDGET)
        for method in grid(registry, facts.task, *choices, sweep or {}, settings, hints):
            whole = Run(corpus=facts, method=method, seed=0, budget=None)
            curves = [
                replace(whole, seed=seed, budget=words, minutes=minutes and float(minutes), reader=reader)
                for reader, seed in product(readers, range(seeds))
            ]
            for plan in [whole, *curves] if full else curves:
                plans.setdefault(plan.file_name, plan)
    return _carry_out(plans, by_key, None if out is None else Path(out), registry, scheduler, jobs)


def _carry_out(
    plans: Mapping[str, Run],
    datasets: Mapping[str, Dataset],
    folder: Path | None,
    registry: Registry,
    scheduler: str | None,
    jobs: int | None,
) -> list[Run]:
    """Each plan's run: the one that the folder holds, or else a new one, which is stored as soon as it ends."""
    runs = {name: run for name, plan in plans.items() if folder and (run := stored_run(plan, folder))}
    pending = [plan for name, plan in plans.items() if name not in runs]
    _try_methods(pending, datasets, registry)
    if folder:
        _announce(folder, len(runs), len(plans))
        save_manifest(list(plans.values()), folder)
        for run in runs.values():
            save_run(run, folder)  # its corpus or method may have a new name
    with closing(_play(pending, datasets, registry, scheduler, jobs)) as played:
        for run in played:
            runs[run.file_name] = run
            if folder:
                save_run(run, folder)
    return [runs[name] for name in plans]


def _listed(values: Any) -> list[Any]:
    return [values] if isinstance(values, str | os.PathLike | Mapping) else list(values)


def _try_methods(plans: Iterable[Run], datasets: Mapping[str, Dataset], registry: Registry) -> None:
    """Refuse a bad option, or a learner that does not suit a strategy, before hours go into the other methods."""
    for plan in {plan.method.key: plan for plan in plans}.values():
        pool = datasets[plan.corpus.key].pool
        start_loop(plan, pool.select(range(min(len(pool), TRIAL_SENTENCES))).unlabelled(), registry, Hints())


def _announce(folder: Path, reused: int, planned: int) -> None:
    others = len(list(folder.glob("runs/*.json"))) - reused
    if reused:
        print(f"Resuming: {reused} of {planned} runs are already in {folder}.", file=sys.stderr)
    if others and reused < planned:
        print(f"Not reusing {others} stored runs, whose corpus, settings or code differ.", file=sys.stderr)


def _play(
    plans: list[Run], datasets: Mapping[str, Dataset], registry: Registry, scheduler: str | None, jobs: int | None
) -> Generator[Run, None, None]:
    # Full-data fits go first, as they can be the longest. Then seed by seed, so that a part is still a comparison.
    plans = sorted(plans, key=lambda plan: (plan.budget is not None, plan.seed))
    with closing(_Progress(plans)) as progress:
        work = partial(_replay_anywhere, datasets, _Plugins(registry))
        with closing(parallel_map(work, plans, scheduler, jobs, ordered=False, listener=progress.update)) as runs:
            for run in runs:
                progress.finish(run.file_name)
                yield run


def _replay_anywhere(datasets: Mapping[str, Dataset], plugins: "_Plugins", plan: Run) -> Run:
    return replay(plan, datasets[plan.corpus.key], plugins.registry())


class _Plugins:
    """Those that are not installed travel with the work: a worker may be on another machine, or a file since edited."""

    def __init__(self, registry: Registry) -> None:
        self._sources = {file: file.read_bytes() for file in registry.files if file.is_file()}
        loadable = {entry.distribution for entry in Registry(registry.files).entries()}
        self._entries = [entry for entry in registry.entries() if entry.distribution not in loadable]

    def registry(self) -> Registry:
        files = []
        for file, source in self._sources.items():
            if not file.is_file() or file.read_bytes() != source:
                file = cache_folder("plugins") / f"{hashlib.sha256(source).hexdigest()[:16]}-{file.name}"
                with replacing(file) as draft:
                    draft.write_bytes(source)
            files.append(file)
        registry = Registry(files)
        for entry in self._entries:
            registry.register(entry.kind, entry.name, entry.factory)
        return registry


class _Progress:
    """A bar for the whole grid, and one for each run in progress."""

    def __init__(self, plans: list[Run]) -> None:
        self._waiting = {plan.file_name: plan for plan in plans}
        self._bars: dict[str, tqdm] = {}
        self._total = tqdm(total=len(plans), desc="Runs", unit="run", smoothing=0, disable=None if plans else True)

    def update(self, message: tuple[str, float]) -> None:
        name, share = message
        if plan := self._waiting.get(name):
            if name not in self._bars:
                title = f"{plan.method.strategy}, seed {plan.seed}"
                self._bars[name] = tqdm(total=1, desc=title, bar_format="{l_bar}{bar}|", leave=False, disable=None)
            self._bars[name].update(min(share, 1) - self._bars[name].n)

    def finish(self, name: str) -> None:
        del self._waiting[name]
        if name in self._bars:
            self._bars.pop(name).close()
        self._total.update()

    def close(self) -> None:
        for bar in [*self._bars.values(), self._total]:
            bar.close()
