"""Files that other programs wrote."""

import pytest

import alframe
from alframe import AlframeError

FOLDER = "cases/real/documents"


@pytest.mark.parametrize(
    ("name", "count", "present", "absent"),
    [
        ("footnotes.docx", 1, "Ouch.\n\nA tachyon walks into a bar.", "<"),
        ("tables.docx", 1, "Above\n\nTop left\n\nTop right", "<"),
        ("text-box.docx", 1, "Datum plane", "plane\n\nDatum"),
        ("two-columns.pdf", 1, "consectetuer adipiscing elit. Ut purus elit, vestibulum", "- "),
        ("four-pages.pdf", 1, "Hello, here is some text", "2"),
        ("blog.html", 1, "Large language models (LLMs) are powerful", "Skip to main content"),
        ("full.ris", 2, "Title of reference", "TY  -"),
        ("pubmed.xml", 1, " the ", "<"),
    ],
)
def test_the_text_and_nothing_else_is_read(shared, registry, name, count, present, absent):
    texts = [document.text for document in alframe.read_documents(shared / FOLDER / name, registry=registry)]
    assert len(texts) == count
    assert present in texts[0]
    assert absent not in texts[0]


@pytest.mark.parametrize(
    ("name", "cause"), [("password.pdf", "locked"), ("image-only.pdf", "OCR"), ("two-sheets.xlsx", "--text-column")]
)
def test_a_refusal_names_its_cause(shared, registry, name, cause):
    with pytest.raises(AlframeError, match=cause):
        list(alframe.read_documents(shared / FOLDER / name, registry=registry))
