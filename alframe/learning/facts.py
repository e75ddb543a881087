"""Learning attributes, relations and identifiers."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from attrs import evolve

from alframe.arrays import Bools, Ints
from alframe.errors import blame
from alframe.facts.choices import Choice, Items
from alframe.facts.chooser import Chooser
from alframe.facts.describing import described
from alframe.facts.identifiers import Named, names_by_label
from alframe.facts.model import FactModel
from alframe.features.matrix import FeatureMatrix
from alframe.learning.training import Training
from alframe.models.examples import Examples
from alframe.models.tagger import Tagger
from alframe.parallel import one_thread
from alframe.tags.labels import Labels
from alframe.tags.schemes import Scheme
from alframe.text.corpus import Corpus
from alframe.text.facts import IDENTIFIER, Fact, Said
from alframe.text.notes import logger
from alframe.text.spans import Spans

Answers = Mapping[int, Sequence[Fact]]  # by sentence, within which their spans count
MOST_ITEMS = 100_000  # that one learner is taught
WORDS = 100_000  # of the pool, whose facts a student is taught


def finish_with_facts(training: Training) -> Tagger:
    """The tagger that a user gets. Its facts come last, since they are learned on the spans that it finds."""
    with one_thread():
        return _with_facts(training.finish(), training)


def _with_facts(tagger: Tagger, training: Training) -> Tagger:
    """A choice is learned once its answers have two values. With one, a model could only repeat it."""
    answers: Answers = {sentence: facts for sentence, facts in training.facts.items() if training.usable[sentence]}
    names = names_by_label(_named(training.text, answers), training.sources.named)
    choosers = tuple(choosers_of(tagger, training, answers))
    model = FactModel(choosers, names)
    for topic in (topic for topic in training.topics if topic not in model.topics):
        wanted = "pairs that have it and pairs that do not" if topic.is_relation else "two of its values at least"
        logger.warning(f"The model does not give the {topic.kind} {topic.name!r} yet. It needs answers with {wanted}.")
    if (student := tagger.student) and choosers:
        imitations = tuple(_imitations(choosers, tagger, student, training, answers))
        # A slip in either span loses a relation, so there a student is worth its errors only if time is short.
        bar = 0 if any(topic.is_relation for topic in model.topics) else tagger.bar
        tagger = tagger.with_student(evolve(student, facts=FactModel(imitations)), bar)
    return evolve(tagger, facts=model)


def choosers_of(tagger: Tagger, training: Training, answers: Answers) -> Iterator[Chooser]:
    """If the tagger has been taught, it finds the spans around those answered, as it will in new text."""
    if not (answers and training.topics):
        return
    examples, answers, spans = _read(tagger, training, answers, np.array(sorted(answers)))
    rng = np.random.default_rng(training.seed)
    for choice in Choice.all_of(training.topics):
        items = choice.items(examples.text, spans)
        possible = possible_values(choice, items, answers)
        if possible[possible.sum(axis=1) == 1].any(axis=0).sum() > 1:
            told = at_most(MOST_ITEMS, (possible != items.allowed).any(axis=1), rng)
            features = described(items[told], examples.features.vectors)
            yield taught(choice, features, labels_of(choice, items[told], possible[told]), tagger, training)


def guessed_facts(training: Training, text: Corpus, spans: Spans) -> dict[int, list[Fact]]:
    found, vectors = defaultdict(list), training.blank.features.transform(text).vectors
    for chooser in choosers_of(training.blank, training, training.facts):
        items = chooser.choice.items(text, spans)
        for place, value, chance in chooser.chosen(items, vectors, None):
            ((sentence, about),) = items[place : place + 1].places()
            found[sentence].append(chooser.choice.fact(about, value)._replace(confidence=chance))
    return dict(found)


def taught(choice: Choice, features: FeatureMatrix, labels: Labels, tagger: Tagger, training: Training) -> Chooser:
    """By a learner of the tagger's kind."""
    learner = training.new_learner(tagger)
    with blame("learner", tagger.learner_name):
        learner.fit(features, labels, np.random.default_rng(training.seed))
    return Chooser(choice, learner)


def within(answers: Answers, sentences: Ints) -> Answers:
    """The answers about these sentences, numbered as in a corpus of them alone."""
    kept = np.flatnonzero(np.isin(sentences, list(answers)))
    return {place: answers[sentence] for place, sentence in zip(kept.tolist(), sentences[kept].tolist(), strict=True)}


def with_spans_of(answers: Answers, spans: Spans, text: Corpus) -> Spans:
    """These spans, and any others that the answers speak of."""
    places = ((int(text.sentence_offsets[sentence]), fact) for sentence, facts in answers.items() for fact in facts)
    named = [
        (at + span[0], at + span[1], span[2]) for at, fact in places if fact.value is not None for span in fact.spans
    ]
    return Spans.union([spans, Spans.of(named).only(spans.names)])


def possible_values(choice: Choice, items: Items, answers: Answers) -> Bools:
    """For each item, the values that the answers leave it."""
    possible, spoken_of = items.allowed.copy(), np.flatnonzero(np.isin(items.sentences, list(answers)))
    said = {sentence: Said(facts) for sentence, facts in answers.items()}
    if len(spoken_of):
        possible[spoken_of] &= [choice.possible(said[sentence], spans) for sentence, spans in items[spoken_of].places()]
    return possible


def labels_of(choice: Choice, items: Items, possible: Bools) -> Labels:
    """Each item as a token, with the values as its tags. A relation that came after an answer stays possible."""
    labels = Labels.unknown(Scheme.named("plain", choice.values), len(items))
    counts = possible.sum(axis=1)
    is_partial = (counts > 1) & (counts < items.allowed.sum(axis=1))
    sets, rows = np.unique(possible[is_partial], axis=0, return_inverse=True)
    labels.codes[counts == 1], labels.codes[is_partial] = possible[counts == 1].argmax(axis=1), len(labels.sets) + rows
    return evolve(labels, sets=np.vstack([labels.sets, sets]))


def at_most(count: int, chosen: Bools, rng: np.random.Generator) -> Ints:
    """The places of those chosen, or of so many of them, in order."""
    return np.sort(rng.permutation(np.flatnonzero(chosen))[:count])


def _imitations(
    choosers: Sequence[Chooser], tagger: Tagger, student: Tagger, training: Training, answers: Answers
) -> Iterator[Chooser]:
    """For a student. They are taught the answers, and what the tagger's own choosers say of the rest of the pool."""
    examples, answers, spans = _read(tagger, training, answers, np.union1d(training.sample(WORDS), list(answers)))
    vectors = training.examples(student).select(examples.sentences).features.vectors
    for chooser in choosers:
        items = chooser.choice.items(examples.text, spans)
        items = items[at_most(MOST_ITEMS, np.ones(len(items), bool), np.random.default_rng(training.seed))]
        possible = possible_values(chooser.choice, items, answers)
        best = np.where(possible, chooser.chances(items, examples.features.vectors), -1).argmax(axis=1)
        labels = labels_of(chooser.choice, items, best[:, None] == np.arange(possible.shape[1]))
        yield taught(chooser.choice, described(items, vectors), labels, student, training)


def _read(tagger: Tagger, training: Training, answers: Answers, sentences: Ints) -> tuple[Examples, Answers, Spans]:
    """Those sentences by themselves, the answers about them, and their spans: the answers', and else the tagger's."""
    examples = training.examples(tagger).select(sentences)
    answers = within(answers, examples.sentences)
    spans = (examples.completed(tagger.scores(examples)) if tagger.learners else examples).spans()
    return examples, answers, with_spans_of(answers, spans, examples.text)


def _named(text: Corpus, answers: Answers) -> Iterator[Named]:
    for sentence, facts in answers.items():
        for fact in facts:
            if fact.name == IDENTIFIER and isinstance(fact.value, str) and fact.value:
                start, end, label = fact.head
                yield Named(label, " ".join(text.tokens(sentence)[start:end]), fact.value)
