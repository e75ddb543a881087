"""A labelling project: one folder with texts, settings and a log of answers, from which every model is derived."""

from alframe.project.adding import Added
from alframe.project.project import Project

__all__ = ["Added", "Project"]
