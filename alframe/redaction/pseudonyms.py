"""One number for each entity, in all the texts."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from alframe.redaction import patterns
from alframe.redaction.letters import words_of
from alframe.text.abbreviations import definitions

Words = tuple[str, ...]


class Pseudonyms:
    """Names are one entity if they have the same letters, or if one text uses one of them as short for the other."""

    def __init__(self) -> None:
        self._given: dict[str, str] = {}
        self._counts: Counter[str] = Counter()
        self.table: dict[tuple[str, str], None] = {}  # each pseudonym with each real name, in the order met

    def of(self, text: str, names: Sequence[str], labels: Sequence[str]) -> list[str]:
        """For each of the names of one text, as in "PER 3"."""
        long_forms = {
            "".join(words_of(text[slice(*short)])): words_of(text[slice(*long)]) for short, long in definitions(text)
        }
        spelled = {name: words_of(name) for name in names}
        spelled = {name: long_forms.get("".join(words), words) for name, words in spelled.items()}
        fullest = _fullest([(spelled[name], label) for name, label in zip(names, labels, strict=True)])
        found = []
        for name, label in zip(names, labels, strict=True):
            if (key := "".join(fullest[spelled[name], label])) not in self._given:
                self._counts[label] += 1
                self._given[key] = f"{label} {self._counts[label]}"
            found.append(self._given[key])
            self.table[self._given[key], " ".join(name.split())] = None
        return found


def _fullest(names: Sequence[tuple[Words, str]]) -> dict[tuple[Words, str], Words]:
    """For each name, the one of its label that has all its words, or itself. With two Smiths, "Smith" is neither."""
    holders: dict[tuple[str, str], list[Words]] = defaultdict(list)
    fullest = {}
    for words, label in sorted(dict.fromkeys(names), key=lambda name: -len("".join(name[0]))):
        others = [] if label in patterns.LABELS else holders[max(words, key=len, default=""), label]
        fuller = [other for other in others if set(words) <= {*other, *(word[0] for word in other)}]
        fullest[words, label] = fuller[0] if len(fuller) == 1 else words
        for word in () if fuller else set(words):
            holders[word, label].append(words)
    return fullest
