"""Gathers a loop's sources of guesses, and scores them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from attrs import Factory, frozen

from alframe.arrays import Bools, offsets_of
from alframe.errors import AlframeError
from alframe.facts.identifiers import Named
from alframe.framework.guessers import Guesser, fits, guesses_of
from alframe.framework.registry import Registry, Spec
from alframe.limits import MAX_GUESS_SOURCES
from alframe.tags.metrics import Score, score, score_by_label
from alframe.tags.schemes import check_known
from alframe.text.consistency import consistency
from alframe.text.corpus import Corpus
from alframe.text.guesses import Guesses
from alframe.text.notes import Notes, logger
from alframe.text.spans import Span, Spans

GivenGuesses = Mapping[str, Guesses | Guesser | Sequence[Iterable[Span] | None]]
Words = Mapping[str, Iterable[str]]
Patterns = Mapping[str, str | Iterable[str]]
NOISE = (
    "The guesses of %r are not used: they label a word alike no more often than chance would. "
    "Check that their positions fit these texts."
)
ALL_LABELS = ""


@frozen(eq=False)
class Sources:
    guesses: dict[str, Guesses]  # of every source, with those of the rules last
    rules: list[tuple[Spec, Any]]  # the guessers that can go on to new text
    named: Sequence[Named] = ()  # the word lists' entries that have identifiers
    kept: dict[object, Any] = Factory(dict)  # what has been worked out from them, which no answer changes

    @classmethod
    def gather(
        cls,
        pool: Corpus,
        labels: Sequence[str],
        registry: Registry,
        guesses: GivenGuesses | None,
        words: Words | None,
        patterns: Patterns | None,
    ) -> "Sources":
        """Those given, and the guesses that came with the pool."""
        for name, given in (("guesses", guesses), ("words", words), ("patterns", patterns)):
            if not isinstance(given, Mapping | None):
                key = "source" if name == "guesses" else "label"
                raise AlframeError(f"`{name}` is not a dictionary. Give one with an item for each {key}.")
        check_known([*(words or ()), *(patterns or ())], labels)
        found = Guesses.by_source(pool)
        found |= {name: _checked(given, name, pool, labels) for name, given in (guesses or {}).items()}
        found = dict(sorted(found.items()))  # so that their order changes nothing
        if len(found) > MAX_GUESS_SOURCES:
            raise AlframeError(f"There are {len(found)} sources of guesses, over the limit of {MAX_GUESS_SOURCES}.")
        for name in [name for name, source in found.items() if consistency(pool, source).is_noise]:
            logger.warning(NOISE, name)
            del found[name]
        rules, words = [], words and {label: _kept(entries) for label, entries in words.items()}
        for name, option, given in (("words", "entries", words), ("patterns", "patterns", patterns)):
            if given and any(entries is None or entries for entries in given.values()):
                rule = registry.create("guesser", Spec(name, {option: given}))
                if hasattr(rule, "fit"):
                    rule.fit(pool)
                if name in found:
                    found[f"{name} (guesses)"] = found.pop(name)
                found[name] = guesses_of(rule, name, pool)
                rules.append((Spec(name), rule))
        return cls(found, rules, list(_named(words or {})))

    def without(self, hidden: Bools) -> "Sources":
        """The same, as if no source had seen these tokens."""
        rest = {name: Guesses(part.spans.within(~hidden), part.seen & ~hidden) for name, part in self.guesses.items()}
        return Sources(rest, self.rules, self.named)


def source_scores(guesses: Mapping[str, Guesses], gold: Spans, judged: Bools) -> dict[str, dict[str, Score]]:
    """Each source's score on the `judged` tokens that it saw, for each label that it gives and for ALL_LABELS."""
    scores = {}
    for name, source in guesses.items():
        unjudged = offsets_of(~(judged & source.seen))
        names = [source.spans.names[number] for number in np.unique(source.spans.types).tolist()]
        truth, guessed = (
            spans[unjudged[spans.starts] == unjudged[spans.ends]].only(names) for spans in (gold, source.spans)
        )
        scores[name] = {ALL_LABELS: score(truth, guessed), **score_by_label(truth, guessed)}
    return scores


def _kept(entries: Any) -> Any:
    """A list is gone through twice."""
    return list(entries) if isinstance(entries, Iterator) else entries


def _named(words: Words) -> Iterator[Named]:
    for label, entries in words.items():
        pairs = entries.items() if isinstance(entries, Mapping) else (line.partition("\t")[::2] for line in entries)
        yield from (Named(label, name, str(known).strip()) for name, known in pairs if known and str(known).strip())


def _checked(given: Any, name: str, pool: Corpus, labels: Sequence[str]) -> Guesses:
    if isinstance(given, Guesser):
        guesses = guesses_of(given, name, pool)
    elif isinstance(given, Iterable) and not isinstance(given, str):
        guesses = Guesses.from_tokens(pool, given)
    elif fits(given, pool):
        guesses = given
    else:
        raise AlframeError(f"The guesses of {name!r} do not fit the pool. Give a list of spans for each sentence.")
    kept, notes = guesses.spans.only(labels), Notes()
    if len(guesses.spans) and not len(kept):
        check_known(guesses.spans.names, labels)
    notes.add("guesses left out because they have other labels", len(guesses.spans) - len(kept))
    notes.report(name)
    return Guesses(kept, guesses.seen)
