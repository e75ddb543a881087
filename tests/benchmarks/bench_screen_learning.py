"""A project that is driven over HTTP learns as the bare loop does."""

import tempfile
from pathlib import Path

import numpy as np
from harness import SHARED, Figure
from screen_tools import Oracle, make_project, serving

import alframe
from alframe.project import Project
from alframe.project.training.following import ProjectLoop

NAME, WORDS, SEEDS = "ncbi-disease", 8000, 3
ANSWERS_A_ROUND = 30  # as in replay.py; a person is slower, and gets more rounds


def run():
    gold, test = (alframe.read(SHARED / "corpora" / NAME / f"{split}.tsv.gz") for split in ("train", "test"))
    yield from learning(gold, test)


def learning(gold, test):
    from corpora import load
    from replay import alframe_rounds, mean_curve

    case = load(NAME)
    replay = mean_curve(lambda seed: alframe_rounds(case, WORDS, seed), WORDS, SEEDS)[WORDS][0]
    ours = np.mean([over_http(gold, test, seed) for seed in range(SEEDS)])
    work = f"{NAME}, {WORDS:,} trained words, {SEEDS} seeds"
    yield Figure("Test F1 of replay.py", work, replay, "points")
    yield Figure("Test F1 of a project over HTTP, audit left out", work, ours, "points")
    yield Figure("The project's shortfall", work, replay - ours, "points", 2)


def over_http(gold, test, seed):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "project")
        truth = make_project(folder, gold, list(gold.spans.names))
        with Project.open(folder) as project:
            with project.changing():
                project.store.set(seed=seed)
                project.set_strategy("default")  # replay.py's, which spends words and not minutes
            with serving(folder) as (_, url):
                oracle, trained = Oracle(url, truth), set()
                while len(trained) < WORDS:
                    oracle.wait_for_model()
                    card, asked = oracle.next(), 0
                    while asked < ANSWERS_A_ROUND and len(trained) < WORDS:
                        answer = oracle.answer_to(card)
                        if card["source"] != "audit":
                            trained.update((card["sentence"], i) for i in range(answer["start"], answer["end"]))
                            asked += 1
                        card = oracle.call("answer", answer)["card"]
        with Project.open(folder) as project:
            model = ProjectLoop(project, held_out=project.audit.held_out)
            model.catch_up(project)
    return 100 * alframe.score(test.spans, model.loop.tagger().predict(test)).f1
