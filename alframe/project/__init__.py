"""A labelling project: one folder with texts, settings and a log of statements, from which all else is derived.

`intake` checks what comes in, `log` stores who said what, `resolver` adds it up, and `views` derive exports and figures
from that. `training` keeps a model in step with the log, and `dealing` chooses each person's next question.
"""

from alframe.project.intake.answering import Answer
from alframe.project.intake.facts import FactAnswer
from alframe.project.intake.importing import Added
from alframe.project.intake.mirroring import Outside
from alframe.project.project import Project
from alframe.project.redacting import redact

__all__ = ["Added", "Answer", "FactAnswer", "Outside", "Project", "redact"]
