"""A labelling project: one folder with texts, settings and a log of statements, from which all else is derived.

`log` stores who said what, `resolver` adds it up, and `views` derive exports and figures from that. `training` keeps a
model in step with the log, and `dealing` chooses each person's next question.
"""

from alframe.project.answering import Answer
from alframe.project.importing import Added
from alframe.project.mirroring import Outside
from alframe.project.project import Project

__all__ = ["Added", "Answer", "Outside", "Project"]
