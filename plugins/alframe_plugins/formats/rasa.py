"""Rasa's training examples, in YAML and in the older Markdown."""

import json
import re
from collections.abc import Iterator
from typing import Any

from alframe import Document, InputFile, Mention
from alframe_plugins.formats.budget import Budgeted
from alframe_plugins.formats.checks import BadRecord, at_line, mention

SECTION = re.compile(r"^nlu *:", re.MULTILINE)
HEADING = re.compile(r"^## *(\w+) *: *(.*?) *$", re.MULTILINE)
# [Tartu](city), [Tartu](city:tartu), [Tartu]{"entity": "city"}, or a list of such objects.
ENTITY = re.compile(r"\[([^\[\]]+)\](?:\(([^():]+)(?::[^()]*)?\)|(\{[^{}]*\}|\[\s*\{[^\[\]]*\}\s*\]))")
ITEM = re.compile(r"\s*[-*+]\s+(.*\S)")


class Rasa(Budgeted):
    """Rasa's NLU examples, such as "a bus to [Riga](city)". Each is a document, with its intent as a field."""

    suffixes, kind = (".yml", ".yaml", ".md"), "Rasa's examples"

    def claims(self, file: InputFile) -> int:
        return 4 * (_is_markdown(file) or bool(SECTION.search(file.head) and "examples" in file.head))

    def parse(self, file: InputFile) -> Iterator[Document]:
        for line, intent, example in _from_markdown(file) if _is_markdown(file) else _from_yaml(file):
            with at_line(file, line):
                yield _document(example, intent)


def _is_markdown(file: InputFile) -> bool:
    return any(heading[1] == "intent" for heading in HEADING.finditer(file.head[:10_000]))


def _from_markdown(file: InputFile) -> Iterator[tuple[int, str, str]]:
    intent = None
    for number, line in enumerate(file.lines(), 1):
        if heading := HEADING.match(line):
            intent = heading[2] if heading[1] == "intent" else None
        elif intent is not None and (item := ITEM.match(line)):
            yield number, intent, item[1]


def _from_yaml(file: InputFile) -> Iterator[tuple[int, str, str]]:
    import yaml

    def fields(node: Any) -> dict[Any, Any]:
        pairs = node.value if isinstance(node, yaml.MappingNode) else ()
        return {key.value: value for key, value in pairs if isinstance(key, yaml.ScalarNode)}

    def items(node: Any) -> list[Any]:
        return node.value if isinstance(node, yaml.SequenceNode) else []

    for block in map(fields, items(fields(_composed(file)).get("nlu"))):
        if not isinstance(intent := block.get("intent"), yaml.ScalarNode):
            file.notes.add("synonyms, patterns and lookup tables left out")
        elif isinstance(examples := block.get("examples"), yaml.ScalarNode):
            for number, line in enumerate(examples.value.split("\n"), examples.start_mark.line + 2):
                if item := ITEM.match(line):
                    yield number, intent.value, item[1]
                elif line.strip():
                    raise file.error(number, "this is not an example. Start each with '- '.")
        else:
            for text in (fields(example).get("text", example) for example in items(examples)):
                if isinstance(text, yaml.ScalarNode):
                    yield text.start_mark.line + 1, intent.value, text.value.strip()


def _composed(file: InputFile) -> Any:
    """The YAML as a tree of strings. Nothing in it is built into an object."""
    import yaml

    try:
        return yaml.compose("\n".join(map(str.rstrip, file.lines())), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or getattr(error, "reason", "")
        raise file.error(mark and mark.line + 1, f"this is not valid YAML ({problem}). Correct it.") from None


def _document(example: str, intent: str) -> Document:
    text, spans, at = "", list[Mention](), 0
    for found in ENTITY.finditer(example):
        text, at = text + example[at : found.start()] + found[1], found.end()
        labels = [found[2]] if found[2] else _labels(found[3])
        spans += [mention(len(text) - len(found[1]), len(text), label, len(text)) for label in labels]
    text += example[at:]
    return Document(text, spans, [(0, len(text))], {"intent": intent})


def _labels(written: str) -> list[Any]:
    try:
        listed = json.loads(written)
        return [one["entity"] for one in (listed if isinstance(listed, list) else [listed])]
    except (ValueError, KeyError, TypeError):
        raise BadRecord(f'{written[:40]} does not name an entity. Write it as in {{"entity": "city"}}.') from None
