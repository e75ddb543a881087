"""Label Studio's JSON and JSON-MIN exports."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from alframe import Document, InputFile, Mention, OutputFile
from alframe_plugins.formats import records
from alframe_plugins.formats.fields import text_fields
from alframe_plugins.formats.offsets import code_points, unit_edges
from alframe_plugins.formats.partial import labelled_parts
from alframe_plugins.formats.records import BadRecord, Record, mention, typed

ADDRESS = re.compile(r"\s*(?:(?:https?|s3|gs|azure-blob)://|/data/(?:upload|local-files)/)\S+\s*")
BOOKKEEPING = ("annotation_id", "created_at", "updated_at", "lead_time")  # of JSON-MIN
SEVERAL = "tasks whose annotations differ, read from the ground truth or else the latest"


class LabelStudio:
    """Label Studio's JSON or JSON-MIN. Written for a configuration with Labels named "label" and Text named "text"."""

    suffixes = records.JSON_SUFFIXES
    writes = (".json",)

    def claims(self, file: InputFile) -> int:
        def is_own(record: Record) -> bool:
            is_task = isinstance(record.get("data"), dict) and "text" not in record
            return is_task or "annotation_id" in record or any(map(_holds_regions, record.values()))

        return 4 * any(map(is_own, records.sample(file)))

    def read(self, file: InputFile) -> Iterator[Document]:
        flat = not any(isinstance(record.get("data"), dict) for record in records.sample(file))
        if not flat:
            yield from records.documents(file, lambda record: _task(record, file))
            return
        # JSON-MIN repeats a task for each of its annotations.
        documents = records.documents(file, lambda record: _flat_task(record, file))
        for _, run in groupby(documents, lambda document: (document.meta.get("id", object()), document.text)):
            versions = list(run)
            file.notes.add(SEVERAL, len({frozenset(version.spans) for version in versions}) > 1)
            yield versions[-1]

    def write(self, documents: Iterable[Document], file: OutputFile) -> None:
        with file.text() as out:
            out.write("[")
            for number, document in enumerate(labelled_parts(documents, file, keep_unlabelled=True)):
                out.write(("," if number else "") + "\n" + records.dumps(_record(document)))
            out.write("\n]\n")


def _holds_regions(value: object) -> bool:
    return isinstance(value, list) and any(
        isinstance(item, dict) and {"start", "labels"} <= item.keys() for item in value
    )


def _task(record: Record, file: InputFile) -> Document:
    data = typed(record, "data", dict)
    listed = typed(record, "annotations", list, None) or typed(record, "completions", list, [])
    done = [item for item in listed if not (typed(item, "was_cancelled", object, False) or item.get("skipped"))]
    done.sort(
        key=lambda item: (bool(item.get("ground_truth")), str(item.get("updated_at") or item.get("created_at") or ""))
    )
    file.notes.add("skipped tasks, read as unlabelled", bool(listed and not done))
    file.notes.add("tasks with only predictions, read as unlabelled", bool(record.get("predictions") and not done))

    results = [typed(item, "result", list, []) for item in done]
    regions = [[item for item in result if _is_wanted(item, file)] for result in results]
    values = [[typed(item, "value", dict) for item in some] for some in regions]
    target = regions[-1][0].get("to_name") if regions and regions[-1] else None
    key = _text_key(data, values[-1] if values else [], target, file)
    versions = [_spans(some, data[key]) for some in values]
    if done:
        file.notes.add(SEVERAL, len(set(map(frozenset, versions))) > 1)
        file.notes.add("relations and other results left out", len(results[-1]) - len(regions[-1]))
    meta = {name: record[name] for name in ("id",) if name in record} | typed(record, "meta", dict, {})
    meta |= records.other_fields(data, [key])
    return Document(data[key], versions[-1] if done else [], [(0, len(data[key]))] if done else (), meta)


def _flat_task(record: Record, file: InputFile) -> Document:
    keys = [key for key, value in record.items() if _holds_regions(value) or value == []]
    values = [value for key in keys if file.label_column in (None, key) for value in record[key]]
    key = _text_key({key: value for key, value in record.items() if key not in BOOKKEEPING}, values, None, file)
    done = bool(keys or record.get("annotation_id"))
    meta = records.other_fields(record, (key, *keys, *BOOKKEEPING))
    return Document(record[key], _spans(values, record[key]), [(0, len(record[key]))] if done else (), meta)


def _is_wanted(item: object, file: InputFile) -> bool:
    return typed(item, "type", str, "").lower() == "labels" and file.label_column in (
        None,
        typed(item, "from_name", str, ""),
    )


def _text_key(data: Record, values: list[Any], target: object, file: InputFile) -> str:
    """Users name the field themselves: it is the one that the spans quote, or else the likeliest."""
    texts = {key: value for key, value in data.items() if isinstance(value, str)}
    quoting = [key for key, text in texts.items() if values and all(_quotes(value, text) for value in values)]
    likely = [key for key in (target, *text_fields(texts)[-1:]) if isinstance(key, str) and key in texts]
    ranked = [
        *(key for key in likely if key in quoting),
        *quoting,
        *likely,
        *sorted(texts, key=lambda key: -len(texts[key])),
    ]
    if file.text_columns:
        ranked = text_fields(texts, file.text_columns[:1])
    if not ranked:
        raise BadRecord("the task has no text. Name its field with --text-column.")
    if ADDRESS.fullmatch(texts[ranked[0]]) and ranked[0] not in quoting:
        raise BadRecord(
            f"the field {ranked[0]!r} holds an address (a URL), not the text, and addresses are never fetched. "
            "Put each text in its place."
        )
    return ranked[0]


def _quotes(value: object, text: str) -> bool:
    return text[typed(value, "start", int) : typed(value, "end", int)] == typed(value, "text", str, None)


def _spans(values: list[Any], text: str) -> list[Mention]:
    spans, edges = [], unit_edges(text, "UTF-16")
    for value in values:
        start, end = typed(value, "start", int), typed(value, "end", int)
        if edges[-1] > len(text) and not _quotes(value, text):  # old versions counted UTF-16 units
            first, last = code_points(edges, start), code_points(edges, end)
            if first is not None and last is not None and text[first:last] == value.get("text"):
                start, end = first, last
        spans += [mention(start, end, label, len(text)) for label in typed(value, "labels", list)]
    return spans


def _record(document: Document) -> Record:
    result = [
        {
            "id": f"r{number}",
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": {"start": start, "end": end, "text": document.text[start:end], "labels": [label]},
        }
        for number, (start, end, label) in enumerate(document.spans, 1)
    ]
    data = records.beside({"text": document.text}, document.meta, ())
    return {"data": data, "annotations": [{"result": result}] if document.labelled else []}
