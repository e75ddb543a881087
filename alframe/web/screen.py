"""What the calls share while the screen runs."""

from typing import Any

from alframe.project import Project
from alframe.project.labelling import Labelling
from alframe.project.views.progress import model_state, stop_reason
from alframe.web.polishing import Polishing
from alframe.web.routing import Json

FLAG = "flag"


class Screen:
    def __init__(self, labelling: Labelling) -> None:
        self.labelling, self.polishing = labelling, Polishing()
        self._changes = 0
        self._names: list[str] = []

    @property
    def project(self) -> Project:
        return self.labelling.project

    @property
    def folded_names(self) -> list[str]:
        """The documents' names, to search in."""
        new = range(len(self._names), len(self.project.layout.documents))
        self._names += [self.project.document_name(number).casefold() for number in new]
        return self._names

    @property
    def flags(self) -> list[Json]:
        removed = self.project.texts.removed
        return [flag for flag in self.project.notes(FLAG).values() if flag["document"] not in removed]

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
            "merged": {number: labels.id_of[name] for number, name in labels.name_of.items()},
            "newest_label": labels.newest,
            "people": sorted(project.log.people),
            "documents": len(project.texts.numbers),
            "answers": project.log.answers,
            "disputes": project.standing.dispute_count,
            "flags": sum(not flag["closed_by"] for flag in self.flags),
            "f1": report.estimate and report.estimate["f1"],
            "stop_reason": stop_reason(project, report),
            "model": model_state(project, report),
        }

    def changed(self, **reply: Any) -> Json:
        """The reply to a call that changed the project."""
        self._changes += 1
        self.labelling.refresh()
        return reply | {"state": self.state()}
