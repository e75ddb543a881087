"""Steps that fit a tagger for text as people write and print it."""

from functools import partial

from attrs import evolve, field, frozen, validators

from alframe import Corpus, Route, Tagger, Training, caseless_sentences, relies_on_case, silent_tokens
from alframe.arrays import Bools
from alframe_plugins.steps.teaching import telling

STRAY_SHARE = 0.02  # of a text's words; a second tagger for fewer hardly changes its score


def is_wanted(route: Route, training: Training) -> bool:
    """Whether the text to be tagged may have a real use for a tagger on this route."""
    if (text := training.only_for) is None:
        return not training.quick
    return int(route.takes(text, None).sum()) > STRAY_SHARE * len(text.words)


@frozen
class Boundaries:
    """Learns where the answers cut words and run over full stops, to split raw text likewise."""

    def apply(self, tagger: Tagger, training: Training) -> Tagger:
        pool = training.pool
        if training.only_for is not None:  # which is split already
            return evolve(tagger, splitter=pool.splitter)
        documents = pool.to_documents(training.examples(tagger).spans(), training.answers[0].known)
        return evolve(tagger, splitter=pool.splitter.taught(documents))


@frozen
class Footnotes:
    """Reads text as if its footnote marks were not there, unless a taught span starts or ends with one."""

    def apply(self, tagger: Tagger, training: Training) -> Tagger:
        silent, spans = silent_tokens(training.text), training.examples(tagger).spans()
        if not tagger.task.spans or (silent[spans.starts] | silent[spans.ends - 1]).any():
            return tagger
        return tagger.with_route("footnotes", self, None)

    def takes(self, text: Corpus, tagger: Tagger | None) -> Bools:
        return silent_tokens(text)


@frozen
class Caseless:
    """Adds a tagger for text in lower case or capitals, taught `words` words of the pool as the first one tags them.

    It has the features of the recipe's student, if there is one, since an encoder would have to read the pool again.
    Of the words outside spans with a margin over `near`, a `share` is enough.
    """

    words: int = field(default=100_000, validator=validators.gt(0))
    near: float = 1.2
    share: float = field(default=0.4, validator=[validators.ge(0), validators.le(1)])

    def apply(self, tagger: Tagger, training: Training) -> Tagger:
        text = training.text
        if not (relies_on_case(text) and is_wanted(self, training)):
            return tagger
        folded = partial(_in_lower_case, text)
        blank = training.remodelled(evolve(tagger, routes=()), "caseless", training.recipe.student, folded)
        examples = training.examples(tagger).select(training.sample(self.words))
        examples = examples.completed(tagger.scores(examples), lambda _, best: telling(best, self.near, self.share))
        return tagger.with_route("caseless", self, training.teach_pool(blank, examples))

    def takes(self, text: Corpus, tagger: Tagger | None) -> Bools:
        return caseless_sentences(text)[text.sentence_of]


def _in_lower_case(text: Corpus) -> Corpus:
    return text.respelled([word.lower() for word in text.vocabulary], text.words)
