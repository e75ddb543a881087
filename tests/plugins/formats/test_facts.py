"""Attributes and relations on their way through files."""

import json

import pytest
from attrs import evolve

import alframe
from alframe import Document, Fact, Mention, Said, Source

NAMES = {"jsonl": "x.jsonl", "brat": "x.zip", "label-studio": "x.json", "prodigy": "x.jsonl", "doccano": "x.jsonl"}
WITH_ATTRIBUTES = ("jsonl", "brat", "label-studio")
TEXT = "😀 No rash or fever followed aspirin."
RASH, FEVER, ASPIRIN = Mention(5, 9, "effect"), Mention(13, 18, "effect"), Mention(28, 35, "drug")
CAUSES = Fact("causes", (ASPIRIN, RASH), True)


@pytest.fixture
def through(tmp_path):
    def through(documents, format, **options):
        alframe.write(documents, tmp_path / NAMES[format], format)
        return list(alframe.read_documents(tmp_path / NAMES[format], **options))

    return through


@pytest.fixture
def read_text(tmp_path):
    def read_text(name, content, **others):
        for other, text in {name: content, **others}.items():
            (tmp_path / other).write_text(text if isinstance(text, str) else json.dumps(text), "utf-8")
        return list(alframe.read_documents(tmp_path))

    return read_text


def document(*facts):
    return Document(TEXT, [RASH, FEVER, ASPIRIN], [(0, len(TEXT))], facts=facts)


def value(found, head, tail):
    return Said(found.answered().answered_facts()).value("causes", (head, tail))


@pytest.mark.parametrize("format", NAMES)
def test_what_is_written_is_read_back(format, through, reports, facts_of, caplog):
    given = reports(12)
    for one, found in zip(given, through(given, format), strict=True):
        kept = {fact for fact in facts_of(one) if format in WITH_ATTRIBUTES or fact[2] is True}
        assert facts_of(found) == kept
        assert value(found, *one.spans[::-1]) is not None
    assert ("attributes left out" in caplog.text) == (format not in WITH_ATTRIBUTES)


@pytest.mark.parametrize("format", NAMES)
def test_a_pair_that_nobody_checked_stays_unknown(format, through):
    (complete,) = through([document(CAUSES, Fact("", (RASH, FEVER, ASPIRIN), False))], format)
    (partial,) = through([document(CAUSES, Fact("causes", (RASH, ASPIRIN), False))], format)
    assert value(complete, ASPIRIN, RASH) is value(partial, ASPIRIN, RASH) is True
    assert value(complete, ASPIRIN, FEVER) is False
    assert value(partial, ASPIRIN, FEVER) is None


@pytest.mark.parametrize("format", NAMES)
def test_a_guess_about_answered_spans_stays_a_guess(format, through):
    facts = CAUSES, Fact("", (RASH, FEVER, ASPIRIN), False)
    guessed = document(*(fact._replace(source=Source("model", "guess")) for fact in facts))
    (found,), (checked,) = through([guessed], format), through([guessed], format, checked=True)
    assert [fact.is_guess for fact in found.relations] == [True]
    assert value(found, ASPIRIN, RASH) is value(found, ASPIRIN, FEVER) is None
    assert (value(checked, ASPIRIN, RASH), value(checked, ASPIRIN, FEVER)) == (True, False)


def test_a_format_with_no_place_for_them_counts_them(tmp_path, caplog):
    alframe.write([document(CAUSES, Fact("negation", (RASH,), "negated"))], tmp_path / "x.conll")
    assert "relations left out, since this format has no place for them: 1" in caplog.text
    assert "attributes left out, since this format has no place for them: 1" in caplog.text


def test_facts_follow_spans_that_are_trimmed_or_listed_out_of_order(read_text, facts_of):
    spans = [
        {"start": 27, "end": 35, "label": "drug"},
        {"start": 5, "end": 10, "label": "effect", "attributes": {"negated": True, "remark": ["a", "b"]}},
    ]
    record = {"text": TEXT, "spans": spans, "relations": [{"head": 0, "tail": 1, "label": "causes"}]}
    assert facts_of(*read_text("a.jsonl", record)) == {CAUSES[:3], ("negated", (RASH,), "yes")}


def test_langextracts_attributes_are_guesses_wherever_their_spans_go(read_text, facts_of):
    def extraction(words, place, **attributes):
        interval = place and {"start_pos": place[0], "end_pos": place[1]}
        fields = {"extraction_class": "effect", "extraction_text": words}
        return fields | {"char_interval": interval, "attributes": attributes}

    listed = [extraction("fever", None, grade=2), extraction("rash", (4, 8), negation="negated")]
    (found,) = read_text("a.jsonl", {"text": TEXT, "extractions": listed})
    assert facts_of(found) == {("grade", (FEVER,), "2"), ("negation", (RASH,), "negated")}
    assert not found.answered_facts()


def test_relations_follow_spans_that_count_tokens(read_text):
    spans = [{"type": "drug", "start": 2, "end": 3}, {"type": "effect", "start": 0, "end": 1}]
    record = {"tokens": ["rash", "from", "it"], "entities": spans, "relations": [{"type": "x", "head": "0", "tail": 1}]}
    assert [fact.spans for fact in read_text("a.json", record)[0].relations] == [((10, 12, "drug"), (0, 4, "effect"))]


def test_facts_go_with_the_labelled_part_of_a_text(through, facts_of):
    start = "Nobody has read this. "
    moved = [span.moved(span.start + len(start), span.end + len(start)) for span in (RASH, ASPIRIN)]
    facts = [Fact("causes", tuple(moved[::-1]), True)]
    partly = Document(start + TEXT, moved, [(len(start), len(start + TEXT))], facts=facts)
    assert facts_of(*through([partly], "brat")) == {CAUSES[:3]}


def test_a_relation_to_no_span_is_counted_and_another_field_of_that_name_is_kept(read_text, caplog):
    spans = [{"start": 5, "end": 9, "label": "effect"}]
    lines = [{"relations": [{"head": 0, "tail": 7, "label": "causes"}]}, {"relations": "family"}]
    broken, other = read_text("a.jsonl", "\n".join(json.dumps({"text": TEXT, "spans": spans} | line) for line in lines))
    assert not broken.relations and "do not join two of the spans: 1" in caplog.text
    assert other.meta == {"relations": "family"}


def test_a_flag_in_brat_is_no_where_it_is_absent(read_text, facts_of):
    spans = "T1\teffect 5 9\trash\nT2\tdrug 28 35\taspirin\n"
    one, other = read_text("a.ann", f"{spans}A1\tNegated T1\n", **{"b.ann": spans, "a.txt": TEXT, "b.txt": f"{TEXT}!"})
    assert (facts_of(one), facts_of(other)) == ({("Negated", (RASH,), "yes")}, {("Negated", (RASH,), "no")})
    assert value(one, ASPIRIN, RASH) is None


def test_people_who_differ_leave_a_fact_unknown():
    yes, no = (Source(name, "person") for name in ("ann", "bob"))
    differing = document(CAUSES._replace(source=yes), Fact("", (RASH, ASPIRIN), False, None, no))
    assert value(differing, ASPIRIN, RASH) is None and not differing.relations
    assert evolve(differing, facts=differing.facts[:1]).relations


def test_pubtator_and_bioc_keep_the_relations_of_a_whole_document(read_text):
    pubtator = (
        "7|t|Aspirin and rash\n7|a|\n7\t0\t7\tAspirin\tChemical\tD1\n7\t12\t16\trash\tDisease\tE1\n7\tCID\tD1\tE1\n"
    )
    annotations = [
        {"id": name, "infons": {"type": name}, "locations": [{"offset": start, "length": size}]}
        for name, start, size in (("Disease", 12, 4), ("Chemical", 0, 7))
    ]
    relations = [
        {"infons": {"relation": "CID", "Chemical": "D1", "Disease": "E1"}},
        {"infons": {"type": "causes"}, "nodes": [{"refid": "Chemical"}, {"refid": "Disease"}]},
    ]
    passages = [{"offset": 0, "text": "Aspirin and rash", "annotations": annotations}]
    one, other = read_text("a.json", {"id": "7", "passages": passages, "relations": relations}, **{"b.txt": pubtator})
    whole = [{"label": "CID", "head": "D1", "tail": "E1"}]
    assert one.meta["document_relations"] == other.meta["document_relations"] == whole
    assert [fact[:2] for fact in one.relations] == [("causes", ((0, 7, "Chemical"), (12, 16, "Disease")))]


@pytest.mark.parametrize("name", ["prodigy/relations.jsonl", "brat/nerel-bio-27296256.ann"])
def test_real_files_lose_no_relation(name, shared):
    lines = (shared / "formats" / name).read_text("utf-8").splitlines()
    count = sum(len(json.loads(line)["relations"]) if line[0] == "{" else line[0] == "R" for line in lines)
    assert sum(len(found.relations) for found in alframe.read_documents(shared / "formats" / name)) == count > 0


def test_the_workbook_has_a_row_for_each_related_pair_of_entities(tmp_path):
    from openpyxl import load_workbook

    def said(text, drug, negation):
        head, tail = (
            Mention(at := text.rindex(name), at + len(name), label) for label, name in (drug, ("effect", "rash"))
        )
        spans = {head, tail, *[Mention(0, 13, "drug")] * text.startswith("Valproic")}
        facts = [Fact("causes", (head, tail), True), Fact("negation", (tail,), negation)]
        return Document(text, sorted(spans), [(0, len(text))], facts=facts)

    texts = [
        said("Valproic acid (VPA) was given. VPA caused a rash.", ("drug", "VPA"), "affirmed"),
        said("No rash came of valproic acid.", ("drug", "valproic acid"), "negated"),
    ]
    alframe.write(texts, tmp_path / "x.xlsx")
    sheets = {sheet.title: list(sheet.values) for sheet in load_workbook(tmp_path / "x.xlsx")}
    mentions, entities, (pair,) = (
        [dict(zip(sheets[name][0], row, strict=True)) for row in sheets[name][1:]]
        for name in ("Mentions", "Entities", "Relations")
    )
    assert [row["negation"] for row in mentions if row["type"] == "effect"] == ["affirmed", "negated"]
    assert [(row["type"], row["mentions"]) for row in entities] == [("drug", 3), ("effect", 2)]
    assert (pair["relation"], pair["tail"], pair["documents"], pair["negation: negated"]) == ("causes", "rash", 2, 1)
    assert pair["evidence"] == "VPA caused a rash."
