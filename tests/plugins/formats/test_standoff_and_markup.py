import pytest

from alframe import AlframeError, Corpus
from alframe_plugins.formats import text


@pytest.mark.parametrize(
    ("content", "offsets"),
    [
        ("Hi\r\nall\r\nTartu calls", "9 14"),
        ("Hi\r\nall\r\nTartu calls", "7 12"),
        ("Hi\nall\nTartu calls", "9 14"),
        ("\ufeffin Tartu", "3 8"),
        ("\ufeffin Tartu", "4 9"),
        ("🚲 Tartu", "3 8"),
    ],
)
def test_brat_offsets_are_checked_against_their_quotes(read, quoted, content, offsets):
    documents = read("a.txt", content, {"a.ann": f"T1\tLOC {offsets}\tTartu\n"})
    assert (documents[0].text, quoted(documents)) == (content.removeprefix("\ufeff"), [("Tartu", "LOC")])


def test_brat_fragments_and_other_lines(read, quoted, caplog):
    annotations = "T1\tX 0 4;9 13\tleft hand\nT2\tX 9 13\thand\nR1\tOf Arg1:T1 Arg2:T2\n#1\tAnnotatorNotes T1\tsure\n"
    assert quoted(read("a.ann", annotations, {"a.txt": "left big hand"})) == [("left big hand", "X"), ("hand", "X")]
    assert "first word to their last: 1" in caplog.text
    assert "comments left out: 1" in caplog.text


@pytest.mark.parametrize(
    ("annotations", "message"),
    [
        ("T1\tLOC 0 4\tTartu", "line 1: the offsets cover 'Mira', not 'Tartu'"),
        ("T1\tPER 0 4\tMira\nT2\tLOC 90 95\tOsaka", "line 2: the span is not within the text"),
        ("T1\tPER 0 4\tMira\nT2\tLOC five\tTartu", "line 2: this is not a brat annotation"),
    ],
)
def test_brat_faults(read, annotations, message):
    with pytest.raises(AlframeError, match=f"a.ann, {message}"):
        read("a.ann", annotations, {"a.txt": "Mira left Tartu"})


def test_medline(read, samples):
    first, second = read("pubmed-set.txt", samples["medline.nbib"][0] + "\nPMID- 8\nTI  - Alone\n")
    assert (first.text, first.meta) == ("Mira left.\n\nTartu slept.", {"id": "7", "AU": ["One", "Two"]})
    assert (second.text, second.is_labelled) == ("Alone", False)


def test_pubtator_without_mentions_is_text_to_tag(read):
    (document,) = read("a.txt", "7|t|Mira left.\n7|a|Tartu slept.\n")
    assert (document.text, document.is_labelled) == ("Mira left. Tartu slept.", False)


def test_webanno_stacks_escapes_and_parts_of_tokens(read, quoted):
    content = (
        "#FORMAT=WebAnno TSV 3.3\n#T_SP=de.tudarmstadt.ukp.POS|PosValue\n#T_SP=webanno.custom.Thing|kind\n\n\n"
        "#Text=🚲 Tartu-Riga \\[bus\n1-1\t0-2\t🚲\tSYM\t_\n1-2\t3-13\tTartu-Riga\tNNP\tbus\\_line[1]\n"
        "1-2.1\t9-13\tRiga\t_\tLOC\n1-3\t14-18\t\\[bus\tNN\tbus\\_line[1]|*[2]\n"
    )
    assert quoted(read("a.tsv", content)) == [("Tartu-Riga [bus", "bus_line"), ("Riga", "LOC")]
    assert [label for _, label in quoted(read("a.tsv", content, task="pos"))] == ["SYM", "NNP", "NN"]


def test_genia_coordination_and_words(read, quoted):
    content = (
        '<!DOCTYPE set SYSTEM "gpml.dtd"><set><article><sentence><cons sem="(AND G#cell G#cell)"><cons><w c="NN">B</w>'
        '</cons> <w c="CC">&amp;</w> <w c="NN">T</w> <w c="NNS">cells</w></cons></sentence></article></set>'
    )
    documents = read("a.xml", content)
    assert (quoted(documents), documents[0].columns) == ([("B & T cells", "cell")], {"pos": ["NN", "CC", "NN", "NNS"]})
    assert quoted(read("a.xml", content, task="pos"))[:2] == [("B", "NN"), ("&", "CC")]


@pytest.mark.parametrize(
    "declaration",
    ['[<!ENTITY a "ha"><!ENTITY x "&a;&a;&a;">]', '[<!ENTITY x SYSTEM "other.txt">]', 'SYSTEM "other.dtd"'],
)
def test_xml_entities_are_never_expanded_or_fetched(read, declaration):
    beside = {"other.txt": "private", "other.dtd": '<!ENTITY x "private">'}
    with pytest.raises(AlframeError, match=r"line 1: .*never expanded or fetched"):
        read("a.xml", f"<!DOCTYPE set {declaration}><set><sentence>&x;</sentence></set>", beside)


def test_muc_without_documents(read, quoted):
    content = '<enamex\ntype=ORG>AT&amp;T of <ENAMEX TYPE="LOC">Riga</ENAMEX></enamex> <3 <b>\n'
    documents = read("a.txt", content)
    assert (documents[0].text, quoted(documents)) == ("AT&T of Riga <3 <b>", [("AT&T of Riga", "ORG"), ("Riga", "LOC")])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.sgml", 'a\n<ENAMEX TYPE="X">b\n<TIMEX TYPE="Y">c</TIMEX>', "line 2: an unclosed tag"),
        ("a.sgml", '<ENAMEX TYPE="X">a</ENAMEX>\nb</ENAMEX>', "line 2: this </ENAMEX> closes nothing"),
        ("a.xml", "<set>\n<sentence>a</set>", "line 2: this is not valid XML"),
        ("a.xml", "<doc><sentence text='a'/></doc>", "format that is not known"),
        ("a.txt", "7|t|Mira\n7\t0\t4\tMira\n", "line 2: this is not a PubTator line"),
        ("a.conllu", "1\tMira\t_\n", "line 1: CoNLL-U has 10 columns"),
        ("a.csv", 'id,text\n1,"Mira\n2,Ode\n', "line 2: the row is not valid CSV"),
        ("a.csv", "id,text\n1,Mira\n2,Ode, too\n", "line 3: the row has 3 cells"),
        ("a.csv", "id,remark\n1,Mira left\n", "--text-column. Choose from: id, remark"),
        ("a.ann", "T1\tLOC 0 5\tTartu", "needs both"),
    ],
)
def test_faults(read, name, content, message):
    with pytest.raises(AlframeError, match=f"{name}.*{message}"):
        read(name, content)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'ID,Title,Abstract,Year\n7,One,"Two\r\n""three""",2020\n'),
        ("a.csv", 'ID, Title, Abstract, Year\n7, One, "Two\r\n""three""", 2020\n'),
        ("a.csv", 'sep=;\nMy search\n\nID;Title;Abstract;Year;;\n;;;\n7;One;"Two\r\n""three""";2020;;\n'),
        ("a.tsv", 'ID\tTitle\tAbstract\tYear\n7\tOne\t"Two\r\n""three"""\t2020'),
    ],
)
def test_tables(read, name, content):
    assert [(d.text, d.meta) for d in read(name, content)] == [('One\n\nTwo\r\n"three"', {"id": "7", "Year": "2020"})]


def test_quotes_in_a_tsv_from_a_script_are_text(read):
    assert read("a.tsv", 'id\ttext\n1\t"Go" she said\n2\tHe went\n')[0].text == '"Go" she said'


def test_a_large_text_comes_in_parts_that_say_where_they_start(read, monkeypatch):
    monkeypatch.setattr(text, "PART_CHARACTERS", 100_000)
    content = "Mira left Tartu.\r\nShe came back.\r\n\r\n" * 30_000
    parts = read("a.txt", content)
    assert len(parts) > 2
    assert "".join(part.text for part in parts) == content
    assert all(content.startswith(part.text, part.meta["offset"]) and part.text.endswith("\r\n\r\n") for part in parts)


def test_lines_as_documents(read):
    assert len(Corpus.from_documents(read("a.txt", "One. Two.\n\nThree.", format="lines")).documents) == 2
