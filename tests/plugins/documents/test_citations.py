import pytest

from alframe import AlframeError

RIS = """TY  - JOUR
AU  - Lind, M.
AU  - Berg, A.
TI  - A trip
AB  - Mira rode
  to Tartu.
DO  - 10.1/x
ER  -

TY  - BOOK
T1  - Oslo
ER  -
TY  - JOUR
AU  - Nobody
ER  -
"""
ARTICLE = """<PubmedArticle><MedlineCitation><PMID Version="1">41</PMID><Article>
<Journal><JournalIssue><PubDate><Year>2021</Year></PubDate></JournalIssue><Title>Annals</Title></Journal>
<ArticleTitle>CO<sub>2</sub> in <i>Tartu</i>.</ArticleTitle><Abstract>
<AbstractText Label="AIM">Mira &amp; Anton.</AbstractText><AbstractText Label="RESULT">None.</AbstractText>
</Abstract></Article><CommentsCorrectionsList><CommentsCorrections><PMID>99</PMID></CommentsCorrections>
</CommentsCorrectionsList></MedlineCitation></PubmedArticle>"""
DOCTYPE = '<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle//EN" "pubmed.dtd">'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.ris", RIS),
        ("a.txt", RIS),
        ("a.ris", "\ufeffProvider: A library\n\n" + RIS.replace("\n", "\r\n")),
        ("a.ris", RIS.replace("ER  -\n", "")),
        ("a.ris", RIS.replace("AB  - ", "AB\u00a0\u00a0\u2013\u00a0")),
    ],
    ids=["clean", "named as text", "with a preamble", "without ends", "through a word processor"],
)
def test_a_ris_record_is_its_title_and_abstract(documents, caplog, name, content):
    first, second = documents(name, content)
    assert (first.text, second.text) == ("A trip\n\nMira rode to Tartu.", "Oslo")
    assert (first.meta["id"], first.meta["authors"], second.meta["id"]) == ("10.1/x", ["Lind, M.", "Berg, A."], "a-2")
    assert "no title or abstract: 1" in caplog.text


def test_a_field_outside_any_record_is_named(documents):
    with pytest.raises(AlframeError, match=r"a\.ris, line 1: .*TY"):
        documents("a.ris", RIS.removeprefix("TY  - JOUR\n"))


def test_a_pubmed_article_is_its_title_and_abstract(documents):
    [document] = documents("a.xml", f'<?xml version="1.0"?>\n{DOCTYPE}<PubmedArticleSet>{ARTICLE}</PubmedArticleSet>')
    assert document.text == "CO2 in Tartu.\n\nAIM: Mira & Anton. RESULT: None."
    assert document.meta == {"id": "41", "journal": "Annals", "year": "2021"}


def test_a_record_that_is_cut_off_is_counted(documents, caplog):
    assert documents("a.ris", RIS[: RIS.index(" to Tartu")])[0].text == "A trip\n\nMira rode"
    assert "may have been cut off: 1" in caplog.text


def test_a_full_text_is_its_title_abstract_and_body(documents, caplog):
    article = """<!DOCTYPE article SYSTEM "jats.dtd"><article><front><article-meta>
    <article-id pub-id-type="pmid">41</article-id><title-group><article-title>A <italic>trip</italic></article-title>
    </title-group><abstract><p>TNF-&alpha; rose.</p></abstract></article-meta></front>
    <body><sec><title>Method</title><p>Mira<sup><xref>1</xref></sup> took 10<sup>6</sup>
    cells.</p><table-wrap><table><tr><td>Oslo</td><td>Riga</td></tr></table></table-wrap></sec></body>
    <back><ref-list><ref>Lind, M.</ref></ref-list></back></article>"""
    [document] = documents("a.nxml", article)
    assert document.text.split("\n\n") == ["A trip", "TNF-α rose.", "Method", "Mira took 10⁶ cells.", "Oslo", "Riga"]
    assert document.meta == {"id": "a", "pmid": "41"}
    assert "references left out: 1" in caplog.text


def test_a_citation_or_a_note_in_jats_is_no_part_of_its_word(documents):
    body = "<p>BRCA1<xref>12</xref> rose<fn><p>Twice.</p></fn> in <xref>Table 2</xref>.</p>"
    [document] = documents("a.nxml", f"<article><front></front><body>{body}</body></article>")
    assert document.text == "BRCA1¹² rose in Table 2.\n\nTwice."
