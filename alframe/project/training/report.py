"""The model's latest word, and the copy of it that outlives the screen."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from attrs import Factory, astuple, frozen

from alframe.disk import replacing
from alframe.framework.context import Question
from alframe.learning.fact_rounds import FactQuestion
from alframe.learning.slips import Slip
from alframe.progress import Progress
from alframe.project.state import State
from alframe.text.spans import Spans

FILE = "last.report"  # JSON, under a name that `alframe add` does not take for texts
SAVED = (
    *("learned", "trained", "recipe", "ready", "sources", "tradeoff"),
    *("stop_reason", "stop_basis", "advice", "estimate", "facts", "measured"),
)
Json = dict[str, Any]


@frozen(eq=False, kw_only=True)
class Report:
    version: tuple[int, ...] | None = None  # of the project, when the job last caught up with it
    learned: int | None = None  # the last entry of the log that the model has heard
    questions: Mapping[str, list[Question]] = Factory(dict)  # for each of the latest people, the most recent first
    fact_questions: Sequence[FactQuestion] = ()
    stop_reason: str | None = None
    stop_basis: list[int] | None = None  # the revision, documents and labelled words when that reason last held
    advice: str | None = None
    recipe: str | None = None  # the one in use, which is the stand-in until a slow recipe is ready
    trained: bool = False  # whether it has had anything to learn from
    ready: float = 1  # the share of the pool that the project's own recipe has prepared
    work: Progress | None = None  # a download or other long work that is under way
    problem: str | None = None
    is_offline: bool = False  # the problem is only that a download failed, and the stand-in does the work
    predicted: Spans | None = None
    estimate: Json | None = None
    facts: Json | None = None  # the `scores` and likely `slips` of the attributes and relations
    measured: Json | None = None  # the `version`, number of `documents` and `recipe` that the estimate is of
    sources: list[Json] = Factory(list)  # each source of guesses, with its scores on the audit
    slips: list[Slip] = Factory(list)
    tradeoff: list[Json] | None = None
    studied: Mapping[str, int] = Factory(dict)  # `learned` when the "slips" and the "outlook" were last worked out
    served: Any = None  # what `serve` makes a new model of

    def is_measured(self, project: State) -> bool:
        """Whether the estimate, or the lack of one, is of the project as it now is."""
        return bool(self.measured and self.measured["version"] == [*project.version])

    def questions_for(self, person: str) -> list[Question]:
        return self.questions.get(person) or next(iter(self.questions.values()), [])


def saved_report(project: State) -> Report:
    """The last report on the project as it now is, for `status` and for the first questions after a restart."""
    with suppress(OSError, ValueError, KeyError, TypeError):  # it can be made again
        saved = json.loads((project.cache / FILE).read_bytes())
        if saved["basis"] == project.basis and (saved["learned"] or 0) <= project.log.last:
            questions = [Question(*row) for row in saved["questions"] if row[0] < project.layout.size[0]]
            return Report(questions={"": questions}, **{name: saved[name] for name in SAVED})
    return Report()


def save_report(project: State, report: Report) -> None:
    saved = {name: getattr(report, name) for name in SAVED} | {"basis": project.basis}
    saved |= {"questions": [astuple(question, recurse=False) for question in report.questions_for("")]}
    with suppress(OSError):
        project.cache.mkdir(exist_ok=True)
        with replacing(project.cache / FILE) as draft:
            draft.write_text(json.dumps(saved), encoding="utf-8")
