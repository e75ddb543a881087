"""A student needs no encoder. It learns the pool as the encoder's model tags it, and asks that model about the rest."""

from itertools import pairwise

import numpy as np
from attrs import evolve, field, frozen, validators

from alframe import Corpus, Examples, Labels, Loop, Tagger, Training, matches, weigh
from alframe.arrays import Floats, Ints
from alframe.progress import quietly, reporting

ROUNDS = 6
RUNS, HELD_EVERY = 20, 5  # the pool is cut into so many runs, and one in so many is held out


@frozen
class _Teaching:
    words: int = field(default=1_000_000, validator=validators.gt(0))
    asked: int = field(default=40_000, validator=validators.ge(0))
    asked_share: float = field(default=0.15, validator=[validators.ge(0), validators.le(1)])

    def _lessons(self, teacher: Tagger, training: Training) -> tuple[Tagger, Examples, Examples, list[Floats]]:
        """The untaught student, and its examples, which open with the pool's. Then the teacher's, and its scores."""
        pool = training.examples(teacher).select(training.sample(self.words))
        scores = teacher.scores(pool)
        pool, teacher, recipe = pool.completed(scores), evolve(teacher, routes=()), training.recipe.student
        collection = training.collection
        if collection is None or training.quick or not len(collection.words):
            student = training.remodelled(teacher, "student", recipe, lambda: training.text)
            return student, evolve(training.examples(student).select(pool.sentences), labels=pool.labels), pool, scores
        text = _joined(pool.text, collection)
        student = evolve(training, feature_sets={}).remodelled(teacher, "student", recipe, lambda: text)
        labels = [Labels.unknown(teacher.scheme, len(text.words)) for _ in pool.labels]
        for answers, layer in zip(pool.labels, labels, strict=True):
            _copy(answers, layer, np.arange(len(pool.text.words)))
        examples = Examples(text, student.features.transform(text), teacher.rules.hints(text, teacher.scheme), labels)
        self._ask(teacher, examples, training, min(self.asked, self.asked_share * len(collection.words)))
        return student, examples, pool, scores

    def _ask(self, teacher: Tagger, examples: Examples, training: Training, words: float) -> None:
        """The ordinary loop, with the teacher in the person's place. It labels whole sentences, in the examples too."""
        text, recipe, lengths = examples.text, training.recipe.student or "", np.diff(examples.text.sentence_offsets)
        if not (size := int(words / ROUNDS / lengths.mean())):
            return
        taught = evolve(text, spans=examples.spans(), labelled=examples.labels[0].known)
        loop = Loop(taught, teacher.labels, teacher.task_name, recipe, seed=training.seed, registry=training.registry)
        loop.teach_pool()
        with reporting("Teaching the student", int(words), "words", disk=0) as report:
            for done in range(1, ROUNDS + 1):
                if training.stop.is_set() or not (questions := loop.query(size)):
                    break
                best = np.array(list(dict.fromkeys(question.sentence for question in questions)))
                asked = examples.select(np.sort(best[lengths[best].cumsum() - lengths[best] < words / ROUNDS]))
                with quietly():
                    wanted = np.isin(text.sentence_of, asked.sentences)
                    tokens, scores = teacher.scores_around(text, examples.hints, wanted)
                asked = asked.completed(scores)
                for answers, layer in zip(asked.labels, examples.labels, strict=True):
                    _copy(answers, layer, tokens)
                spans, places = asked.spans(), pairwise(asked.text.sentence_offsets.tolist())
                for sentence, (start, end) in zip(asked.sentences.tolist(), places, strict=True):
                    loop.teach(sentence, 0, end - start, spans.touching(start, end).triples(start))
                report(int(words) * done // ROUNDS)


@frozen
class Student(_Teaching):
    """With `--fast`, gives a tagger of the recipe's `student` instead, which is taught `words` words of the pool.

    Of any further text, the encoder reads what the student asks about: the share `asked_share`, up to `asked` words.
    """

    def apply(self, tagger: Tagger, training: Training) -> Tagger:
        if not (training.fast and training.recipe.student):
            return tagger
        student, examples, _, _ = self._lessons(tagger, training)
        return training.teach(evolve(student, routes=tagger.routes), examples)


@frozen
class Spare(_Teaching):
    """Puts a student in a finished tagger, taught as in the step `student`. The encoder reads only around its doubts.

    The better the teacher is, the smaller the doubts that are worth its time: the bar is `leeway` times its expected
    error, and at most `highest`. A student that is far behind errs without doubting, so the bar falls to 0
    as their gap in expected F1 grows from `near` to `far`. If the encoder would still read over the share `most_read`,
    it reads everything unless time is short.
    """

    leeway: float = field(default=1.2, validator=validators.ge(0))
    highest: float = field(default=0.19, validator=validators.ge(0))
    near: float = 0.09
    far: float = 0.13
    most_read: float = field(default=0.5, validator=[validators.ge(0), validators.le(1)])

    def apply(self, tagger: Tagger, training: Training) -> Tagger:
        if training.fast or training.thorough or not training.recipe.student:
            return tagger
        student, examples, pool, scores = self._lessons(tagger, training)
        held = np.flatnonzero(np.arange(len(pool.text)) * RUNS // len(pool.text) % HELD_EVERY == HELD_EVERY // 2)
        # Answers are a poor test: they were chosen for being hard, and the teacher knows them.
        fresh = held[np.isin(pool.sentences[held], training.answered(), invert=True)]
        held = fresh if 2 * len(fresh) > len(held) else held
        bar, tokens = 0.0, pool.text.positions(held)
        if len(tokens) and not tagger.task.nested:  # a student of nested spans errs too often with no doubt
            trial = training.teach(student, examples.select(np.setdiff1d(np.arange(len(examples.text)), held)))
            bar = self._bar(tagger, [table[tokens] for table in scores], trial, examples.select(held))
        return tagger.with_student(training.teach(student, examples), bar)

    def _bar(self, teacher: Tagger, scores: list[Floats], student: Tagger, held: Examples) -> float:
        """From the teacher's scores for text that the student was not taught. Its confidences stand for the truth."""
        assert teacher.calibration
        ours, theirs = (weigh(each, held.text, teacher.scheme) for each in (scores, student.scores(held)))
        right, found = teacher.calibration.confidences(ours), theirs.spans[theirs.best]
        if not ours.best.any():
            return 0
        f1 = 2 * right[ours.best].sum() / (ours.best.sum() + right.sum())
        student_f1 = 2 * right[matches(ours.spans, found)].sum() / (len(found) + right.sum())
        bar = min(self.leeway * (1 - right[ours.best].mean()), self.highest)
        bar *= np.interp(f1 - student_f1, [self.near, self.far], [1, 0])
        return float(bar) if (student.urgency(held) >= bar).mean() <= self.most_read else 0


def _joined(first: Corpus, second: Corpus) -> Corpus:
    vocabulary = {word: number for number, word in enumerate(dict.fromkeys([*first.vocabulary, *second.vocabulary]))}
    renumbered = np.array([vocabulary[word] for word in second.vocabulary], first.words.dtype)
    return Corpus(
        list(vocabulary),
        np.concatenate([first.words, renumbered[second.words]]),
        np.concatenate([first.sentence_offsets, second.sentence_offsets[1:] + len(first.words)]),
        np.concatenate([first.document_offsets, second.document_offsets[1:] + len(first)]),
        {name: [*values, *second.columns[name]] for name, values in first.columns.items() if name in second.columns},
    )


def _copy(labels: Labels, into: Labels, tokens: Ints) -> None:
    """For labels that give each token a single tag."""
    into.codes[tokens], into.continues[tokens] = labels.codes, labels.continues
