import gzip
import io

import docx
import pytest

from alframe import AlframeError


def run(text, tag="t"):
    return f'<w:r><w:{tag} xml:space="preserve">{text}</w:{tag}></w:r>'


def test_paragraphs_and_tables_come_in_order_without_the_header(documents):
    written = docx.Document()
    written.sections[0].header.paragraphs[0].text = "Confidential"
    written.add_heading("A trip")
    paragraph = written.add_paragraph("Mi")
    paragraph.paragraph_format.tab_stops.add_tab_stop(100)
    paragraph.add_run("ra").bold = True
    paragraph.add_run("12").font.superscript = True
    paragraph.add_run("\trode\nto Tartu 🚲.")
    written.add_paragraph("")
    for cell, text in zip(written.add_table(1, 2).rows[0].cells, ["Oslo", "Riga"], strict=True):
        cell.text = text
    written.add_paragraph("The end")
    written.save(stream := io.BytesIO())
    [document] = documents("trip.docx", stream.getvalue())
    assert document.text == "A trip\n\nMira¹²\trode\nto Tartu 🚲.\n\nOslo\n\nRiga\n\nThe end"
    assert (document.meta, document.labelled) == ({"id": "trip"}, ())
    assert documents("trip.docx.gz", gzip.compress(stream.getvalue()))[0].text == document.text


def test_the_text_is_what_word_shows_with_changes_accepted(documents, make, caplog):
    box = f"<w:txbxContent><w:p>{run('In a box')}</w:p></w:txbxContent>"
    body = (
        f"<w:p>{run('Mira ')}<w:del>{run('walked', 'delText')}</w:del><w:ins>{run('rode')}</w:ins>"
        f"<w:moveFrom>{run(' fast')}</w:moveFrom><w:r><w:rPr><w:vanish/></w:rPr><w:t>secret</w:t></w:r>"
        f"<w:r><mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent>"
        f"</w:r>{run('HYPERLINK x', 'instrText')}<w:fldSimple>{run(' to Tartu')}</w:fldSimple>"
        f'<w:r><w:footnoteReference w:id="1"/></w:r>{run(".")}</w:p>'
    )
    notes = {"footnotes": f"<w:footnote><w:p>{run(' In Estonia.')}</w:p></w:footnote>"}
    notes["comments"] = f"<w:comment><w:p>{run('Really?')}</w:p></w:comment>"
    [document] = documents("a.docx", make.word(body, **notes))
    assert document.text == "Mira rode to Tartu.\n\nIn a box\n\nIn Estonia."
    assert "comments left out: 1" in caplog.text


COMPOUND = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("old.doc", COMPOUND, "save it as .docx"),
        ("note.msg", COMPOUND, "an Outlook message"),
        ("scan.png", b"\x89PNG\r\n", "a picture.*OCR"),
        ("cut.rtf", rb"{\rtf1 Mira", "cut off"),
        ("locked.docx", COMPOUND + "EncryptedPackage".encode("utf-16-le"), "locked with a password"),
        ("text.docx", b"Mira rode.", "is not a Word document"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_named_for_what_it_is(documents, name, content, message):
    with pytest.raises(AlframeError, match=f"{name}: .*{message}"):
        documents(name, content)


def test_a_document_of_pictures_needs_ocr(documents, make):
    with pytest.raises(AlframeError, match="OCR"):
        documents("scan.docx", make.word("<w:p><w:r><w:drawing/></w:r></w:p>"))
