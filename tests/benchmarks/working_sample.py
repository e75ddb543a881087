"""What the working sample and the student cost and save. docs/large.md has the figures.

    python tests/benchmarks/working_sample.py labelled|finished|reading|rare CORPUS... [--dev] [--everything]
    python tests/benchmarks/working_sample.py peers CORPUS --seeds 0      (needs only spaCy's two models besides)

Each study is a function below. Set OMP_NUM_THREADS=1, since times are the processor's.
"""

import argparse
import os
import tempfile
import time
import uuid
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import harness  # noqa: F401 (puts the judge on the path)
import numpy as np
from attrs import evolve
from clock import READERS
from corpora import CORPORA, Split, read
from corpus_tools import case, corpus_of

import alframe
from alframe.models.featuring import in_passing
from alframe.project import Answer, Project
from alframe.project.log import places
from alframe.project.training import sample
from alframe.project.training.final import final_loop
from alframe.project.training.following import ProjectLoop
from alframe.project.training.scouting import Scout
from alframe.text.passages import even_sample
from alframe_plugins.encoder.reader import Reader

MINUTES = (5, 15, 30)
TIMED_WORDS = 6_000
FILLERS = ("conll2003", "conll2000", "ncbi-disease", "wikigold", "wnut17")


class Person:
    """Labels a project of the corpus `gold` at the skimmer's pace, with the scout at work as it is on the screen."""

    def __init__(self, folder, gold, labels, recipe, seed, task="ner", scouts=True):
        labelled = {document.text: document for document in gold.to_documents(gold.spans.only(labels))}
        self.truth = list(labelled.values())
        with Project.creating(folder, task) as project:
            project.store.set(seed=seed)
            project.set_recipe(recipe)
            project.add_labels(labels)
            project.add(evolve(document, spans=(), labelled=()) for document in self.truth)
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
        reads = bool(project.stand_in and len(project.pool.words) > sample.WHOLE_WORDS)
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


def labelled(options, name, seed, folder):
    """Makes the project of half an hour's answers, unless `--keep` has it, and gives its curve on the way."""
    if Project.is_project(folder):
        return
    found = case(name, options.dev)
    person = Person(folder, corpus_of(found.pool), found.labels, options.recipe, seed, found.task)
    test = corpus_of(found.test)
    for minutes in MINUTES:
        loop = person.work(minutes).loop
        yield f"| {minutes} minutes: F1 {kept_f1(loop.quick_tagger(test), test)}, of {len(loop.pool.words):,} words"


def finished(options, name, seed, folder):
    """F1 on new text: unpolished, as `train` saves it, and that with `--thorough`. Then the speed of those two."""
    yield from labelled(options, name, seed, folder)
    test, path = corpus_of(case(name, options.dev).test), Path(folder, "model.alf")
    with Project.open(folder) as project:
        yield f"| unpolished {kept_f1(final_loop(project, None)[0].quick_tagger(test), test)}"
        began = time.process_time()
        project.tagger().save(path)
        yield f"| trained in {time.process_time() - began:.0f} s"
    tagger = alframe.load(path)
    spans, share, speed = cold(tagger, test)
    slow = cold(tagger.thorough(), timed_part(test))[2]
    yield f"| F1 {f1(test, spans)}, thorough {kept_f1(tagger.thorough(), test)} | {share:.1%} read"
    yield f"| {speed:,.0f} words a second, thorough {slow:,.0f}: {speed / slow:.1f} times"


def kept_f1(tagger, text):
    """The text's vectors stay in the cache, for the next seed."""
    tagger.features.transform(text)
    return f1(text, tagger.best(text))


def cold(tagger, text):
    """Its spans, the share that the encoder read, and the words for each second of the processor's time."""
    with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, ALFRAME_CACHE=cache):
        began = time.process_time()
        with in_passing() as tally:
            spans = tagger.predict(text)
        return spans, tally.words_read / len(text.words), len(text.words) / (time.process_time() - began)


def timed_part(text):
    """Passages from all over it, which are enough to time a model that reads every word."""
    return text.select(even_sample(text, TIMED_WORDS / len(text.words)))


def reading(options, name, seed, folder):
    """From `init` to the tagged collection, which is the pool and the test set, or all of JNLPBA. Then thorough."""
    found = case(name, options.dev)
    whole = joined(["jnlpba"], found.labels) if name.startswith("jnlpba") else chained([found.pool, found.test])
    with counting() as read:
        person = Person(folder, corpus_of(whole), found.labels, options.recipe, seed, found.task)
        gold, steps = alframe.Corpus.from_documents(person.truth), []
        person.work(MINUTES[-1])
        steps.append(sum(read))
        tagger = person.project.tagger()
        steps.append(sum(read))
        filled = person.project.documents(tagger)
    shares = " + ".join(f"{words / len(gold.words):.1%}" for words in np.diff([0, *steps, sum(read)]))
    yield f"| {sum(read) / len(gold.words):.1%} of {len(gold.words):,} words read ({shares})"
    tagger.features.transform(gold)  # keeps its vectors for the next seed
    for documents in (filled, person.project.documents(tagger, thorough=True)):
        yield f"| F1 {f1(gold, alframe.Corpus.from_documents(documents, nested=True).spans)}"


def peers(options, name, seed, folder):
    """Words a second of spaCy's models, with only what entities need."""
    import spacy

    documents = timed_part(corpus_of(case(name, options.dev).test)).documents
    for model, needed in (("en_core_web_trf", ["transformer", "ner"]), ("en_core_web_lg", ["ner"])):
        nlp = spacy.load(model, enable=needed)
        nlp("A first call builds things.")
        began = time.process_time()
        words = sum(map(len, nlp.pipe(spacy.tokens.Doc(nlp.vocab, document.words()) for document in documents)))
        yield f"| {model}: {words / (time.process_time() - began):,.0f} words a second"


@contextmanager
def counting():
    """The words of each window that the encoder would read, had its cache been empty at the start."""
    read, kept, vectors = [], set(), Reader.vectors

    def counted(reader, network, windows, doing, keep=True):
        keys = [(window.pieces.tobytes(), window.sizes.tobytes()) for window in windows]
        read.extend(len(window.sizes) for window, key in zip(windows, keys, strict=True) if key not in kept)
        kept.update(keys * keep)
        return vectors(reader, network, windows, doing, keep)

    with mock.patch.object(Reader, "vectors", counted), mock.patch("alframe.tagging.workers.SECONDS_ALONE", np.inf):
        yield read


def f1(gold, spans):
    return round(100 * alframe.score(gold.spans, spans).f1, 2)


def rare(options, name, seed, folder):
    """How many examples are found by each minute, after three that a search gave."""
    label, gold = name.partition(":")[2], diluted(name, options.words)
    person = Person(folder, gold, [label], options.recipe, seed, scouts=not options.no_scout)
    having = [number for number, document in enumerate(person.truth) if document.spans]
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
    whole, others, rng = joined([folder], [label]), joined(FILLERS, [label]).tokens, np.random.default_rng(0)
    size = sum(map(len, whole.tokens))
    while size < words:
        run = others[rng.integers(len(others)) :][: rng.integers(8, 16)]
        whole.tokens += run
        whole.spans += [[]] * len(run)
        whole.documents += [size] * len(run)
        size += sum(map(len, run))
    return corpus_of(whole)


def joined(folders, labels):
    paths = (path for folder in folders for path in sorted((CORPORA / folder).glob("*.gz")))
    return chained(read(path, "ner", labels, "utf-8", None) for path in paths)


def chained(splits):
    whole = Split([], [], [])
    for number, split in enumerate(splits):
        whole.tokens += split.tokens
        whole.spans += split.spans
        whole.documents += [(number, document) for document in split.documents]
    return whole


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=["labelled", "finished", "reading", "rare", "peers"])
    parser.add_argument("corpora", nargs="+")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--recipe", default="encoder")
    parser.add_argument("--words", type=int, default=2_500_000, help="of the collection, for `rare`")
    parser.add_argument("--everything", action="store_true", help="with no bound on the pool or the sample")
    parser.add_argument("--no-scout", action="store_true")
    parser.add_argument("--keep", type=Path, help="a folder for the projects; `finished` takes up those that it has")
    parser.add_argument("--dev", action="store_true")
    options = parser.parse_args()
    if options.everything:
        places.POOL_WORDS = sample.WHOLE_WORDS = 10**12
    for name in options.corpora:
        for seed in options.seeds:
            began = time.process_time()
            with tempfile.TemporaryDirectory() as scratch:
                folder = Path(options.keep or scratch, f"{name.replace(':', '-')}-{seed}")
                found = list(globals()[options.study](options, name, seed, folder))
            print(name, f"seed {seed}", *found, f"{time.process_time() - began:.0f} s", flush=True)


if __name__ == "__main__":
    main()
