"""Real files, read with no options, against the counts that their READMEs give."""

import re
from collections import Counter

import pytest

import alframe

SPAN_COUNTS = (
    r"(\d+) (?:T lines|entities|spans|cons elements|enamex|timex|numex|mentions|entity spans)(?: \(column \d\))?(?:;|$)"
)
REFUSED = {"poner-json-min.json": "line 2: .* address.* never fetched", "enamex-id.txt": "line 419: an unclosed tag"}


def rows(readme, width):
    cells = ([cell.strip() for cell in line.strip("|").split("|")] for line in readme.read_text("utf-8").splitlines())
    return [row for row in cells if len(row) == width and "/" in row[0]]


@pytest.mark.slow
def test_corpora(shared, registry):
    table = rows(shared / "corpora/README.md", 8)
    assert len(table) == len(list(shared.glob("corpora/*/*.gz")))
    for name, _, documents, sentences, tokens, entities, _, details in table:
        task = "pos" if entities == "-" else "chunk" if "conll2000" in name else "ner"
        corpus = alframe.read(shared / "corpora" / name, task, registry=registry)
        assert (len(corpus), len(corpus.words)) == (int(sentences), int(tokens)), name
        assert documents in ("-", str(len(corpus.documents))), name
        assert corpus.labelled.all(), name
        if task == "pos":
            assert (len(corpus.spans), len(corpus.spans.names)) == (int(tokens), int(details.split()[0])), name
            assert not corpus.columns, name
        else:
            expected = {label: int(count) for label, count in map(str.split, details.split(", "))}
            assert Counter(label for _, _, label in corpus.spans.triples()) == expected, name


def test_files_of_other_tools(shared, registry):
    table = rows(shared / "formats/README.md", 7)
    assert len(table) == len([path for path in shared.glob("formats/*/*") if path.suffix != ".ann"])
    for name, *_, counts, _ in table:
        path = shared / "formats" / name.removesuffix(" + .ann")
        if path.name in REFUSED:
            with pytest.raises(alframe.AlframeError, match=REFUSED[path.name]):
                alframe.read(path, registry=registry)
            continue
        corpus = alframe.read(path, registry=registry)
        found = {
            "documents?|records|article": len(corpus.documents),
            "sentences?": len(corpus),
            "tokens|words|w elements": len(corpus.words),
            "outermost": len(corpus.spans),
        }
        for things, count in found.items():
            if stated := re.search(rf"(\d+) (?:{things})(?:;|$)", counts):
                assert count == int(stated[1]), (name, things)
        spans = sum(len(said.spans) for document in corpus.documents for said in document.said())
        assert spans == sum(map(int, re.findall(SPAN_COUNTS, counts))), name


def test_a_model_of_split_tokens_splits_raw_text_as_they_were(shared, registry):
    def words(corpus):
        splitter = alframe.read(shared / "corpora" / corpus / "dev.tsv.gz", registry=registry).splitter
        return alframe.Corpus.from_documents([alframe.Document("IL-2-mediated at 0.5 nM")], splitter).tokens(0)

    assert words("jnlpba") == ["IL-2-mediated", "at", "0.5", "nM"]
    assert words("ncbi-disease") == ["IL", "-", "2", "-", "mediated", "at", "0", ".", "5", "nM"]


@pytest.mark.parametrize(
    ("name", "documents", "spans"),
    [
        ("real/bioc/bioc.json", 9, 74),
        ("real/bioc/bioc.xml", 9, 74),
        ("real/columns/germeval.tsv", 1, 5),
        ("real/columns/ontonotes.gold_conll", 1, 42),
        ("real/gliner/gliner.json", 64, 236),
        ("real/spacy/spacy2-cli.json", 1, 7),
        ("real/spacy/spacy-sent-per-line.iob", 2, 7),
        ("real/uima/inception.xmi", 1, 1),
        ("shapes/bioc-sentences.xml", 1, 1),
    ],
)
def test_published_label_files(shared, registry, name, documents, spans):
    read = list(alframe.read_documents(shared / "cases" / name, registry=registry))
    assert (sum(document.is_labelled for document in read), sum(len(d.spans) for d in read)) == (documents, spans)


def test_each_published_shape_gives_its_spans_or_a_message(shared, registry, quoted, caplog):
    mira, two = [("Mira", "PER")], [("Mira", "PER"), ("Ode", "PER")]
    expected = {
        "cluener.json": [("小林", "name"), ("大阪", "address")],
        "doc-id.conll": two,
        "entities-column.csv": [],
        "germeval.tsv": [*mira, ("Uni Tartu", "ORG"), ("Tartu", "LOC")],
        "label-case.jsonl": [("Mira", "per"), two[1]],
        "rasa.yml": [("Tartu", "city"), ("Riga", "city")],
        "word-other.csv": [("Mira", "PERSON"), ("Tartu", "LOCATION")],
    }
    folder = shared / "cases/shapes"
    for path in set(folder.iterdir()) - {folder / "empty-text.csv"}:
        assert quoted(alframe.read_documents(path, registry=registry)) == expected.get(path.name, mira), path.name
    assert "'entities' looks like labels" in caplog.text
    assert "'PER' and 'per'" in caplog.text
    with pytest.raises(alframe.AlframeError, match="is empty"):
        alframe.read(folder / "empty-text.csv", registry=registry)


def test_each_published_text_has_its_sentences(shared, registry):
    def sentences(name):
        corpus = alframe.read(shared / f"cases/text/split-{name}.txt", registry=registry)
        return [" ".join(corpus.tokens(i)) for i in range(len(corpus))]

    assert len(sentences("inc")) == len(sentences("narrow")) == 1
    assert sentences("numbered") == ["Plan :", "1 . Call Lind", "2 . Book scan"]
    assert sentences("pl") == ["We read the P&L .", "Norvik agreed ."]
