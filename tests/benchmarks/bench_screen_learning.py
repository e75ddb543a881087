"""A project that is driven over HTTP learns as the bare loop does, and its audit tells the truth."""

import tempfile
from pathlib import Path

import numpy as np
from harness import SHARED, Figure
from screen_tools import Oracle, make_project, serving

import alframe
from alframe.project import Project
from alframe.project.training.following import ProjectLoop
from alframe.project.views.audit import Audit, estimate, on_the_pool

NAME, WORDS, SEEDS = "ncbi-disease", 8000, 3
ANSWERS_A_ROUND = 30  # as in replay.py; a person is slower, and gets more rounds
MODELS, AUDITS_A_MODEL, AUDIT_SENTENCES = 20, 5, 80  # about an hour's audit


def run():
    gold, test = (alframe.read(SHARED / "corpora" / NAME / f"{split}.tsv.gz") for split in ("train", "test"))
    yield from learning(gold, test)
    yield from audits(gold)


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


def audits(gold):
    """Each model is taught 1,000 to 8,000 words with its audit held out. Its audits are separate parts of that."""
    holds, errors = [], []
    for seed, words in enumerate(np.geomspace(1000, WORDS, MODELS)):
        audit = Audit(gold, seed, np.empty(0, int))
        loop = taught(gold, audit.held_out, words, seed)
        predicted, answers = loop.predict(), loop.labels.span_counts().sum()
        truth = alframe.score(gold.spans, predicted).f1
        for sample in np.split(audit.order[: AUDITS_A_MODEL * AUDIT_SENTENCES], AUDITS_A_MODEL):
            f1 = on_the_pool(estimate(gold, sample, gold.spans, predicted)["f1"], answers, len(predicted) - answers)
            holds.append(f1["low"] <= truth <= f1["high"])
            errors.append((f1["value"] - truth, f1["high"] - f1["low"]))
    bias, width = 100 * np.mean(errors, axis=0)
    work = f"{NAME}, {len(holds)} audits of {AUDIT_SENTENCES} sentences"
    yield Figure("95% intervals for the pool that miss its true F1", work, holds.count(False), "audits", 10)
    yield Figure("The estimate less that F1, on average", work, bias, "points")
    yield Figure("Width of the interval, on average", work, width, "points")


def taught(gold, held_out, words, seed):
    loop, offsets = alframe.Loop(gold, gold.spans.names, seed=seed), gold.sentence_offsets.tolist()
    exclude = [(sentence, 0, offsets[sentence + 1] - offsets[sentence]) for sentence in np.flatnonzero(held_out)]
    while (known := len(loop.labels.taught())) < words:
        for question in loop.query(max(ANSWERS_A_ROUND, known // 50), exclude):
            origin = offsets[question.sentence]
            spans = gold.spans.touching(origin + question.start, origin + question.end).triples(origin)
            start, end = min([question.start, *(s[0] for s in spans)]), max([question.end, *(s[1] for s in spans)])
            loop.teach(question.sentence, start, end, spans)
    return loop
