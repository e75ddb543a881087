"""What the calls share while the screen runs."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from flask import request

from alframe.project import Project
from alframe.project.labelling import Labelling
from alframe.project.views.progress import headline, model_state, stop_reason
from alframe.web.jobs import Making
from alframe.web.polishing import Polishing
from alframe.web.results import Results
from alframe.web.routing import Json, Keyed
from alframe.web.uploads import Uploads
from alframe.web.wording import for_screen

IS_OWNER = "alframe.is_owner"  # in a request's environment: it came through a home page that its person may see


class Screen:
    def __init__(self, labelling: Labelling) -> None:
        self.labelling, self.polishing, self.making = labelling, Polishing(), Making()
        self.results, self.uploads = Results(), Uploads(self.project.cache, self.project.registry)
        self._changes, self._lock = 0, threading.Lock()

    @contextmanager
    def held(self, person: str) -> Iterator[Project]:
        """For one request at a time, as its person may see it. One that names nobody sees no blind answer."""
        with self._lock, self.project.seen_by(person):
            self.labelling.refresh()
            yield self.project

    @property
    def is_busy(self) -> bool:
        """Whether closing it would lose work, or files that somebody has dropped."""
        jobs = list(self.results.jobs.values())
        return self.uploads.is_in_use or self.polishing.is_running or any(job.is_running for job in jobs)

    def stop_work(self) -> None:
        """End every process that has the project open. The model's starts again when it is next needed."""
        self.polishing.close()
        self.making.stop()
        self.results.stop()
        self.uploads.close()
        self.labelling.model.close()

    def close(self) -> None:
        self.stop_work()
        self.labelling.close()

    @property
    def project(self) -> Project:
        return self.labelling.project

    def state(self) -> Json:
        """What the page shows at all times."""
        project, report = self.project, self.labelling.report
        labels = project.labels
        trouble = {"problem": report.problem and for_screen(report.problem), "is_offline": report.is_offline}
        return {
            "id": project.settings["id"],
            "revision": "-".join(map(str, (*project.version, self._changes))),  # open lists reload when it changes
            "name": project.folder.resolve().name,
            "has_spans": project.task.spans,
            "nested": project.task.nested,
            "metric": project.task.metric,
            "labels": [{"id": row.id, "name": row.name, "definition": row.definition} for row in labels.active],
            "topics": [{"name": each.name, "kind": each.kind, "words": each.in_words()} for each in project.topics],
            "has_facts": bool(project.topics or project.log.with_facts or project.lists_with_identifiers()),
            "merged": {number: labels.id_of[name] for number, name in labels.name_of.items()},
            "newest_label": labels.newest,
            "people": sorted(project.log.people),
            "documents": len(project.texts.numbers),
            "answers": project.log.answers,
            "disputes": project.standing.dispute_count + project.facts.dispute_count,
            "flags": sum(not flag["closed_by"] for flag in project.flags()),
            "has_blind": bool(project.settings["overlap"] and project.blind.any()),
            "f1": headline(project, report),
            "stop_reason": stop_reason(project, report),
            "model": model_state(project, report) | trouble,
            "has_home": request.environ.get(IS_OWNER, False),
            "download": self.making.state(project.viewer),
        }

    def once(self, given: Keyed, act: Callable[[], object]) -> None:
        """Does something as one action of the person's, unless a request with that key has done it."""
        with self.project.acting(given.person, given.key):
            if not (given.key and self.project.log.with_key(given.key)):
                act()

    def changed(self, **reply: Any) -> Json:
        """The reply to a call that changed the project."""
        self._changes += 1
        self.labelling.refresh()
        return reply | {"state": self.state()}
