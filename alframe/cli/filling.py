"""The options that `init` and `add` share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from alframe.cli.files import reading_options
from alframe.cli.guess_options import GivenGuesses, guess_options, pairs
from alframe.cli.options import labels_option

project_argument = click.argument("folder", metavar="PROJECT", type=click.Path(path_type=Path))
_OPTIONS = (
    click.argument("files", metavar="[FILE]...", nargs=-1, type=click.Path(path_type=Path)),
    labels_option,
    click.option(
        "--define",
        "definitions",
        multiple=True,
        metavar="LABEL=TEXT",
        callback=pairs,
        help="What a label means, for the screen to show. May be repeated.",
    ),
    click.option(
        "--attribute",
        "attributes",
        multiple=True,
        metavar="NAME=VALUES",
        help="A choice for each span, as in negation=affirmed,negated, or for some labels, as in dose:drug=low,high.",
    ),
    click.option(
        "--relation",
        "relations",
        multiple=True,
        metavar="NAME=HEAD,TAIL",
        help="A relation from spans of one label to those of another, as in causes=drug,disease.",
    ),
    guess_options,
    click.option("--by", "person", metavar="NAME", help="The person who gave the files' labels."),
    click.option("--complete", is_flag=True, help="The files were checked for every label, even those they never use."),
    click.option(
        "--overlap",
        type=click.FloatRange(0, 1),
        metavar="SHARE",
        help="Give this share of the sentences or documents, such as 0.1, to several people, blind.",
    ),
    click.option("--readers", type=click.IntRange(2), metavar="N", help="How many people share each.  [default: 2]"),
    click.option(
        "--whole-documents/--questions",
        default=None,
        help="Hand out whole documents in turn, or the model's questions.  [default: questions]",
    ),
    click.option("--strategy", metavar="NAME", help="How questions are chosen, or a TOML file.  [default: minutes]"),
    reading_options,
)


def filling_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the options. The command gets them as `files`, their `reading` options and a `filling`."""
    parameters = set(command.__annotations__)

    @wraps(command)
    def gathering(
        labels: list[str] | None,
        attributes: tuple[str, ...],
        relations: tuple[str, ...],
        given: GivenGuesses,
        **rest: Any,
    ) -> Any:
        from attrs import fields_dict

        from alframe.facts.topics import attribute, relation
        from alframe.project.filling import Filling

        team = {name: rest.pop(name) for name in ("overlap", "readers", "whole_documents")}
        filling = Filling(
            labels=tuple(labels or ()),
            definitions=tuple(rest.pop("definitions")),
            topics=(*map(attribute, attributes), *map(relation, relations)),
            words=given.words,
            patterns=given.patterns,
            guess_files=given.files,
            mapping=given.mapping,
            team={name: value for name, value in team.items() if value is not None},
            **{name: rest.pop(name) for name in fields_dict(Filling).keys() & rest.keys()},
        )
        reading = {name: rest.pop(name) for name in rest.keys() - parameters} | {"encoding": filling.encoding}
        return command(filling=filling, reading=reading, **rest)

    for option in reversed(_OPTIONS):
        gathering = option(gathering)
    return gathering
