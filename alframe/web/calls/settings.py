"""The labels and the settings."""

from collections import Counter
from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, Field, RootModel

from alframe.errors import AlframeError
from alframe.limits import MAX_GUIDELINES_CHARS
from alframe.project import Project
from alframe.project.intake import relabelling
from alframe.project.log.labels import Label
from alframe.project.recipes import stored_recipe
from alframe.web.calls.team import GUIDELINES
from alframe.web.routing import ConflictError, Json, Keyed, Number, call
from alframe.web.screen import Screen
from alframe.web.wording import for_screen

LONGEST_SHOWN_LIST = 5_000  # a longer word list can only be added to
NESTABLE = ("ner", "nested")


class _Change(Keyed):
    label: Number = 0
    was: Any = None  # what the person started from. If the setting no longer is that, somebody else changed it.


class _Words(_Change):
    name: Literal["name", "definition", "recipe", "guidelines"]
    value: Annotated[str, Field(max_length=MAX_GUIDELINES_CHARS)]


class _Lines(_Change):
    name: Literal["words", "more_words", "patterns"]
    value: list[str]


class _Count(_Change):
    name: Literal["audit_every", "overlap_percent", "readers"]
    value: float | None


class _Switch(_Change):
    name: Literal["whole_documents", "nested"]
    value: bool


class Change(RootModel[Annotated[_Words | _Lines | _Count | _Switch, Field(discriminator="name")]]):
    pass


class Changes(BaseModel):
    recipe: str | None = None
    audit_every: Number | None = None


class LabelChange(Keyed):
    """A label goes by its name or its id."""

    label: str | Number | None = None
    name: str | None = None
    definition: str | None = None
    words: list[str] | None = None
    merge_into: str | Number | None = None
    recheck: bool = False
    delete: bool = False
    unmerge: str | Number | None = None
    restore: str | Number | None = None


class Merge(BaseModel):
    label: Number
    into: Number


class Named(Keyed):
    name: str


class _Setting(NamedTuple):
    read: Callable[[], Any]
    write: Callable[[Any], object]


@call("GET", "settings")
def settings(screen: Screen) -> Json:
    project = screen.project
    return {
        "labels": [_with_family(project, label)._asdict() for label in project.labels.active],
        "recipe": project.recipe_name,
        "recipes": [{"name": entry.name, "help": entry.help} for entry in project.registry.entries("recipe")],
        "audit_every": project.settings["audit_every"],
    }


@call("GET", "screen/settings")
def settings_to_show(screen: Screen) -> Json:
    project, labels = screen.project, screen.project.labels
    recipes = [recipe | {"obstacle": _obstacle(project, recipe["name"])} for recipe in settings(screen)["recipes"]]
    retired = [
        {"id": row.id, "name": row.name, "merged_into": None if row.deleted else labels.rows[row.merged_into or 0].name}
        for row in relabelling.retired(project)
    ]
    return {name: setting.read() for name, setting in _of_project(project).items() if name != "guidelines"} | {
        "labels": [_label_to_show(project, _with_family(project, label)) for label in labels.active],
        "retired": retired,
        "recipes": recipes,
        "sources": [{"name": name, "marks": marks} for name, marks in sorted(_guesses_by_source(project).items())],
        "splitter": project.settings["splitter"],
        "can_nest": project.task_name in NESTABLE,
    }


@call("POST", "settings")
def change_settings(screen: Screen, given: Changes) -> Json:
    with screen.project.changing():
        for name, value in given.model_dump(exclude_none=True).items():
            _of_project(screen.project)[name].write(value)
    return screen.changed(card=None)


@call("POST", "screen/setting")
def change_setting(screen: Screen, given: Change) -> Json:
    project, change = screen.project, given.root
    setting = _of_project(project).get(change.name) or _of_label(project, change.label)[change.name]
    if change.was is not None and (now := setting.read()) not in (change.was, change.value):
        raise ConflictError("Somebody else changed this meanwhile, to what is shown above.", theirs=now)
    if isinstance(change, _Count) and not (change.value is not None and change.value >= 0 and change.value % 1 == 0):
        raise AlframeError("This takes a whole number, such as 5.")
    with project.acting(change.person):
        setting.write(int(change.value or 0) if isinstance(change, _Count) else change.value)
    return screen.changed(value=setting.read())


@call("POST", "labels")
def change_label(screen: Screen, given: LabelChange) -> Json:
    newest = screen.project.labels.newest
    screen.once(given, lambda: _change_label(screen.project, given))
    return screen.changed(card=None, added=screen.project.labels.newest > newest)


@call("GET", "screen/merge")
def merge_ahead(screen: Screen, given: Merge) -> Json:
    """How many words were checked for only one of two labels."""
    standing, names = screen.project.standing, {screen.project.labels.named(n).name for n in (given.label, given.into)}
    codes = [code for code, known in enumerate(standing.label_sets) if len(known & names) == 1]
    return {"half_checked": int(np.isin(standing.codes, codes).sum())}


@call("POST", "screen/remove-source")
def remove_source(screen: Screen, given: Named) -> Json:
    screen.once(given, lambda: screen.project.remove_guesses(given.name))
    return screen.changed()


@call("POST", "screen/split")
def split_again(screen: Screen, given: Named) -> Json:
    """The reply has the numbers of sentences and of words."""
    before = screen.project.layout.size
    screen.project.split_again(given.name)
    return screen.changed(before=before) | {"after": screen.project.layout.size}


def _change_label(project: Project, given: LabelChange) -> None:
    if given.unmerge:
        project.unmerge_label(given.unmerge)
    elif given.restore:
        project.restore_label(given.restore)
    elif given.label is None:
        project.add_labels([given.name or ""])
    elif given.delete:
        project.delete_label(given.label)
    elif given.merge_into:
        project.merge_labels(given.label, given.merge_into, given.recheck)
    else:
        project.edit_label(given.label, given.name, given.definition, given.words)


def _with_family(project: Project, label: Label) -> Label:
    """With the examples and patterns of the labels that were merged into it."""
    return label._replace(words=project.labels.words(label.name), patterns=project.labels.patterns(label.name))


def _of_project(project: Project) -> dict[str, _Setting]:
    def set_recipe(name: str) -> None:
        project.registry.entry("recipe", name)  # a name only: a request may not point at a file
        project.set_recipe(name)

    def set_percent(percent: int) -> None:
        if percent > 100:
            raise AlframeError("Give a number from 0 to 100.")
        project.set_team(overlap=percent / 100)

    def stored(name: str, write: Callable[[Any], object]) -> _Setting:
        return _Setting(lambda: project.settings[name], write)

    return {
        "recipe": _Setting(lambda: project.recipe_name, set_recipe),
        "audit_every": stored("audit_every", project.set_audit_every),
        "readers": stored("readers", lambda people: project.set_team(readers=people)),
        "whole_documents": stored("whole_documents", lambda on: project.set_team(whole_documents=on)),
        "overlap_percent": _Setting(lambda: round(100 * project.settings["overlap"]), set_percent),
        "nested": _Setting(lambda: project.task.nested, lambda on: project.set_task(NESTABLE[on])),
        "guidelines": _Setting(
            lambda: project.note(*GUIDELINES) or "", lambda text: project.set_note(*GUIDELINES, text)
        ),
    }


def _of_label(project: Project, number: int) -> dict[str, _Setting]:
    if number not in project.labels.ids:
        raise AlframeError("That label was merged or deleted meanwhile.")

    def label() -> Label:
        return _with_family(project, project.labels.rows[number])

    def field(name: str, kind: type) -> _Setting:
        return _Setting(
            lambda: kind(getattr(label(), name)), lambda new: project.edit_label(label().name, **{name: new})
        )

    more = _Setting(list, lambda words: project.edit_label(label().name, words=[*label().words, *words]))
    kinds = {"name": str, "definition": str, "words": list, "patterns": list}
    return {name: field(name, kind) for name, kind in kinds.items()} | {"more_words": more}


def _label_to_show(project: Project, label: Label) -> Json:
    words = label.words if len(label.words) <= LONGEST_SHOWN_LIST else None
    return label._asdict() | {
        "words": words,
        "word_count": len(label.words),
        "marks": project.standing.counts[label.name],
    }


def _guesses_by_source(project: Project) -> Counter[str]:
    log, marks = project.log, Counter[str]()
    for entry in log.entries[: log.last_guess]:
        if entry.statement.source.is_guess and log.stands(entry.id):
            marks[entry.person] += len(entry.statement.spans)
    return marks


def _obstacle(project: Project, recipe: str) -> str | None:
    try:
        stored_recipe(project.registry, recipe, project.task_name)
    except AlframeError as error:
        return for_screen(str(error))
    return None
