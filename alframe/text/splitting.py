"""Splits raw text into words and sentences, as offsets into the untouched text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain
from typing import Any, Protocol

import numpy as np
from attrs import evolve, field, frozen

from alframe._native.chunks import split_chunks
from alframe.arrays import Arrays, Bools, Ints, offsets_of, pack_strings, unpack_strings
from alframe.errors import blame, require
from alframe.limits import MAX_SENTENCE_WORDS
from alframe.text import boundaries
from alframe.text.documents import Document
from alframe.text.ranges import merge_ranges
from alframe.text.sentences import find_stops, into_sentences, no_longer_than
from alframe.text.words import BROKEN_LINE, JOINS, USUAL_JOINS, joins_of, token_pattern, word_key

DEFAULT = "default"
MOST_WORDS = 50_000  # that are remembered, to tell a broken word from a compound
BROKEN = re.compile(BROKEN_LINE)
STRINGS = "joins", "cuts", "false_ends"


class Splits(Protocol):
    """A plugin of the kind "splitter"."""

    def split(self, text: str) -> tuple[Ints, Ints]:
        """The start and end of each token, and the first token of each sentence followed by the number of tokens."""


@frozen(slots=False, repr=False)
class Splitter:
    """Splits text by the default rules or a plugin's, and then moves the boundaries that labels have taught it to."""

    joins: frozenset[str] = field(default=USUAL_JOINS)  # the marks that the default rules keep inside words
    name: str = DEFAULT
    plugin: Splits | None = field(default=None, eq=False)
    cuts: frozenset[str] = frozenset()  # keys of places where a word is cut
    false_ends: frozenset[str] = frozenset()  # keys of places where a sentence goes on
    words: frozenset[int] = frozenset()  # the keys of the words that it has met, which cannot be read back

    @joins.validator
    def _check(self, _: object, joins: frozenset[str]) -> None:
        if not joins <= JOINS:
            raise ValueError(f"unknown joins: {sorted(joins - JOINS)}")

    def __repr__(self) -> str:
        return f"<Splitter {self.name}>"

    @classmethod
    def like(cls, vocabulary: Sequence[str], words: Ints) -> "Splitter":
        """The splitter that best imitates these tokens."""
        return cls(joins_of(vocabulary, words))

    def split(self, text: str) -> tuple[Ints, Ints]:
        """The start and end of each token, and the first token of each sentence followed by the number of tokens."""
        if self.plugin:
            tokens, sentences = self._split_by_plugin(self.plugin, text)
        else:
            tokens = split_chunks(text, self._known_chunks, self._split_chunk)
            tokens, sentences = into_sentences(tokens, find_stops(text), "a.a" in self.joins)
        if self.false_ends and len(sentences) > 2:
            true = [self.false_ends.isdisjoint(keys) for keys in _stop_keys(text, tokens, sentences[1:-1])]
            sentences = no_longer_than(MAX_SENTENCE_WORDS // 10, sentences[[True, *true, True]].tolist())
        if self.cuts:
            places = zip(*tokens.T.tolist(), strict=True)
            edges = [start + at for start, end in places for at in self._cuts_in(text[start:end])]
            tokens, parents = cut_tokens(tokens, np.array(edges, np.int64))
            sentences = parents.searchsorted(sentences)
        return tokens, sentences

    def taught(self, documents: Iterable[Document]) -> "Splitter":
        """One that has also learned from these texts to give each of their spans whole tokens, in one sentence."""
        documents = list(documents)
        counts = Counter(chain.from_iterable(document.text.lower().split() for document in documents))
        words = [word_key(word) for word, _ in counts.most_common(MOST_WORDS) if word.isalpha() and 1 < len(word) < 30]
        bare = evolve(self, cuts=frozenset(), false_ends=frozenset(), words=self.words or frozenset(words))
        marked = _Marked.of([document for document in documents if document.spans], bare)
        cuts = boundaries.learn(marked.cuts(), marked.places_in_words())
        false_ends = boundaries.learn(marked.false_ends(), marked.stops())
        return evolve(bare, cuts=self.cuts | cuts, false_ends=self.false_ends | false_ends)

    def save(self) -> Arrays:
        """What it has learned."""
        return {name: pack_strings(sorted(getattr(self, name))) for name in STRINGS} | {
            "keys": np.array(sorted(self.words), np.uint32)
        }

    def restored(self, arrays: Arrays) -> "Splitter":
        """The same, with what `save` gave."""
        learned: dict[str, Any] = {name: frozenset(unpack_strings(arrays[name])) for name in STRINGS}
        # Format 2 has the words themselves.
        keys = arrays["keys"].tolist() if "keys" in arrays else map(word_key, unpack_strings(arrays["words"]))
        return evolve(self, words=frozenset(keys), **learned)

    @cached_property
    def _known_chunks(self) -> dict[str, tuple[int, ...]]:
        return {}

    @cached_property
    def _known_cuts(self) -> dict[str, list[int]]:
        return {}

    def _cuts_in(self, word: str) -> list[int]:
        if (cuts := self._known_cuts.get(word)) is None:
            if len(self._known_cuts) > 4 * MOST_WORDS:
                self._known_cuts.clear()
            cuts = self._known_cuts[word] = boundaries.cuts_in(word, self.cuts)
        return cuts

    def _split_chunk(self, chunk: str) -> tuple[int, ...]:
        """The starts and ends of the tokens between two spaces."""
        if (broken := BROKEN.search(chunk)) and self._is_compound(chunk[: broken.start()], chunk[broken.end() :]):
            chunk = f"{chunk[: broken.start()]}={chunk[broken.start() + 1 :]}"  # a mark that joins nothing
        return tuple(accumulate(map(len, token_pattern(self.joins).split(chunk)[:-1])))

    def _is_compound(self, head: str, tail: str) -> bool:
        """Whether a hyphen at the end of a line would be there anyway, as in Tartu-based, unlike Switzer-land."""
        first, second = (re.findall(r"\w*", part)[0].lower() for part in (head[::-1], tail))
        first = first[::-1]
        if word_key(first + second) in self.words:
            return False
        return (tail[0].isupper() and head[-1].islower()) or {word_key(first), word_key(second)} <= self.words

    def _split_by_plugin(self, plugin: Splits, text: str) -> tuple[Ints, Ints]:
        with blame("splitter", self.name):
            tokens, sentences = (np.asarray(part, np.int64) for part in plugin.split(text))
            tokens = tokens.reshape(-1, 2)
        edges = np.diff(tokens.ravel(), prepend=0, append=len(text))
        require((edges >= 0).all() and edges[1::2].all(), "splitter", self.name, "gave tokens that are out of order")
        in_order = sentences[:1].tolist() == [0] and sentences[-1] == len(tokens) and (np.diff(sentences) > 0).all()
        require(in_order, "splitter", self.name, "gave sentences that do not rise from 0 to the number of tokens")
        return tokens, sentences


def cut_tokens(tokens: Ints, edges: Ints) -> tuple[Ints, Ints]:
    """The tokens, split at each edge that falls inside one, and the token that each piece came from."""
    if len(edges):
        edges = np.unique(edges[_holders(tokens, edges) >= 0])
    if not len(edges):
        return tokens, np.arange(len(tokens))
    starts, ends = (np.sort(np.concatenate([side, edges])) for side in tokens.T)
    return np.column_stack([starts, ends]), tokens[:, 0].searchsorted(starts, "right") - 1


def laid_out(tables: Sequence[Ints | Sequence[Sequence[Any]]], origins: Ints) -> tuple[Ints, Ints]:
    """Each text's ranges as one table that counts from the first text, and where each one's rows start."""
    sizes = list(map(len, tables))
    if all(isinstance(table, np.ndarray) for table in tables):
        rows = np.concatenate([np.empty((0, 2), np.int64), *(table for table in tables if len(table))])
    else:
        rows = np.array([place[:2] for table in tables for place in table], np.int64).reshape(-1, 2)
    return rows + np.repeat(origins[:-1], sizes)[:, None], offsets_of(sizes)


def _holders(tokens: Ints, edges: Ints) -> Ints:
    """The token that each edge falls inside, or -1."""
    holders = tokens[:, 0].searchsorted(edges) - 1
    return np.where(edges < np.append(tokens[:, 1], [0])[holders], holders, -1)


def _stop_keys(text: str, tokens: Ints, firsts: Ints) -> Iterator[boundaries.Keys]:
    for end, start in zip(tokens[firsts - 1, 1].tolist(), tokens[firsts, 0].tolist(), strict=True):
        yield boundaries.keys_at_stop(text, end, start)


@frozen(eq=False)
class _Marked:
    """Texts with spans, laid end to end, as a splitter that has learned nothing splits them."""

    text: str
    tokens: Ints
    firsts: Ints  # the tokens that start a sentence but no text
    spans: Ints
    labelled: Ints  # ranges in order

    @classmethod
    def of(cls, documents: Sequence[Document], splitter: Splitter) -> "_Marked":
        gap = " " * boundaries.REACH  # so that no place's keys reach into another text
        origins = offsets_of([len(document.text) + len(gap) for document in documents])
        splits = [splitter.split(document.text) for document in documents]
        tokens, token_offsets = laid_out([tokens for tokens, _ in splits], origins)
        inner = (firsts[1:-1] + at for (_, firsts), at in zip(splits, token_offsets, strict=False) if len(firsts) > 2)
        spans, _ = laid_out([document.spans for document in documents], origins)
        labelled, _ = laid_out([merge_ranges([*text.labelled, *text.spans]) for text in documents], origins)
        text = gap.join(document.text for document in documents)
        return cls(text, tokens, np.concatenate([np.empty(0, np.int64), *inner]), spans, labelled)

    def cuts(self) -> Iterator[boundaries.Keys]:
        edges = self.spans.ravel()
        holders = _holders(self.tokens, edges)
        inside = zip(edges[holders >= 0].tolist(), self.tokens[holders[holders >= 0]].tolist(), strict=True)
        return (boundaries.keys_in_word(self.text[start:end], edge - start) for edge, (start, end) in inside)

    def places_in_words(self) -> Iterator[boundaries.Keys]:
        for word in {self.text[start:end] for start, end in self.tokens[self._are_labelled(self.tokens)].tolist()}:
            yield from (boundaries.keys_in_word(word, at) for at in range(1, len(word)))

    def false_ends(self) -> Iterator[boundaries.Keys]:
        spans, firsts = self.spans[self.spans[:, 0].argsort()], self.firsts
        reach = np.append([0], np.maximum.accumulate(spans[:, 1]))
        crossed = reach[spans[:, 0].searchsorted(self.tokens[firsts - 1, 1])] > self.tokens[firsts, 0]
        return _stop_keys(self.text, self.tokens, firsts[crossed])

    def stops(self) -> Iterator[boundaries.Keys]:
        return _stop_keys(self.text, self.tokens, self.firsts[self._are_labelled(self.tokens[self.firsts])])

    def _are_labelled(self, tokens: Ints) -> Bools:
        """Whether each starts in labelled text."""
        return self.labelled.ravel().searchsorted(tokens[:, 0], "right") % 2 == 1
