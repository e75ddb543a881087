"""Which document each person gets next, in a project that asks for whole documents."""

from collections import Counter
from collections.abc import Callable
from itertools import chain, islice

import numpy as np

from alframe.project.dealing.holds import Holds
from alframe.project.dealing.team import Team
from alframe.project.project import Project
from alframe.project.views.audit import settled_shares


class Documents:
    """The one that they were in, then a shared one that waits for them, then the first that nobody has finished.

    The pool's come before the reserve's.
    """

    def __init__(self, project: Project, team: Team, clock: Callable[[], float]) -> None:
        self._project, self._team = project, team
        self.holds: Holds[None] = Holds(clock)

    def next(self, person: str) -> int | None:
        project, team, finished = self._project, self._team, self._project.finished()
        others = self.holds.all()
        held = [others.pop(person)[0]] if person in others else []
        taken = Counter(document for document, _ in others.values())
        begun = (entry.document for entry in islice(project.log.undoable(person), 1) if entry.origin == "document")
        has_words, pooled = project.have_words(), project.layout.numbers
        unlabelled = map(int, pooled[has_words[pooled] & (settled_shares(project.pool, project.standing) < 1)])
        reserve = filter(project.places.words, map(int, project.texts.reserve))

        def is_open(document: int) -> bool:
            done = finished.get(document, set())
            wanted = team.readers if team.shares_document(document) else 1
            return person not in done and len(done) + taken[document] < wanted

        is_started = project.finisher_counts() > 0
        is_started[list(taken)] = True
        shared = map(int, np.flatnonzero(has_words & is_started & project.blind_documents()))
        document = next(filter(is_open, chain(held, begun, shared, unlabelled, reserve)), None)
        self.holds.release(person)
        if document is not None:
            project.bring_in([document])
            self.holds.hold(person, document, None)
        return document
