"""Texts as files hold them: characters, and spans that may nest or overlap."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, chain
from typing import Any

import numpy as np
from attrs import Factory, evolve, frozen

from alframe.arrays import Ints
from alframe.text.display import as_html
from alframe.text.fact_resolver import agreed
from alframe.text.facts import IDENTIFIER, Fact, Said, about
from alframe.text.ranges import bridge_spaces, merge_ranges, subtract_ranges
from alframe.text.resolver import Dispute, resolve, standing_guesses
from alframe.text.spans import Span
from alframe.text.statements import Mention, Source, Statement


@frozen(eq=False)
class Document:
    """One text. Outside the `labelled` character ranges its labels are unknown, which is not "no entities"."""

    text: str
    spans: Sequence[Mention] = ()
    labelled: Sequence[tuple[int, int]] = ()
    meta: dict[str, Any] = Factory(dict)
    tokens: Ints | None = None  # a row a token: its start and end in `text`; None until the text is split
    sentences: Ints | None = None  # the first token of each sentence, then the number of tokens
    # A further value for each token, such as "pos". A name that starts with "_" is hidden from models.
    columns: Mapping[str, Sequence[str]] = Factory(dict)
    # Who said what, where that is known. `spans` and `labelled` show what it adds up to, guesses included.
    statements: Sequence[Statement] = ()
    facts: Sequence[Fact] = ()  # what is said of its spans. A fact about a span that it lacks does not count.
    # The name and length of each column or field that `text` was joined from. A blank line parts those with any text.
    cells: Sequence[tuple[str, int]] = ()

    @property
    def is_labelled(self) -> bool:
        """Whether all of the text is labelled."""
        edges = [0, *chain.from_iterable(merge_ranges(self.labelled)), len(self.text)]
        gaps = zip(edges[::2], edges[1::2], strict=True)
        return bool(self.labelled) and not any(self.text[start:end].strip() for start, end in gaps)

    @property
    def relations(self) -> list[Fact]:
        """The relations between its spans."""
        return list({fact[:2]: fact for fact in reversed(self._shown_facts()) if fact.value is True}.values())[::-1]

    @property
    def attributes(self) -> dict[Span, dict[str, Fact]]:
        """For each span that has any, its attributes by name. An identifier that a model gave is among them."""
        found: dict[Span, dict[str, Fact]] = {}
        for fact in self._shown_facts():
            if fact.value and isinstance(fact.value, str):
                found.setdefault(fact.head, {}).setdefault(fact.name, fact)
        return found

    def answered_facts(self) -> list[Fact]:
        """The facts that are not guesses. A span's identifier is one too, unless that is a guess."""
        named = [span for span in self.spans if getattr(span, "identifier", None) and not span.is_guess]
        told = {fact.spans for fact in self.facts if fact.name == IDENTIFIER}
        identifiers = [Fact(IDENTIFIER, (span,), span.identifier) for span in named if (span,) not in told]
        return [*about(agreed(fact for fact in self.facts if not fact.is_guess), self.spans), *identifiers]

    def only(self, labels: Collection[str]) -> "Document":
        """The same document as if these were the only labels."""
        if not self.statements:
            return evolve(self, spans=[span for span in self.spans if span[2] in labels])
        return self.saying([said.only(labels) for said in self.statements], labels)

    def said(self) -> Sequence[Statement]:
        """The statements. Labels that name no source are those of an anonymous file."""
        if self.statements or not (self.labelled or self.spans):
            return self.statements
        return [Statement(Source(), self.labelled, self.spans)]

    def saying(self, statements: Sequence[Statement], labels: Collection[str] | None = None) -> "Document":
        """The same text with these statements in place of its own, and the spans that they add up to.

        Text is labelled where nobody disputes it, and all of `labels` (by default, any at all) were looked for.
        """
        resolved = resolve(statements)
        guesses, guessed = standing_guesses(statements, resolved)
        labelled = bridge_spaces([*resolved.known_for(labels), *guessed], self.text)
        return evolve(self, spans=sorted([*resolved.spans, *guesses]), labelled=labelled, statements=statements)

    @property
    def disputes(self) -> list[Dispute]:
        """The places where people differ."""
        return resolve(self.statements).disputes

    def answered(self) -> "Document":
        """The same document without its guesses."""
        answers = [said for said in self.statements if not said.source.is_guess]
        return self if len(answers) == len(self.statements) else self.saying(answers)

    @property
    def guessed(self) -> list[tuple[int, int]]:
        """The ranges that only a guess speaks for."""
        if not self.statements or (answered := self.answered()) is self:
            return []
        return subtract_ranges([*self.labelled, *self.spans], [*answered.labelled, *answered.spans])

    def words(self) -> list[str]:
        """The text of each token; none until the text is split."""
        if self.tokens is None:
            return []
        text = self.text
        return [text[start:end] for start, end in zip(*self.tokens.T.tolist(), strict=True)]

    def _shown_facts(self) -> list[Fact]:
        """The answers that nobody disputes, then the guesses that no answer speaks against."""
        facts = about(self.facts, self.spans)
        answers = agreed(fact for fact in facts if not fact.is_guess)
        said = Said(answers)
        return [*answers, *(fact for fact in facts if fact.is_guess and fact.value and said.value(*fact[:2]) is None)]

    def _repr_html_(self) -> str:
        """How a notebook shows it."""
        return as_html(self.text, self.spans)


def join_tokens(sentences: Sequence[Sequence[str]]) -> Document:
    """The unlabelled document that has a space between these tokens and a line for each sentence."""
    firsts = [0, *accumulate(map(len, sentences))]
    steps = np.ones(2 * firsts[-1], np.int64)  # to each token's start, and on to its end
    steps[:1], steps[1::2] = 0, np.fromiter(map(len, chain.from_iterable(sentences)), np.int64, firsts[-1])
    tokens = steps.cumsum().reshape(-1, 2)
    text = "\n".join(map(" ".join, filter(None, sentences)))
    return Document(text, tokens=tokens, sentences=np.array(firsts, np.int64))


def batches(documents: Iterable[Document], characters: int = 250_000) -> Iterator[list[Document]]:
    """The documents in order, in lists that are worth the cost of array operations and still fit in memory."""
    batch: list[Document] = []
    size = 0
    for document in documents:
        batch.append(document)
        size += len(document.text) + 50  # so that empty documents fill a batch too
        if size >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
