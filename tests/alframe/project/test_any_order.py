"""Several people, files and guesses, in any order, against a naive model that knows one word at a time.

In that model each answer is a copy of all that was on the screen. While nothing is taken back, edits mean the same.
"""

import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

import alframe
from alframe import Document, Mention, Source, Statement
from alframe.project import Answer, Project
from alframe.project.training.following import ProjectLoop
from alframe.text.resolver import resolve

TEXT = "Aaa bbb ccc. Ddd eee fff."
WORDS = [(0, 3), (4, 7), (8, 11), (13, 16), (17, 20), (21, 24)]
REGISTRY = alframe.Registry()
FILE, DISPUTED = "", "disputed"

people = st.sampled_from(["ann", "bo", "cy"])
places = st.lists(st.integers(0, 5), min_size=2, max_size=2).map(lambda ends: range(min(ends), max(ends) + 1))
choices = st.integers(0, 11)
taggings = st.lists(st.none() | choices, min_size=6, max_size=6)


class Said(NamedTuple):
    number: int
    who: str
    tags: dict  # for each word that was read, its label or None
    sought: frozenset  # labels go by the name that they were first given
    seen: int


class Naive:
    """For each word and label, every source's yes or no."""

    def __init__(self):
        self.said = []
        self.labels, self.into, self.deleted = ["kind0", "kind1"], {}, set()

    @property
    def active(self):
        return [label for label in self.labels if label not in self.into and label not in self.deleted]

    @property
    def sought(self):
        """Whoever looks for a label looks for all that were merged into it."""
        return frozenset(filter(self.now, self.labels))

    def now(self, label):
        return self.now(self.into[label]) if label in self.into else None if label in self.deleted else label

    def votes(self, word, label):
        """Whoever is overruled on a word says no more about it."""
        live = [said for said in self.said if word in said.tags]

        def overrules(one, other):
            if one.number > other.number and (one.who == other.who or other.number <= one.seen):
                return True
            return other.who == FILE != one.who

        def denies(one, other):
            tag, given = self.now(other.tags[word]), self.now(one.tags[word])
            is_crowded_out = one.who != FILE and given is not None and other.tags[word] not in one.sought
            return tag not in (None, given) and (other.tags[word] in one.sought or is_crowded_out)

        for said in live:
            above = [other for other in live if overrules(other, said)]
            if any(denies(other, said) for other in above):
                continue
            if self.now(said.tags[word]) == label:
                yield True
            elif label in map(self.now, said.sought) and not any(denies(said, other) for other in above):
                yield False

    def verdict(self, word, label):
        votes = set(self.votes(word, label))
        return DISPUTED if len(votes) > 1 else votes.pop() if votes else None


def meaning(document, labels):
    """For each word, its labels and whether it is disputed; and where each label is known."""
    found = resolve(document.said())
    known = {
        label: [any(start <= word[0] < end for start, end in found.known_for([label])) for word in WORDS]
        for label in labels
    }
    return sorted(found.spans), [dispute[:2] for dispute in found.disputes], known


class Labellers(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder, self.naive, self.keys = Path(tempfile.mkdtemp()), Naive(), map(str, range(10**6))
        self.project = Project.create(self.folder / "p", [Document(TEXT)], self.naive.labels, registry=REGISTRY)
        self.project.store.run("PRAGMA synchronous = OFF")
        self.model = None

    def teardown(self):
        try:
            self.check_export_and_import()
        finally:
            self.project.close()
            shutil.rmtree(self.folder)

    def tags(self, words, tagging):
        active = self.naive.active
        return {word: None if tagging[word] is None else active[tagging[word] % len(active)] for word in words}

    def statement(self, source, words, tags):
        spans = [Mention(*WORDS[word], label) for word, label in tags.items() if label]
        return Statement(source, [(WORDS[words[0]][0], WORDS[words[-1]][1])], spans)

    def give(self, person, words, tagging, blind):
        tags, seen = self.tags(words, tagging), None if blind else self.project.log.last
        said = self.statement(None, words, tags)
        answer = Answer(person, next(self.keys), 0, said.ranges, said.spans, seen=seen)
        number = self.project.answer(answer, answer)[0].id  # a repeated request
        self.naive.said.append(Said(number, person, tags, self.naive.sought, seen or 0))

    def exported(self, person=None):
        return meaning(self.project.documents(person=person)[0], self.naive.active)

    @rule(person=people, words=places, tagging=taggings, blind=st.booleans())
    def answer(self, person, words, tagging, blind):
        self.give(person, words, tagging, blind)

    @rule(person=people, words=places, tagging=taggings, blind=st.booleans())
    def answer_and_undo(self, person, words, tagging, blind):
        before = self.exported()
        self.give(person, words, tagging, blind)
        assert [entry.id for entry in self.project.undo(person, next(self.keys))] == [self.naive.said.pop().number]
        assert self.exported() == before

    @rule(words=places, tagging=taggings)
    def add_a_file(self, words, tagging):
        tags, last = self.tags(words, tagging), self.project.log.last
        self.project.add([Document(TEXT).saying([self.statement(Source(), words, tags)])], complete=True)
        if self.project.log.last > last:  # a repeat of the last file is not stored
            self.naive.said.append(Said(self.project.log.last, FILE, tags, self.naive.sought, 0))

    @rule(name=st.sampled_from(["llm", "tagger"]), words=places, tagging=taggings)
    def add_guesses(self, name, words, tagging):
        before = self.exported()
        self.project.add(
            [Document(TEXT).saying([self.statement(Source(name, "guess"), words, self.tags(words, tagging))])]
        )
        assert self.exported() == before

    @precondition(lambda self: len(self.naive.labels) < 5)
    @rule()
    def add_label(self):
        self.naive.labels.append(f"kind{len(self.naive.labels)}")
        self.project.add_labels(self.naive.labels[-1:])

    @precondition(lambda self: len(self.naive.active) > 1)
    @rule(which=choices, merge=st.booleans(), regret=st.booleans())
    def merge_or_delete(self, which, merge, regret):
        active, before = self.naive.active, self.exported()
        label, target = active[which % len(active)], active[(which + 1) % len(active)]
        if merge:
            self.project.merge_labels(label, target)
            self.naive.into[label] = target
        else:
            self.project.delete_label(label)
            self.naive.deleted.add(label)
        if regret:
            self.bring_back(label)
            assert self.exported() == before

    @rule(label=st.sampled_from([f"kind{number}" for number in range(5)]))
    def bring_back(self, label):
        if self.naive.into.pop(label, None):
            self.project.unmerge_label(label)
        elif label in self.naive.deleted:
            self.naive.deleted.remove(label)
            self.project.restore_label(label)

    @rule()
    def follow_with_a_model(self):
        """A model that has followed the log knows what one knows that reads it afresh."""
        if not (self.model and self.model.is_current(self.project)):
            self.model = ProjectLoop(self.project)
        self.model.catch_up(self.project)
        with Project.open(self.project.folder, REGISTRY) as reopened:
            fresh = ProjectLoop(reopened)
            fresh.catch_up(reopened)
        tokens = np.arange(len(self.project.pool.words))
        assert (self.model.loop.labels.allowed(tokens) == fresh.loop.labels.allowed(tokens)).all()

    @invariant()
    def export_is_what_the_naive_model_says(self):
        labels = self.naive.active
        verdicts = [{label: self.naive.verdict(word, label) for label in labels} for word in range(len(WORDS))]
        spans, disputes, known = self.exported()
        assert spans == sorted(
            (*WORDS[w], label) for w, verdict in enumerate(verdicts) for label in verdict if verdict[label] is True
        )
        assert disputes == [WORDS[word] for word, verdict in enumerate(verdicts) if DISPUTED in verdict.values()]
        for word, verdict in enumerate(verdicts):
            if DISPUTED not in verdict.values() and True not in verdict.values():  # unknown is never outside
                assert [known[label][word] for label in labels] == [verdict[label] is False for label in labels]
        assert not any(said.source.is_guess for said in self.project.documents()[0].statements)

    def check_export_and_import(self):
        self.project.export(self.folder / "out.jsonl")
        documents = alframe.read_documents(self.folder / "out.jsonl", registry=REGISTRY)
        with Project.create(self.folder / "q", documents, self.naive.active, registry=REGISTRY, complete=True) as copy:
            assert meaning(copy.documents()[0], self.naive.active) == self.exported()


TestLabellers = Labellers.TestCase
TestLabellers.settings = settings(
    max_examples=40,
    stateful_step_count=25,
    derandomize=True,
    deadline=None,
    phases=[Phase.generate],
)  # shrinking so long a run takes minutes
