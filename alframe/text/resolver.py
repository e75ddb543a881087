"""From the statements about one text to what stands, and what is disputed.

A statement overrules the older ones of its own source, and those that its author had seen. A person overrules a file,
and a newer file an older one. Overruling removes only what the two differ on. People who differ, with neither
overruling the other, make a dispute. Guesses take no part: they only fill what is left unknown.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from itertools import combinations, pairwise
from typing import Literal, NamedTuple

from attrs import evolve, frozen

from alframe.text.ranges import Range, RangeIndex, clusters, merge_ranges, subtract_ranges
from alframe.text.statements import Mention, Source, Statement

Difference = Literal["label", "boundary", "span"]


class Known(NamedTuple):
    """A range in which every span of these labels has been found."""

    start: int
    end: int
    labels: frozenset[str] | None  # None for all


class Dispute(NamedTuple):
    """A place where people differ. It cuts no span, so a statement about just this range can settle it."""

    start: int
    end: int
    versions: dict[Source, list[Mention]]  # the spans of each person who looked there

    @property
    def kind(self) -> Difference:
        """The gravest difference between two of the versions."""
        kinds = {difference(*pair) for pair in combinations(self.versions.values(), 2)}
        return "span" if "span" in kinds else "boundary" if "boundary" in kinds else "label"


@frozen
class Resolution:
    spans: list[Mention]  # those that nobody disputes, each with its newest source
    known: list[Known]  # in order, and not overlapping each other or a dispute
    disputes: list[Dispute]
    statements: list[Statement]  # what is left of each answer. They add up to the same, with no overruling.

    def known_for(self, labels: Collection[str] | None = None) -> list[Range]:
        """Where all of these labels are known; by default, where any at all would have been found."""
        return merge_ranges(
            part for part in self.known if part.labels is None or (labels is not None and part.labels >= set(labels))
        )


def difference(ones: Collection[Mention], others: Collection[Mention]) -> Difference:
    """What two versions of a place differ on: whether there is a span at all, its boundary, or only its label."""
    ours, theirs = ({span[:2] for span in set(a) - set(b)} for a, b in ((ones, others), (others, ones)))
    if not (ours or theirs) or ours == theirs:
        return "label"
    return "boundary" if ours and theirs else "span"


def resolve(statements: Sequence[Statement], withdrawn: Collection[int] = (), flat: bool = False) -> Resolution:
    """The oldest comes first. One whose number is `withdrawn` says nothing, but what it corrected stays gone.

    Where spans are `flat`, an edit speaks of every label on the words where it adds or removes one.
    """
    claims = [_Claim(said, flat and said.removed is not None) for said in statements if not said.source.is_guess]
    peers = []
    for place, earlier in enumerate(_earlier_neighbours(claims)):
        newer, olders = claims[place], [claims[number] for number in earlier]
        is_edit = newer.said.removed is not None
        if is_edit and (olders or newer.said.kept):
            newer = claims[place] = newer.applied_to(list(filter(newer.follows, olders)), withdrawn)
        for older in olders:
            old, new = older.said, newer.said
            if newer.follows(older):
                if not is_edit:
                    older.give_way(newer)
            elif old.number in withdrawn or new.number in withdrawn:
                continue
            elif "file" in (old.source.kind, new.source.kind):
                file, other = (older, newer) if old.source.kind == "file" else (newer, older)
                file.give_way(other)
            else:
                peers.append((older, newer))
    left = {claim: claim.remainder() for claim in claims if claim.said.number not in withdrawn}
    contested = _contested(peers, left) if peers else set()
    answers = [claim.said for claim in left.values()]
    disputes = _disputes(list(left.values()), contested) if contested else []
    for claim in (claim for claim in left.values() if contested and claim.is_flat and claim.said.labels is not None):
        if rivals := sorted(contested.intersection(claim.said.spans)):  # so that they differ in a file too
            answers.append(Statement(claim.said.source, merge_ranges(rivals), rivals, number=claim.said.number))
    spans = {span: _signed(span, said.source) for said in answers for span in said.spans if span not in contested}
    return Resolution(sorted(spans.values()), _known(answers, disputes), disputes, answers)


def standing_guesses(statements: Sequence[Statement], answers: Resolution) -> tuple[list[Mention], list[Range]]:
    """The guessed spans that no answer contradicts, and the ranges that guesses speak for. The newest source leads."""
    by_source: dict[Source, list[Statement]] = defaultdict(list)
    for said in reversed(statements):
        if said.source.is_guess:
            by_source[said.source].append(said)
    if not by_source:
        return [], []
    known, found = RangeIndex(answers.known), list[Mention]()
    for source, guesses in by_source.items():
        spans = [_signed(span, source) for span in latest_spans(guesses[::-1])]
        if answers.statements or found:
            taken = RangeIndex([span[:2] for span in (*answers.spans, *answers.disputes, *found)])
            spans = [
                span
                for span in spans
                if not taken.touching(span.start, span.end)
                and not any(part.labels is None or span.label in part.labels for part in known.touching(*span[:2]))
            ]
        found += spans
    ranges = (place for some in by_source.values() for said in some if said.labels is None for place in said.ranges)
    return found, subtract_ranges(ranges, answers.disputes) if answers.disputes else merge_ranges(ranges)


def latest_spans(statements: Sequence[Statement]) -> Sequence[Mention]:
    """What one source's statements add up to, even if it is a guess."""
    if len(statements) == 1:
        return statements[0].spans
    return resolve([evolve(said, source=Source()) for said in statements]).spans


class _Claim:
    """A statement, with what other statements have taken from it."""

    def __init__(self, said: Statement, is_flat: bool) -> None:
        self.said, self.is_flat = said, is_flat
        self._lost: dict[Mention, list[_Claim]] = {}  # with those that overruled each
        self._holes: list[Mention] = []

    @cached_property
    def extent(self) -> Range:
        return self.said.extent

    def spans_at(self, start: int, end: int) -> list[Mention]:
        return self._spans.touching(start, end)

    def speaks_of(self, start: int, end: int) -> bool:
        return bool(self._ranges.touching(start, end) or self.spans_at(start, end))

    def follows(self, other: "_Claim") -> bool:
        """Whether its author had made or seen this older one."""
        said = self.said
        return said.source == other.said.source or (said.seen is not None and other.said.number <= said.seen)

    def denied_by(self, other: "_Claim", holders: Mapping[Mention, set[Source]] | None = None) -> list[Mention]:
        """Its spans that the other would have found: it read all of that text, or has another span across it.

        Two spans are no rivals if a source among their `holders` has both, as when one is nested in the other.
        """
        ours, theirs = self._lacked_by(other), RangeIndex(other._lacked_by(self))

        def has_rival(span: Mention) -> bool:
            return any(not (holders and holders[span] & holders[across]) for across in theirs.touching(*span[:2]))

        return [span for span in ours if other._ranges.holds(*span[:2]) or has_rival(span) or other._fills(span)]

    def give_way(self, other: "_Claim") -> None:
        self._lose(self.denied_by(other), other)

    def applied_to(self, olders: Sequence["_Claim"], withdrawn: Collection[int]) -> "_Claim":
        """Makes an edit's changes to the claims that it follows, and gives the whole that its author then says."""
        said, kept = self.said, set(self.said.kept)
        changed = RangeIndex([*said.spans, *(said.removed or ())])
        standing: dict[bool, set[Mention]] = {True: set(), False: set()}  # by whether they are its author's
        for older in olders:
            lost = []
            for span in older.spans_at(*self.extent):
                if span in self.spans_at(*span[:2]):
                    continue
                if span not in kept and changed.touching(*span[:2]) and (self.is_flat or self._would_find(span)):
                    lost.append(span)
                elif older.said.number not in withdrawn and not any(map(self.follows, older._lost.get(span, ()))):
                    standing[older.said.source == said.source].add(span)
            older._lose(lost, self)
        spans, unjudged = (
            [span for span in group if self._would_find(span) and self._ranges.holds(*span[:2])]
            for group in (standing[True], (standing[False] | kept) - standing[True])
        )
        if not (spans or unjudged):
            return self
        return _Claim(
            evolve(said, ranges=subtract_ranges(said.ranges, unjudged), spans=[*said.spans, *spans]), self.is_flat
        )

    def remainder(self) -> "_Claim":
        if not self._holes:
            return self
        spans = [span for span in self.said.spans if span not in self._lost]
        return _Claim(
            evolve(self.said, ranges=subtract_ranges(self.said.ranges, self._holes), spans=spans), self.is_flat
        )

    def _lose(self, spans: Sequence[Mention], other: "_Claim") -> None:
        for span in spans:
            self._lost.setdefault(span, []).append(other)
        self._holes += [*spans, *other._lacked_by(self)]

    def _lacked_by(self, other: "_Claim") -> list[Mention]:
        """Its spans, where the other speaks, that the other lacks although it looked for their label."""
        return [
            span
            for span in self.spans_at(*other.extent)
            if other._judges(span, self) and other.speaks_of(*span[:2]) and span not in other.spans_at(*span[:2])
        ]

    def _judges(self, span: Mention, holder: "_Claim") -> bool:
        if span[2] in self.said.partly:
            return span[2] in holder.said.partly or holder.said.number < self.said.number
        return self._would_find(span) or self._fills(span)

    def _fills(self, span: Mention) -> bool:
        """Whether a span of its own leaves no room for this one."""
        return self.is_flat and bool(self.spans_at(*span[:2]))

    def _would_find(self, span: Mention) -> bool:
        """It goes by the labels as they were given, so that a merge neither makes nor undoes a correction."""
        if self.said.label_ids is not None and span.label_id is not None:
            return span.label_id in self.said.label_ids
        return self.said.looks_for(span[2])

    @cached_property
    def _ranges(self) -> RangeIndex[Range]:
        return RangeIndex(merge_ranges(self.said.ranges))

    @cached_property
    def _spans(self) -> RangeIndex[Mention]:
        return RangeIndex(self.said.spans)


def _earlier_neighbours(claims: Sequence[_Claim]) -> list[list[int]]:
    """For each claim, the places of the older ones whose extents overlap its own."""
    found: list[list[int]] = [[] for _ in claims]
    under_way: list[tuple[int, int]] = []
    for start, end, number in sorted((*claim.extent, n) for n, claim in enumerate(claims)) if len(claims) > 1 else ():
        under_way = [other for other in under_way if other[0] > start]
        for _, other in under_way:
            found[max(other, number)].append(min(other, number))
        under_way.append((end, number))
    return found


def _contested(peers: Sequence[tuple[_Claim, _Claim]], left: Mapping[_Claim, _Claim]) -> set[Mention]:
    """The spans that one of two peers has and the other denies, going by what is `left` of each."""
    holders: dict[Mention, set[Source]] = defaultdict(set)
    for claim in left.values():
        for span in claim.said.spans:
            holders[span].add(claim.said.source)
    contested: set[Mention] = set()
    for one, other in peers:
        contested.update(left[one].denied_by(left[other], holders), left[other].denied_by(left[one], holders))
    return contested


def _disputes(claims: Sequence[_Claim], contested: set[Mention]) -> list[Dispute]:
    groups = clusters({span for claim in claims for span in claim.said.spans})
    disputes = RangeIndex(Dispute(start, end, {}) for start, end, spans in groups if not contested.isdisjoint(spans))
    for claim in claims:
        for start, end, versions in disputes.touching(*claim.extent):
            if claim.said.source.kind == "person" and claim.speaks_of(start, end):
                spans = [*versions.get(claim.said.source, ()), *claim.spans_at(start, end)]
                versions[claim.said.source] = sorted({_signed(span, claim.said.source) for span in spans})
    return disputes.items


def _known(answers: Sequence[Statement], disputes: Sequence[Dispute]) -> list[Known]:
    by_labels: dict[frozenset[str] | None, list[Range]] = defaultdict(list)
    for said in answers:
        by_labels[None if said.labels is None else frozenset(said.labels)] += said.ranges
    parts = [
        Known(start, end, labels)
        for labels, ranges in by_labels.items()
        if labels is None or labels
        for start, end in (subtract_ranges(ranges, disputes) if disputes else merge_ranges(ranges))
    ]
    if len(by_labels) < 2:
        return parts
    index, known = RangeIndex(parts), []
    for start, end in pairwise(sorted({edge for part in parts for edge in part[:2]})):
        if sets := [part.labels for part in index.touching(start, end)]:
            known.append(Known(start, end, None if None in sets else frozenset[str]().union(*filter(None, sets))))
    return known


def _signed(span: Mention, source: Source) -> Mention:
    """The span with its source, unless that is an anonymous file."""
    if not isinstance(span, Mention):
        span = Mention(*span)
    if source in (span.source, Source()):
        return span
    return Mention(span.start, span.end, span.label, span.confidence, source, span.identifier, span.label_id)
