"""Label Studio's JSON and JSON-MIN exports."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from typing import Any

from attrs import evolve

from alframe import AlframeError, Document, Fact, InputFile, Mention, Notes, OutputFile, Source, Statement
from alframe_plugins.formats import facts, marks, records
from alframe_plugins.formats.checks import BadRecord, Record, as_confidence, mention, typed
from alframe_plugins.formats.fields import text_fields
from alframe_plugins.formats.json_output import beside, dumps
from alframe_plugins.formats.offsets import by_quotes
from alframe_plugins.formats.partial import labelled_parts, sole_person, versions
from alframe_plugins.formats.records import JsonFormat
from alframe_plugins.formats.shapes import tokens_of

ADDRESS = re.compile(r"\s*(?:(?:https?|s3|gs|azure-blob)://|/data/(?:upload|local-files)/)\S+\s*")
UNPLACED = ("hypertextlabels", "paragraphlabels")
OTHER_JOB = (
    "tasks read as unlabelled, since the annotations have results but no spans (to overrule: --empty no-entities)"
)
BOOKKEEPING = ("annotation_id", "annotator", "created_at", "updated_at", "lead_time")  # of JSON-MIN


class LabelStudio(JsonFormat):
    """Label Studio's JSON or JSON-MIN. Written for a configuration with Labels named "label" and Text named "text"."""

    writes = (".json",)
    names_readers = True
    holds = facts.BOTH

    def claims(self, file: InputFile) -> int:
        def is_task_record(record: Record) -> bool:
            is_task = isinstance(record.get("data"), dict) and "text" not in record
            is_flat = "annotation_id" in record or (any(map(_holds_regions, record.values())) and not tokens_of(record))
            return is_task or is_flat

        return 4 * any(map(is_task_record, records.sample(file)))

    def documents(self, file: InputFile) -> Iterator[Document]:
        sample = records.sample(file)
        text_key = file.text_columns[0] if file.text_columns else None

        def has_result(holds: Callable[[Record], object]) -> bool:
            return records.any_record(file, lambda task: any(map(holds, _results(task))))

        # Nobody may have looked for what no task has, as in a project that sorts texts into classes.
        has_relations = has_result(lambda result: _kind(result) == "relation")
        has_spans = has_result(lambda result: _is_wanted(result, file.label_column))
        is_other_job = file.empty != "no-entities" and not has_spans and has_result(bool)

        def document(task: Record) -> Document:
            found = _document(task, text_key, file.label_column, file.notes, has_relations)
            mark = found.meta.pop(marks.FIELD, None)
            if is_other_job and found.labelled and not found.spans:
                file.notes.add(OTHER_JOB)
                return evolve(found, labelled=(), statements=())
            return marks.restored(found, mark, file)

        if any(isinstance(record.get("data"), dict) for record in sample):
            return records.documents(file, lambda _, task: document(task))
        controls = {key for record in sample for key, value in record.items() if _holds_regions(value)}
        tasks = records.grouped(file, _task_id)
        return records.documents(file, lambda _, rows: document(_unflattened(rows, controls)), tasks)

    def write(self, documents: Iterable[Document], file: OutputFile) -> None:
        with file.text() as out:
            out.write("[")
            for number, part in enumerate(labelled_parts(documents, file, keep_unlabelled=True, keep_versions=True)):
                out.write(("," if number else "") + "\n" + dumps(self._task(part)))
            out.write("\n]\n")

    def document(self, task: Record, text_key: str | None = None, from_name: str | None = None) -> Document:
        """A task's text, with each annotator's latest annotation and each prediction as statements."""
        try:
            return _document(task, text_key, from_name, Notes())
        except BadRecord as bad:
            raise AlframeError(f"In a Label Studio task, {bad}") from None

    def prediction(
        self,
        document: Document,
        model_version: str,
        from_name: str = "label",
        to_name: str = "text",
        score: float | None = None,
    ) -> Record:
        """A document's spans as a prediction. By default its score is that of the least sure span."""
        result = _result(document, document.spans, from_name, to_name)
        score = min((item["score"] for item in result if "score" in item), default=None) if score is None else score
        return {"model_version": model_version, "result": result} | ({} if score is None else {"score": score})

    def _task(self, document: Document) -> Record:
        """An annotation marks a task as done, so a text with any guess in it has only a prediction."""
        task: Record = {"data": beside({"text": document.text}, document.meta, ()), "annotations": []}
        if people := versions(document):
            # `completed_by` would have to be a user of the server that imports it.
            task["annotations"] = [{"annotator": n, "result": _result(document, s)} for n, s in people.items()]
        elif guessed := marks.guessed_ranges(document):
            task["predictions"] = [self.prediction(document, marks.guesser(document) or "alframe")]
            if guessed != marks.whole(document):
                task["meta"] = {marks.FIELD: marks.mark(document)}
        elif document.labelled:
            signed = {"annotator": name} if (name := sole_person(document)) else {}
            task["annotations"] = [signed | {"result": _result(document, document.spans)}]
        if task["annotations"] and (mark := facts.mark(document)):
            task["meta"] = {marks.FIELD: mark}
        return task


def _holds_regions(value: object) -> bool:
    return isinstance(value, list) and any(
        isinstance(item, dict) and {"start", "labels"} <= item.keys() for item in value
    )


def _results(task: Record) -> list[Record]:
    return [result for one in typed(task, "annotations", list, []) for result in typed(one, "result", list, [])]


def _task_id(row: Record) -> object:
    texts = (value for key, value in row.items() if isinstance(value, str) and key not in BOOKKEEPING)
    return (repr(row["id"]), *texts) if "id" in row else None


def _unflattened(rows: list[Record], controls: set[str]) -> Record:
    """JSON-MIN has a row for each of a task's annotations, the newest first."""
    controls = controls | {key for row in rows for key, value in row.items() if _holds_regions(value)}
    annotations = []
    for row in reversed(rows):
        regions = {key: typed(row, key, list, []) for key in sorted(controls) if row.get(key) not in (None, "")}
        if row.get("annotation_id") or any(regions.values()) or (regions and "annotation_id" not in row):
            result = [{"type": "labels", "from_name": key, "value": value} for key in regions for value in regions[key]]
            annotations.append({key: row.get(key) for key in BOOKKEEPING} | {"result": result})
    return {
        "data": {k: v for k, v in rows[0].items() if k not in (*controls, *BOOKKEEPING)},
        "annotations": annotations,
    }


def _document(
    task: Record, text_key: str | None, from_name: str | None, notes: Notes, has_relations: bool = False
) -> Document:
    data = typed(task, "data", dict)
    listed = typed(task, "annotations", list, None) or typed(task, "completions", list, [])
    done = [item for item in listed if not (typed(item, "was_cancelled", object, False) or item.get("skipped"))]
    done.sort(
        key=lambda item: (bool(item.get("ground_truth")), str(item.get("updated_at") or item.get("created_at") or ""))
    )
    latest = {_annotator(item): item for item in done}
    notes.add("skipped tasks, read as unlabelled", bool(listed and not done))
    notes.add("annotations left out for a later one by the same annotator", len(done) - len(latest))
    predictions = [item for item in typed(task, "predictions", list, []) if isinstance(item, dict)]  # or bare ids
    sourced = [(Source(str(item.get("model_version") or "prediction"), "guess"), item) for item in predictions]
    sourced += sorted(latest.items(), key=lambda pair: (bool(pair[1].get("ground_truth")), pair[0]))

    regions = [[r for r in typed(item, "result", list, []) if _is_wanted(r, from_name)] for _, item in sourced]
    newest: list[Record] = next((some for some in reversed(regions) if some), [])
    key = _text_key(data, newest, text_key)
    text, statements, said = data[key], [], list[Fact]()
    for (source, item), some in zip(sourced, regions, strict=True):
        about = _about_regions(typed(item, "result", list, []), some)
        others = len(item.get("result") or ()) - len(some) - len(about)
        notes.add("results left out that are not spans, their choices or relations", others * (not source.is_guess))
        if kinds := {r["type"] for r in item.get("result") or () if _kind(r) in UNPLACED}:
            notes.add(f"annotations read as unlabelled, since their {min(kinds)} have no offsets in a plain text")
        elif some or not (others and source.is_guess):
            seconds = item["lead_time"] if type(item.get("lead_time")) in (int, float) else 0
            seen = 0 if item.get("ground_truth") else None
            spans = _spans(some, text, source.is_guess, notes)
            statements.append(Statement(source, [(0, len(text))], spans, seconds=seconds, seen=seen))
            found = [*_facts(about, some, spans, notes), *[facts.none_else(spans)] * has_relations]
            said += facts.said_by(source, found)
    meta = {name: task[name] for name in ("id",) if name in task} | typed(task, "meta", dict, {})
    return marks.stating(Document(text, meta=meta | records.other_fields(data, [key]), facts=said), statements)


def _about_regions(results: list[Record], regions: list[Record]) -> list[Record]:
    """A choice that is made for a region has that region's id."""
    ids = [region.get("id") for region in regions if region.get("id")]
    return [r for r in results if _kind(r) == "relation" or (_kind(r) == "choices" and r.get("id") in ids)]


def _facts(results: list[Record], regions: list[Record], spans: list[Mention], notes: Notes) -> Iterator[Fact]:
    ids = (str(region.get("id")) for region in regions for _ in _labels(region["value"]))
    by_id: dict[Any, Any] = dict(zip(ids, spans, strict=True)) if results else {}
    for result in results:
        if _kind(result) == "choices":
            chosen = typed(typed(result, "value", dict), "choices", list)
            value = chosen[0] if len(chosen) == 1 else chosen
            if span := by_id.get(str(result["id"])):
                yield from facts.attribute(result.get("from_name"), span, value, notes)
            continue
        ends = str(result.get("from_id")), str(result.get("to_id"))
        orders = {"left": [ends[::-1]], "bi": [ends, ends[::-1]]}.get(str(result.get("direction")), [ends])
        for label, (head, tail) in product(typed(result, "labels", list, None) or [None], orders):
            yield from facts.relation(label, by_id.get(head), by_id.get(tail), notes)


def _annotator(annotation: Record) -> Source:
    user = annotation.get("completed_by") or annotation.get("annotator")
    name = (user.get("email") or user.get("id")) if isinstance(user, dict) else user
    return Source(str(name), "person") if name else Source()


def _is_wanted(item: object, from_name: str | None) -> bool:
    is_span = _kind(item) == "labels" or (_kind(item) == "taxonomy" and "start" in typed(item, "value", dict))
    return is_span and from_name in (None, typed(item, "from_name", str, ""))


def _kind(item: object) -> str:
    return typed(item, "type", str, "").strip().lower()


def _labels(value: Record) -> list[Any]:
    """A taxonomy gives the path to each label."""
    paths = typed(value, "taxonomy", list, [])
    return [path[-1] if isinstance(path, list) and path else path for path in paths] or typed(value, "labels", list)


def _text_key(data: Record, regions: list[Record], chosen: str | None) -> str:
    """Users name the field themselves: it is the one that the spans quote, or else the likeliest."""
    texts = {key: value for key, value in data.items() if isinstance(value, str)}
    values, target = [typed(item, "value", dict) for item in regions], regions[0].get("to_name") if regions else None
    quoting = [key for key, text in texts.items() if values and all(_quotes(value, text) for value in values)]
    likely = [key for key in (target, *text_fields(texts)[-1:]) if isinstance(key, str) and key in texts]
    longest = sorted(texts, key=lambda key: -len(texts[key]))
    ranked = [*(key for key in likely if key in quoting), *quoting, *likely, *longest]
    ranked = text_fields(texts, [chosen]) if chosen else ranked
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


def _spans(regions: list[Record], text: str, are_guesses: bool, notes: Notes) -> list[Mention]:
    """Old versions counted UTF-16 units, and a browser reads CRLF as LF. The quotes show that."""
    values, spans = [typed(region, "value", dict) for region in regions], []
    # Label Studio writes a line break as a backslash and an n.
    given = [(one.get("start"), one.get("end"), typed(one, "text", str, "").replace("\\n", "\n")) for one in values]
    for region, value, (start, end) in zip(regions, values, by_quotes(text, given, notes), strict=True):
        confidence = as_confidence(region.get("score", value.get("score"))) if are_guesses else None
        identifier = typed(typed(region, "meta", dict, {}), "identifier", str, None)
        for label in _labels(value):
            spans.append(Mention(*mention(start, end, label, len(text)), confidence, identifier=identifier))
    return spans


def _result(
    document: Document, spans: Sequence[Mention], from_name: str = "label", to_name: str = "text"
) -> list[Record]:
    """An attribute is for a Choices tag with its name and perRegion="true"."""
    document, text, result = evolve(document, spans=spans), document.text, []
    attributes = facts.values(document)
    for number, span in enumerate(spans, 1):
        (start, end, label), details = span, marks.details(span)
        place = {"start": start, "end": end, "text": text[start:end]}
        region: Record = {"id": f"r{number}", "from_name": from_name, "to_name": to_name}
        choices = [
            region | {"from_name": name, "type": "choices", "value": place | {"choices": [chosen]}}
            for name, chosen in attributes.get(span, {}).items()
        ]
        region |= {"type": "labels", "value": place | {"labels": [label]}}
        if "confidence" in details:
            region["score"] = details["confidence"]
        if "identifier" in details:  # Label Studio shows a region's `meta.text`, where people write their own remarks
            region["meta"] = {"text": [details["identifier"]], "identifier": details["identifier"]}
        result += [region, *choices]
    for head, tail, fact in facts.numbered(document):
        ends = {"from_id": f"r{head + 1}", "to_id": f"r{tail + 1}"}
        result.append(ends | {"type": "relation", "direction": "right", "labels": [fact.name]})
    return result
