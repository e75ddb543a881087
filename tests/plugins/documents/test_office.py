import pytest

from alframe import AlframeError

SEEN = "Mira took 5 μg of 10⁶ cells."
ODF = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "style", "text"))
COMMENT = "<office:annotation><text:p>Is it so?</text:p></office:annotation>"
HIDDEN = '<text:section text:display="none"><text:p>A draft</text:p></text:section>'
OOXML = "http://schemas.openxmlformats.org"


def open_document(make):
    looks = {"A": 'style:font-name="Symbol1"', "B": 'style:text-position="super 58%"', "C": 'text:display="none"'}
    style = '<style:style style:name="{}" style:family="text"><style:text-properties {}/></style:style>'.format
    span = '<text:span text:style-name="{}">{}</text:span>'.format
    content = (
        f"<office:document-content {ODF}><office:automatic-styles>{''.join(map(style, looks, looks.values()))}"
        f"</office:automatic-styles><office:body><office:text><text:p>Mira took 5 {span('A', 'm')}g of 10"
        f"{span('B', 6)} {span('C', 'hidden ')}cells{COMMENT}.</text:p>{HIDDEN}"
        "</office:text></office:body></office:document-content>"
    )
    return make.zip({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})


def slides(make):
    kinds = f"{OOXML}/officeDocument/2006/relationships"
    spaces = f'xmlns:p="{OOXML}/presentationml/2006/main" xmlns:a="{OOXML}/drawingml/2006/main" xmlns:r="{kinds}"'
    related = (
        f'<Relationships xmlns="{OOXML}/package/2006/relationships">'
        f'<Relationship Id="a" Type="{kinds}/{{}}" Target="{{}}"/></Relationships>'
    ).format
    looks = ["", '<a:rPr><a:latin typeface="Symbol"/></a:rPr>', "", '<a:rPr baseline="30000"/>', ""]
    runs = "".join(map("<a:r>{}<a:t>{}</a:t></a:r>".format, looks, ["Mira took 5 ", "m", "g of 10", "6", " cells."]))
    return make.zip(
        {
            "_rels/.rels": related("officeDocument", "ppt/presentation.xml"),
            "ppt/_rels/presentation.xml.rels": related("slide", "slides/slide1.xml"),
            "ppt/presentation.xml": f'<p:presentation {spaces}><p:sldIdLst><p:sldId r:id="a"/></p:sldIdLst>'
            "</p:presentation>",
            "ppt/slides/slide1.xml": f"<p:sld {spaces}><p:cSld><p:spTree><p:sp><p:txBody><a:p>{runs}</a:p></p:txBody>"
            "</p:sp></p:spTree></p:cSld></p:sld>",
        }
    )


def book(make):
    return make.zip(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfiles><rootfile full-path="a.opf"/></rootfiles></container>',
            "a.opf": '<package><manifest><item id="a" href="a.xhtml" media-type="application/xhtml+xml"/></manifest>'
            '<spine><itemref idref="a"/></spine></package>',
            "a.xhtml": "<html><body><p>Mira took 5 μg of 10<sup>6</sup> cells.</p></body></html>",
        }
    )


def rich_text(_):
    fonts = rb"{\fonttbl{\f0\froman Times;}{\f1\froman\fcharset2 Symbol;}}"
    text = rb"\f0 Mira took {\deleted 50}{\revised 5} {\f1 m}g of 10\super 6\nosupersub  {\v hidden }cells.\par}"
    return rb"{\rtf1\ansi" + fonts + text


MAKERS = {"a.odt": open_document, "a.pptx": slides, "a.epub": book, "a.rtf": rich_text, "a.doc": rich_text}


@pytest.mark.parametrize("name", MAKERS)
def test_the_text_is_what_is_seen(documents, make, name):
    [document] = documents(name, MAKERS[name](make))
    assert (document.text, document.meta) == (SEEN, {"id": "a"})


@pytest.mark.parametrize("name", MAKERS)
def test_a_file_that_is_cut_off_is_refused(documents, make, name):
    with pytest.raises(AlframeError, match="damaged"):
        documents(name, MAKERS[name](make)[:-30])


def test_a_book_with_a_chapter_that_is_missing_or_locked_is_refused(documents, make):
    parts = make.parts(book(make))
    lacking = parts["a.opf"].replace(b"</manifest>", b'<item href="b" media-type="application/xhtml+xml"/></manifest>')
    with pytest.raises(AlframeError, match=r"damaged.*'b'"):
        documents("a.epub", make.zip(parts | {"a.opf": lacking}))
    with pytest.raises(AlframeError, match="DRM"):
        documents("a.epub", make.zip(parts | {"META-INF/encryption.xml": '<CipherReference URI="a.xhtml"/>'}))


def test_the_content_of_an_office_file_counts_for_more_than_its_suffix(documents, make):
    assert documents("a.docx", slides(make))[0].text == SEEN
    assert documents("a.csv", make.excel(notes=[["text"], [SEEN]]))[0].text == SEEN
