"""Does the estimate tell the truth? Simulated projects, each scored on documents that it never had.

python estimate.py --dev --seeds 2        the corpora's dev halves: use these while changing anything
python estimate.py --seeds 7
python estimate.py --recipe encoder --corpora conll2003 jnlpba clean llm --seeds 1

A corpus is split into the project's documents and the new ones at random. The person is the judge's skimmer.
"""

import argparse
import json
import logging
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack
from functools import cache
from itertools import accumulate, groupby, pairwise
from pathlib import Path
from unittest import mock

import harness  # noqa: F401 (puts the judge on the path)
import numpy as np
from attrs import evolve
from clock import READERS
from corpora import CORPORA, EXTRA, POOL_WORDS, read, word_lists
from threadpoolctl import threadpool_limits

import alframe
from alframe import Mention, Source, Statement
from alframe.project import Answer, Project
from alframe.project.dealing.questions import Questions
from alframe.project.training.estimating import estimating, true_spans
from alframe.project.training.following import ProjectLoop
from alframe.project.training.report import Report
from alframe.project.views.intervals import ratios, tally
from alframe.text.documents import join_tokens
from alframe_plugins.steps.calibrating import Calibrate

NEWS, ABSTRACTS, DISEASES, NOVELS, WIKI, WEB = "conll2003", "jnlpba", "ncbi-disease", "litbank", "wikigold", "uner-ewt"
FILES = {
    NEWS: [CORPORA / "conll2003/train.conll.gz"],
    ABSTRACTS: [CORPORA / "jnlpba/train.tsv.gz"],
    DISEASES: [CORPORA / "ncbi-disease/train.tsv.gz"],
    NOVELS: sorted((EXTRA / "litbank").glob("*.gz")),
    WIKI: [CORPORA / "wikigold/train.conll.gz"],
    WEB: sorted((CORPORA / "uner-ewt").glob("*.gz")),
}
# For each kind of project, the corpora (or sources of guesses) that it is tried on.
KINDS = {
    "plain": [NEWS, ABSTRACTS, DISEASES, NOVELS, WIKI, WEB],
    "labelled": [NEWS, ABSTRACTS, DISEASES, NOVELS, WIKI],
    "file and texts": [(NEWS, WIKI), (WIKI, NEWS), (NEWS, WEB), (ABSTRACTS, ABSTRACTS)],
    "good guesses": ["clean", "best-crowd", "conll"],
    "poor guesses": ["llm", "crowd", "gazetteer"],
    "word lists": [NEWS, ABSTRACTS, DISEASES, WIKI],
    "few long": [NOVELS, NEWS, ABSTRACTS, NOVELS],
    "added": [(NEWS, WIKI), (WIKI, WEB), (NEWS, NOVELS), (WEB, NEWS)],
}
MINUTES, NEW_WORDS, STRETCH = (15, 30, 60), 40_000, 40
PACE = READERS["skimmer"]


@cache
def documents_of(*paths):
    """Labelled documents. A file with no marks between its texts gives stretches of many."""
    documents = []
    for path in paths:
        split = read(path, "nested" if path.parent.name == NOVELS else "ner", None, "utf-8", POOL_WORDS)
        split.spans = [[span for span in row if is_outermost(span, row)] for row in split.spans]
        numbers = split.documents if any(split.documents) else np.arange(len(split.tokens)) // STRETCH
        for _, rows in groupby(zip(numbers, split.tokens, split.spans, strict=True), lambda row: row[0]):
            documents.append(document_of([row[1:] for row in rows]))
    return documents


def is_outermost(span, spans):
    return not any(
        (a - b, label) < (span[0] - span[1], span[2]) for a, b, label in spans if a < span[1] and span[0] < b
    )


def document_of(sentences):
    text = join_tokens([words for words, _ in sentences])
    origins, places = accumulate((len(words) for words, _ in sentences), initial=0), text.tokens.tolist()
    rows = zip(origins, sentences, strict=False)
    spans = [Mention(places[at + a][0], places[at + b - 1][1], label) for at, (_, row) in rows for a, b, label in row]
    return evolve(text, spans=spans, labelled=[(0, len(text.text))])


def joined(documents):
    """As one long document."""
    corpus = alframe.Corpus.from_documents(documents)
    edges = corpus.sentence_offsets.tolist()
    spans = [corpus.spans.touching(a, b).triples(a) for a, b in pairwise(edges)]
    return document_of([(corpus.tokens(number), row) for number, row in enumerate(spans)])


def bare(documents):
    return [evolve(document, spans=(), labelled=()) for document in documents]


def words_in(documents):
    return sum(len(document.tokens) for document in documents)


def first(documents, words):
    """The first that have about so many words, and the rest."""
    count = int(np.searchsorted(np.cumsum([len(document.tokens) for document in documents]), words)) + 1
    return documents[:count], documents[count:]


class Trial:
    """One project, with a person who knows the truth."""

    def __init__(self, folder, rng, args):
        self.folder, self.rng, self.args, self.truth, self.new = folder, rng, args, {}, []
        self.project, self.model, self.seconds = None, None, 0

    def draw(self, documents, words=None):
        """Documents for the project, and others. With --dev they come from one half of a large corpus."""
        documents = list(
            {document.text: document for document in documents if document.text not in self.truth}.values()
        )
        if words_in(documents) > 120_000:
            documents = documents[self.args.dev :: 2]
        documents = [documents[i] for i in self.rng.permutation(len(documents))]
        words = min(words or self.rng.choice(self.args.words), words_in(documents) // 2)
        texts, rest = first(documents, words)
        self.truth |= {document.text: document for document in texts}
        return texts, rest

    def add(self, documents, labels=()):
        if self.project:
            self.project.add(documents)
        else:
            self.project = Project.create(self.folder, documents, labels, recipe=self.args.recipe, complete=True)
        self.model = None

    def follow(self):
        self.model = self.model or ProjectLoop(self.project, held_out=self.project.audit.held_out)
        self.model.catch_up(self.project)

    def label(self, minutes):
        project, dealer = self.project, Questions(self.project, time.monotonic)
        while self.seconds < 60 * minutes:
            self.follow()
            report = Report(learned=project.log.last, questions={"": self.model.ask(60)})
            for _ in range(max(15, project.log.answers // 6)):
                if self.seconds >= 60 * minutes or not (ask := dealer.next("ann", report)):
                    return
                spans = self.truth[project.texts.documents[ask.document].text].spans
                start, end = alframe.widened(ask.start, ask.end, spans)
                spans = [span for span in spans if start <= span[0] < end and span[2] in project.labels.names]
                asked, length = len(range(*project.layout.flat(ask.document, start, end))), project.pool.tokens
                seconds = PACE.seconds(asked, len(length(ask.sentence)), spans, list(ask.suggestion))
                place, key = [(start, end)], f"k{project.log.last}"
                project.answer(Answer("ann", key, ask.document, place, spans, origin=ask.origin, seconds=seconds))
                dealer.holds.release("ann")
                self.seconds += seconds

    def row(self):
        self.follow()
        project, began = self.project, time.process_time()
        with mock.patch("alframe.project.training.estimating.tally", wraps=tally) as tallying:
            [*_, found] = [None, *estimating(project, self.model)]
        row = {"minutes": round(self.seconds / 60), "seconds": time.process_time() - began}
        if not (found and found["stands_for"] == "all"):
            return row | {"known": bool(found)}
        new = alframe.Corpus.from_documents(self.new)
        tagger = self.saved_tagger()
        row |= {"truth": alframe.score(new.spans.only(tagger.labels), tagger.best(new)).f1, **found["f1"]}
        texts = alframe.Corpus.from_documents([self.truth[text.text] for text in project.texts.documents])
        gold = evolve(texts.spans, characters=None).only(tagger.labels)
        given = project.standing.flat_spans(project.standing.spans).only(tagger.labels)
        filled = alframe.Spans.union([given, tagger.best(texts).within(~project.standing.settled)])
        row |= {"pool": found["pool_f1"] | {"truth": alframe.score(gold, filled).f1}, "before": self.width_before()}
        return row | {"in_full": self.in_full(gold, tallying.call_args_list[0].args[3])}

    def saved_tagger(self):
        """To save time it has no card, nor confidences unless they decide what an encoder reads."""
        with ExitStack() as patches:
            patches.enter_context(mock.patch("alframe.project.project.with_card", lambda project, tagger, *_: tagger))
            if not self.project.stand_in:
                patches.enter_context(mock.patch.object(Calibrate, "apply", lambda step, tagger, training: tagger))
            return self.project.tagger()

    def in_full(self, gold, predicted):
        """The estimate if every sentence of the withheld documents were labelled. It has the bias, and less noise."""
        project = self.project
        sample, groups = project.audit.test(project.standing), project.audit.groups
        weights = np.bincount(groups[sample.sentences], sample.weights, groups.max() + 1)[groups]
        counts = tally(project.pool, np.arange(len(groups)), gold, predicted).sum(axis=1)
        return ratios(weights / np.bincount(groups)[groups] @ counts)[2]

    def width_before(self):
        """Of release 0.2.0's interval: the rounds' own tags for the test sentences, resampled by sentence."""
        project, rng = self.project, np.random.default_rng(0)
        sentences = project.audit.sample(project.standing)
        sentences = sentences[project.audit.held_out[sentences]]
        counts = tally(project.pool, sentences, true_spans(project, sentences), self.model.predict()).sum(axis=1)
        drawn, doubt = rng.exponential(size=(2000, len(counts))) @ counts, rng.exponential(size=(2000, 1))
        return np.quantile(ratios(drawn + doubt)[2], 0.975) - np.quantile(ratios(drawn + doubt * (0, 1, 1))[2], 0.025)


def labels_of(documents):
    return sorted({span[2] for document in documents for span in document.spans})


def rows_of(trial, kind, case):
    """Sets the project up, and gives a row for each time that its estimate is looked at."""
    names = case if isinstance(case, tuple) else (case,)
    corpus = documents_of(EXTRA / "noisebench/conll.conll.gz") if "guesses" in kind else documents_of(*FILES[names[0]])
    texts, rest = trial.draw(corpus, trial.rng.integers(3, 9) * 2_000 if kind == "few long" else None)
    labels, trial.new = labels_of(corpus), first(rest, NEW_WORDS)[0]
    if kind == "few long" and case != NOVELS:  # one text with no marks, or three
        pieces = 1 if case == NEWS else 3
        texts = [joined(texts[piece::pieces]) for piece in range(pieces)]
        trial.truth |= {document.text: document for document in texts}
    if isinstance(case, tuple):
        other, others = trial.draw(documents_of(*FILES[case[1]]))
        labels = [label for label in labels if label in labels_of(others)]
    trial.add(texts if kind in ("labelled", "file and texts") else bare(texts), labels)
    if kind == "labelled":
        yield trial.row()
        return
    if kind == "file and texts":
        trial.add(bare(other))
        trial.new = first(others, NEW_WORDS)[0]
        assert "value" not in trial.row()
    elif "guesses" in kind:
        guessed = {text.text: text.spans for text in documents_of(EXTRA / f"noisebench/{case}.conll.gz")}
        said = [Statement(Source(case, "guess"), text.labelled, guessed[text.text]) for text in texts]
        trial.project.add_guesses({number: [statement] for number, statement in enumerate(said)})
    elif kind == "word lists":  # a published list, or the names of documents that are in neither set
        lists, spare = defaultdict(set), first(rest, 6_000)[0]
        trial.new = first(rest[len(spare) :], NEW_WORDS)[0]
        for text in spare:
            for start, end, label in text.spans:
                lists[label].add(text.text[start:end])
        for label, words in (word_lists(case) or lists).items():
            trial.project.edit_label(label, words=sorted(words))
    elif kind == "added":
        trial.label(MINUTES[0])
        trial.add(bare(other))
        assert "value" not in trial.row()
        scale = min(words_in(trial.new) / words_in(texts), words_in(others) / words_in(other))
        trial.new = [*first(trial.new, scale * words_in(texts))[0], *first(others, scale * words_in(other))[0]]
    for minutes in MINUTES[::2] if kind == "plain" else [trial.rng.choice(MINUTES[kind == "added" :])]:
        trial.label(minutes)
        yield trial.row()


def summary(name, rows):
    shown = [row for row in rows if "value" in row]
    cells = [name, len({row["project"] for row in rows}), f"{len(shown)} of {len(rows)}"]
    for figures in (shown, [row["pool"] for row in shown]):
        table = 100 * np.array([[figure[key] for key in ("low", "value", "high", "truth")] for figure in figures])
        low, value, high, truth = table.reshape(-1, 4).T
        holds = (low - 0.05 <= truth) & (truth <= high + 0.05)
        cells += [f"{holds.mean():.0%}", f"{np.mean(high - low):.0f}", mean(value - truth)]
        if figures is shown:
            cells.append(mean([100 * row["in_full"] for row in shown] - truth))
    return "| " + " | ".join(map(str, cells)) + " |"


def mean(errors):
    return f"{errors.mean():+.1f} ± {errors.std() / np.sqrt(len(errors)):.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--corpora", nargs="+", help="only these")
    parser.add_argument("--seeds", type=int, default=7)
    parser.add_argument("--words", type=int, nargs="+", default=[8_000, 15_000, 30_000], help="the sizes of a batch")
    parser.add_argument("--dev", action="store_true")
    parser.add_argument("--recipe", default="default")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--rows", type=Path, help="a file of JSON Lines to add the rows to")
    args, rows = parser.parse_args(), []
    threadpool_limits(1)
    logging.disable()
    seeds = range(args.first_seed, args.first_seed + args.seeds)
    for seed, kind in ((seed, kind) for seed in seeds for kind in args.kinds):
        for number, case in enumerate(KINDS[kind]):
            if args.corpora and case not in args.corpora:
                continue
            with tempfile.TemporaryDirectory() as scratch:
                rng = np.random.default_rng([args.dev, seed, list(KINDS).index(kind), number])
                trial, name = Trial(Path(scratch, "p"), rng, args), f"{kind} {number} {seed}"
                for row in rows_of(trial, kind, case):
                    rows.append(
                        row | {"kind": kind, "case": case, "project": name, "words": len(trial.project.pool.words)}
                    )
                    if args.rows:
                        with args.rows.open("a") as file:
                            print(json.dumps(rows[-1]), file=file)
                trial.project.close()
    report(rows)


def report(rows):
    print("| Kind | Projects | Figures | Covered | Width | Error | In full | Pool: covered | Width | Error |")
    print("|---" * 10 + "|")
    for kind in dict.fromkeys(row["kind"] for row in rows):
        print(summary(kind, [row for row in rows if row["kind"] == kind]))
    print(summary("all", rows))
    if late := [row for row in rows if row["kind"] == "plain" and row["minutes"] > MINUTES[0] + 1 and "value" in row]:
        now, before = np.mean([(row["high"] - row["low"], row["before"]) for row in late], axis=0)
        print(f"After an hour, a plain project's interval is {now / before:.2f} times as wide as in release 0.2.0.")
    print(f"An estimate took {np.mean([row['seconds'] for row in rows]):.1f} s of one core.")


if __name__ == "__main__":
    main()
