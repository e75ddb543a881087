import gzip
import io
from unicodedata import normalize

import docx
import pytest

from alframe import AlframeError
from alframe_plugins.documents.packages import STRICT, SYMBOLS, USUAL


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


def test_symbols_are_the_letters_that_word_draws(documents, make):
    in_symbol = '<w:r><w:rPr><w:rFonts w:ascii="Symbol"/></w:rPr><w:t>{}</w:t></w:r>'.format
    alpha = '<w:r><w:sym w:font="Symbol" w:char="F061"/></w:r>'
    body = f"<w:p>{alpha}{run(' 5 ')}{in_symbol('m')}{run('g ')}{in_symbol('&#xF0B3;')}</w:p>"
    assert documents("a.docx", make.word(body))[0].text == "α 5 μg ≥"


def test_the_symbols_are_those_of_another_library():
    from reportlab.pdfbase import rl_codecs

    rl_codecs.RL_Codecs.register()
    for code in [*range(65, 91), *range(97, 123), *range(0xA1, 0xBD), *range(0xC4, 0xD2)]:
        assert normalize("NFKC", SYMBOLS[code]) == normalize("NFKC", bytes([code]).decode("symbol").replace("∆", "Δ"))


def test_clauses_have_their_numbers(documents, make):
    level = '<w:lvl w:ilvl="{}"><w:start w:val="1"/><w:numFmt w:val="{}"/><w:lvlText w:val="{}"/></w:lvl>'.format
    levels = level(0, "upperRoman", "%1.") + level(1, "lowerLetter", "%1(%2)") + level(2, "bullet", "o")
    use = '<w:abstractNumId w:val="0"/>'
    again = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="9"/></w:lvlOverride>'
    numbering = f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum><w:num w:numId="1">{use}</w:num>'
    numbering += f'<w:num w:numId="2">{use}{again}</w:num>'
    clause = '<w:p><w:pPr><w:numPr><w:ilvl w:val="{}"/><w:numId w:val="{}"/></w:numPr></w:pPr>' + run("x") + "</w:p>"
    body = "".join(map(clause.format, "01120100", "11111122"))
    text = documents("a.docx", make.word(body, numbering=numbering))[0].text
    assert text.split("\n\n") == ["I. x", "I(a) x", "I(b) x", "x", "II. x", "II(a) x", "IX. x", "X. x"]


def test_a_style_numbers_its_paragraphs_and_strict_xml_reads_the_same(documents, make):
    written = docx.Document()
    for text in ("Deliver.", "Pay."):
        written.add_paragraph(text, "List Number")
    written.save(stream := io.BytesIO())
    strict = {name: part.replace(USUAL, STRICT) for name, part in make.parts(stream.getvalue()).items()}
    for content in (stream.getvalue(), make.zip(strict)):
        assert documents("a.docx", content)[0].text == "1. Deliver.\n\n2. Pay."


def test_a_long_document_is_read_whole_and_in_order(documents, make):
    texts = [f"Clause {number}" for number in range(30_000)]
    body = "".join(f"<w:p>{run(text)}</w:p>" for text in texts)
    assert documents("a.docx", make.word(body))[0].text.split("\n\n") == texts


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


def test_forms_equations_and_a_deleted_paragraph_end(documents, make):
    def part(name, text):
        return f"<m:{name}><m:r><m:t>{text}</m:t></m:r></m:{name}>"

    choice = '<w:ddList><w:result w:val="1"/><w:listEntry w:val="Oslo"/><w:listEntry w:val="Riga "/></w:ddList>'
    body = (
        "<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr><w:r><w:t>Mi</w:t></w:r></w:p><w:p><w:r><w:t>ra </w:t>"
        f'<w:ffData>{choice}<w:checkBox><w:checked/></w:checkBox></w:ffData></w:r><m:oMath xmlns:m="m">'
        f"{part('num', ' 1')}{part('den', 2)}{part('e', ' 10')}{part('sup', -3)}</m:oMath></w:p>"
    )
    assert documents("a.docx", make.word(body))[0].text == "Mira Riga ☑ 1/2 10⁻³"
