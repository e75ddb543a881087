"""From the places where a name was found or suspected to all that go.

A name goes everywhere in its text or nowhere. So what is found goes with all its repeats, parts and short forms, and
what is doubted is judged by the mean of its chances wherever it stands.
"""

import numpy as np
from attrs import evolve

from alframe.arrays import Bools, Floats, ranges
from alframe.redaction import patterns
from alframe.redaction.forms import acronyms, short_forms, transcriptions, with_initials
from alframe.redaction.letters import DIGIT, LONGEST, LOWER, PARTICLE, Hits, Letters, Phrases
from alframe.redaction.lists import Lists
from alframe.redaction.places import FOUND, GIVEN, NEARLY_FOUND, Places, chances_at, greatest

# What a faint chance is multiplied by. Models often draw a name too short, and seldom miss one such as "it".
LONGER, ORDINARY = 8, 0.3


def spread(letters: Letters, guessed: Places, given: Places, lists: Lists, least: float) -> Places:
    """Every place that goes at the bar `least`. The levels of the `guessed` places are a model's chances."""
    starts, ends = letters.before[guessed.starts], letters.before[guessed.ends]
    guessed = _weighed(guessed, lists.ordinary.has(letters, starts, ends) | (ends - starts < 2))
    chances = chances_at(starts, ends, guessed.levels, len(letters))
    doubted = guessed[(guessed.levels < FOUND) & (ends - starts <= LONGEST)]  # a long run of names has very many
    found = Places.joined(given, guessed[guessed.levels >= FOUND])
    names = Places.joined(found, short_forms(letters, found), doubted)
    parts, is_ordinary = _parts(letters, names, chances, lists)
    listed, ordinary_listed = lists.parts(letters)
    forms = Places.joined(names, transcriptions(letters, parts[parts.levels >= FOUND]), listed)
    maybe_words = Places.joined(acronyms(letters, found), ordinary_listed)
    is_ordinary = np.concatenate([np.zeros(len(forms), bool), is_ordinary, np.ones(len(maybe_words), bool)])
    forms = Places.joined(forms, parts, maybe_words)
    forms, is_ordinary = forms[forms.levels >= least], is_ordinary[forms.levels >= least]
    starts, ends = letters.before[forms.starts], letters.before[forms.ends]
    is_sought = ends - starts > 1  # an initial is no name by itself
    alone = forms[~is_sought & ~is_ordinary & ((ends > starts) | (forms.levels >= FOUND))]
    forms, is_ordinary, starts, ends = forms[is_sought], is_ordinary[is_sought], starts[is_sought], ends[is_sought]

    phrases = Phrases(letters, starts, ends, letters.owners[starts])
    hits, numbers = phrases.find(letters), phrases.numbers
    levels = np.where(is_ordinary & _are_words(letters, hits, found, phrases.count)[numbers], 0, forms.levels)
    levels = np.where(levels >= FOUND, levels, np.minimum(levels, _mean_chances(hits, chances, phrases.count)[numbers]))
    forms = evolve(forms, levels=levels)
    leaders = greatest(numbers, levels, phrases.count)
    hits = hits.only(levels[leaders][hits.phrases] >= least)
    firsts, lasts = letters.in_characters(hits.starts, hits.ends)
    repeats = forms[leaders[hits.phrases]]
    repeats = evolve(repeats, starts=firsts, ends=lasts, levels=np.minimum(repeats.levels, FOUND))
    return with_initials(letters, Places.joined(alone, forms[levels >= least], repeats))


def _weighed(guessed: Places, is_ordinary: Bools) -> Places:
    is_found = guessed.levels >= FOUND
    factors = np.select([guessed[is_found].touch(guessed.starts, guessed.ends), is_ordinary], [LONGER, ORDINARY], 1)
    return evolve(guessed, levels=np.where(is_found, FOUND, np.minimum(guessed.levels * factors, NEARLY_FOUND)))


def _are_words(letters: Letters, hits: Hits, found: Places, count: int) -> Bools:
    """For each phrase, whether its text has it more often in lower case than with a capital outside a found name."""
    hits = hits.only(letters.are_whole(hits.starts, hits.ends))
    is_lower = np.isin(letters.kinds[hits.starts], (LOWER, DIGIT))
    is_named = ~is_lower & ~found.touch(*letters.in_characters(hits.starts, hits.ends))
    return np.bincount(hits.phrases, is_lower, count) > np.bincount(hits.phrases, is_named, count)


def _mean_chances(hits: Hits, chances: Floats, count: int) -> Floats:
    at_hits, uses = np.minimum(chances[hits.starts], chances[hits.ends - 1]), np.bincount(hits.phrases, minlength=count)
    return np.where(uses, np.bincount(hits.phrases, at_hits, count) / uses.clip(1), FOUND)


def _parts(letters: Letters, names: Places, chances: Floats, lists: Lists) -> tuple[Places, Bools]:
    """Each word of the names, and whether it is an ordinary word too. An address or a number has no parts."""
    names = names[(names.levels < GIVEN) | ~np.isin(names.labels, patterns.LABELS)]
    starts, ends, words = letters.before[names.starts], letters.before[names.ends], []
    for edges in (letters.edges, letters.gaps):  # "DeWit" gives "De" and "Wit", and then itself
        first, last = edges.searchsorted(starts), edges.searchsorted(ends, "right") - 1
        numbers, owners = ranges(first, np.maximum(last, first)), np.arange(len(names)).repeat((last - first).clip(0))
        leaders = greatest(numbers, names.levels[owners], len(edges))
        words.append(np.stack([edges[numbers], edges[numbers + 1], owners])[:, leaders[leaders >= 0]])
    is_new = letters.words[words[1][1]] - letters.words[words[1][0]] > 1
    firsts, lasts, owners = np.hstack([words[0], words[1][:, is_new]])
    levels = np.where(names.levels[owners] >= FOUND, FOUND, chances[firsts])
    is_particle = (letters.kinds[firsts] == LOWER) & (letters.kinds[starts[owners]] != LOWER)
    is_slight = (is_particle | (letters.kinds[firsts] == DIGIT)) & (lasts - firsts <= PARTICLE)
    is_ordinary, is_given = lists.ordinary.has(letters, firsts, lasts), names.levels[owners] >= GIVEN
    is_ordinary[is_given] = lists.are_common(letters, firsts[is_given], lasts[is_given])
    is_ordinary |= is_slight
    return Places.at(*letters.in_characters(firsts, lasts), names.labels[owners], levels), is_ordinary
