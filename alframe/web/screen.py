"""What the calls share while the screen runs."""

from collections.abc import Callable
from typing import Any

from alframe.project import Project
from alframe.project.labelling import Labelling
from alframe.project.views.progress import headline, model_state, stop_reason
from alframe.web.making import Making
from alframe.web.polishing import Polishing
from alframe.web.routing import Json, Keyed


class Screen:
    def __init__(self, labelling: Labelling) -> None:
        self.labelling, self.polishing, self.making = labelling, Polishing(), Making()
        self._changes = 0

    @property
    def project(self) -> Project:
        return self.labelling.project

    def state(self) -> Json:
        """What the page shows at all times."""
        project, report = self.project, self.labelling.report
        labels = project.labels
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
            "model": model_state(project, report),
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
