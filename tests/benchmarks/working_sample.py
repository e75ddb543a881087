"""What the working sample costs and saves: `curves`, `rare` and `reading`. docs/large.md has the figures."""

import argparse
import tempfile
import time
import uuid

import harness  # noqa: F401 (puts the judge on the path)
import numpy as np
from attrs import evolve
from clock import READERS
from corpora import CORPORA, Split, read
from corpus_tools import case, corpus_of

import alframe
from alframe.project import Answer, Project
from alframe.project.log import places
from alframe.project.training import sample
from alframe.project.training.following import ProjectLoop
from alframe.project.training.scouting import Scout

MINUTES = (5, 15, 30)
FILLERS = ("conll2003", "conll2000", "ncbi-disease", "wikigold", "wnut17")


class Person:
    """Labels a project of the corpus `gold` at the skimmer's pace, with the scout at work as it is on the screen."""

    def __init__(self, folder, gold, labels, recipe, seed, task="ner", scouts=True):
        labelled = {own.text: own for own in gold.to_documents(gold.spans.only(labels))}
        self.truth = list(labelled.values())
        with Project.creating(folder, task) as project:
            project.store.set(seed=seed)
            project.set_recipe(recipe)
            project.add_labels(labels)
            project.add(evolve(own, spans=(), labelled=()) for own in self.truth)
        self.project, self.scout, self.scouts = Project.open(folder), Scout(), scouts
        self.project.store.run("PRAGMA synchronous = OFF")
        self.model, self.seconds = None, 0.0

    def work(self, minutes):
        while self.seconds < 60 * minutes:
            for question in self.caught_up().ask(max(10, self.project.log.answers // 20)):
                if self.seconds < 60 * minutes:
                    self.answer(question.sentence, question.start, question.end, question.suggestion)
        return self.caught_up()

    def caught_up(self):
        project, model = self.project, self.model
        reads = bool(project.stand_in and model and not model.is_whole)
        if self.scouts and self.scout.is_due(project, reads):
            self.scout.look(project, held_out=True, reads=reads)
        more = self.scout.sentences if project.stand_in else np.arange(len(project.pool))
        if not (model and model.is_current(project) and model.has(more)):
            self.model = ProjectLoop(project, None, project.audit.held_out, more)
        self.model.catch_up(project)
        return self.model

    def answer(self, sentence, start, end, suggestion=()):
        layout = self.project.layout
        document, (first, last) = layout.document_of(sentence), layout.extent(sentence)
        spans = [span for span in self.truth[document].spans if first <= span[0] < last]
        place = alframe.widened(*layout.characters(sentence, start, end), spans)
        spans = [tuple(span) for span in spans if place[0] <= span[0] < place[1]]
        offered = [(*layout.characters(sentence, *span[:2]), span[2]) for span in suggestion]
        start, end = layout.within(sentence, *place)
        self.seconds += READERS["skimmer"].seconds(end - start, len(layout.tokens(sentence)), spans, offered)
        self.project.answer(Answer("ann", uuid.uuid4().hex, document, [place], spans))


def curves(options, name, seed, folder):
    """F1 by minutes. The tagger is the one that the estimate measures."""
    found = case(name, options.dev)
    person, test = (
        Person(folder, corpus_of(found.pool), found.labels, options.recipe, seed, found.task),
        corpus_of(found.test),
    )
    for minutes in MINUTES:
        model = person.work(minutes)
        tagger = model.loop.quick_tagger(test)
        tagger.features.transform(test)  # keeps its vectors
        yield round(100 * alframe.score(test.spans, tagger.best(test)).f1, 1), len(model.loop.pool.words)


def rare(options, name, seed, folder):
    """How many examples are found by each minute, after three that a search gave."""
    label, gold = name.partition(":")[2], diluted(name, options.words)
    person = Person(folder, gold, [label], options.recipe, seed, scouts=not options.no_scout)
    having = [number for number, own in enumerate(person.truth) if own.spans]
    for number in np.random.default_rng(seed).choice(having, 3, replace=False).tolist():
        person.project.bring_in([number])
        [sentence] = person.project.layout.touching(number, *person.truth[number].spans[0][:2])
        person.answer(sentence, 0, len(person.project.layout.tokens(sentence)))
    for minutes in MINUTES:
        model = person.work(minutes)
        yield person.project.standing.counts[label], len(model.loop.pool.words)


def diluted(name, words):
    """All of a corpus, among random runs of the sentences of others."""
    folder, label = name.split(":")
    whole, others, rng = joined([folder], label), joined(FILLERS, label).tokens, np.random.default_rng(0)
    size = sum(map(len, whole.tokens))
    while size < words:
        run = others[rng.integers(len(others)) :][: rng.integers(8, 16)]
        whole.tokens += run
        whole.spans += [[]] * len(run)
        whole.documents += [size] * len(run)
        size += sum(map(len, run))
    return corpus_of(whole)


def joined(folders, label):
    whole = Split([], [], [])
    for path in (path for folder in folders for path in sorted((CORPORA / folder).glob("*.gz"))):
        split = read(path, "ner", [label], "utf-8", None)
        whole.tokens += split.tokens
        whole.spans += split.spans
        whole.documents += [(path, document) for document in split.documents]
    return whole


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=["curves", "rare"])
    parser.add_argument("corpora", nargs="+")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--recipe", default="encoder")
    parser.add_argument("--words", type=int, default=2_500_000, help="of the collection, for `rare`")
    parser.add_argument("--everything", action="store_true", help="with no bound on the pool or the sample")
    parser.add_argument("--no-scout", action="store_true")
    parser.add_argument("--dev", action="store_true")
    options = parser.parse_args()
    if options.everything:
        places.POOL_WORDS = sample.WHOLE_WORDS = 10**12
    for name in options.corpora:
        for seed in options.seeds:
            began = time.process_time()
            with tempfile.TemporaryDirectory() as folder:
                found = list(globals()[options.study](options, name, seed, folder))
            print(name, f"seed {seed}", *found, f"{time.process_time() - began:.0f} s", flush=True)


if __name__ == "__main__":
    main()
