"""Files past the limits, and damaged ones."""

import random

import pytest

import alframe
from alframe import AlframeError, limits

LAUGHS = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10 if n else "ha"}">' for n in range(10))
PARAGRAPH = "<w:p><w:r><w:t>{}</w:t></w:r></w:p>"
PUBMED = "<PubmedArticleSet><PubmedArticle><ArticleTitle>{}</ArticleTitle></PubmedArticle></PubmedArticleSet>"


@pytest.mark.parametrize("name", ["a.docx", "a.xlsx"])
def test_a_zip_bomb_is_refused(documents, make, name):
    with pytest.raises(AlframeError, match="unpacks to over"):
        documents(name, make.zip({"word/document.xml": bytes(2**27 + 1)}))


def test_entities_are_never_expanded_or_fetched(documents, make, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("Tartu")
    for entities in (LAUGHS, f'<!ENTITY e9 SYSTEM "{secret.as_uri()}">'):
        prologue = f"<!DOCTYPE a [{entities}]>"
        for name, content in {
            "a.docx": make.word(PARAGRAPH.format("&e9;"), prologue),
            "a.xml": prologue + PUBMED.format("&e9;"),
        }.items():
            with pytest.raises(AlframeError, match="entit"):
                documents(name, content)
        assert documents("a.html", f"{prologue}<p>&e9;")[0].text.endswith("&e9;")


@pytest.mark.parametrize("budget", ["DOCUMENT_MEGABYTES", "DOCUMENT_SECONDS"])
def test_a_file_that_takes_more_than_its_budget_is_refused(documents, make, monkeypatch, budget):
    monkeypatch.setattr(limits, budget, 0)
    monkeypatch.setattr(limits, f"{budget}_PER_MEGABYTE", 0.1)
    with pytest.raises(AlframeError, match=r"a\.docx: .* more than the limit"):
        documents("a.docx", make.word("<w:p>" + '<w:r a="1" b="2"/>' * 400_000 + "</w:p>"))


def test_deep_nesting_is_refused(documents, make):
    deep = "<b>" * 5_000 + "Mira" + "</b>" * 5_000
    for name, content in {"a.docx": make.word(deep), "a.html": deep, "a.xml": PUBMED.format(deep)}.items():
        with pytest.raises(AlframeError, match=r"(?i)depth|nesting"):
            documents(name, content)


def test_a_pdf_bomb_is_refused_and_the_next_file_is_read(make, tmp_path, registry, caplog, monkeypatch):
    def forms_within_forms(canvas):
        for level in range(10):
            canvas.beginForm(f"f{level}")
            for _ in range(10):
                canvas.doForm(f"f{level - 1}") if level else canvas.drawString(9, 9, "ha")
            canvas.endForm()
        canvas.doForm("f9")

    monkeypatch.setattr(limits, "DOCUMENT_MEGABYTES", 30)
    (tmp_path / "a.pdf").write_bytes(make.pdf([forms_within_forms]))
    (tmp_path / "b.pdf").write_bytes(make.pdf([[(72, 200, "Oslo")]]))
    assert [one.text for one in alframe.read_documents(tmp_path, skip_bad=True, registry=registry)] == ["Oslo"]
    assert "a.pdf: it is damaged, or needs more than the limit" in caplog.text


def test_a_sheet_of_two_cells_far_apart_is_refused(documents, make):
    parts, name = make.parts(make.excel(notes=[["text"], ["Mira"]])), "xl/worksheets/sheet1.xml"
    far = b'<row r="999999"><c r="XFD999999"><v>1</v></c></row></sheetData>'
    with pytest.raises(AlframeError, match="limit"):
        documents("a.xlsx", make.zip(parts | {name: parts[name].replace(b"</sheetData>", far)}))


def test_a_parquet_bomb_is_refused(documents, make):
    import pyarrow

    column = pyarrow.DictionaryArray.from_arrays([0] * 300, ["Mira " * 2**18])
    with pytest.raises(AlframeError, match="the limit"):
        documents("a.parquet", make.parquet({"text": column}, compression="zstd"))


def test_two_files_can_be_read_at_once_and_one_left_unfinished(make, tmp_path, registry):
    (path := tmp_path / "a.parquet").write_bytes(make.parquet({"text": [f"Row {n}" for n in range(2_000)]}))
    one, other = (alframe.read_documents(path, registry=registry) for _ in range(2))
    assert (next(one).text, next(other).text) == ("Row 0", "Row 0")
    del one
    assert len(list(other)) == 1_999
    assert next(alframe.read_documents(path, registry=registry)).text == "Row 0"


def test_one_bad_file_in_a_folder_is_named_and_can_be_skipped(make, tmp_path, registry):
    (tmp_path / "a.pdf").write_bytes(make.pdf([[(72, 200, "Mira")]])[:300])
    (tmp_path / "b.docx").write_bytes(make.word(PARAGRAPH.format("Oslo")))
    with pytest.raises(AlframeError, match=r"a\.pdf: it is damaged.*--skip-bad"):
        list(alframe.read_documents(tmp_path, registry=registry))
    assert [one.text for one in alframe.read_documents(tmp_path, skip_bad=True, registry=registry)] == ["Oslo"]


def mutated(content, rng):
    changed = bytearray(content)
    for _ in range(rng.choice([1, 1, 2, 8])):
        at, size, other = rng.randrange(len(changed) + 1), rng.choice([1, 1, 4, 40]), rng.randrange(len(content))
        changed[at : at + size] = rng.choice([b"", rng.randbytes(size), content[other : other + size], b"9" * size])
    return bytes(changed[: rng.randrange(len(changed) + 1)] if rng.random() < 0.05 else changed)


@pytest.mark.parametrize("rounds", [50, pytest.param(2_000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("suffix", ["docx", "xlsx", "pdf", "html", "parquet", "xml", "ris"])
def test_a_mutated_file_is_read_or_refused_with_our_own_error(documents, make, suffix, rounds):
    text = "Mira rode to Tartu."
    content = {
        "docx": lambda: make.word(PARAGRAPH.format(text) * 3, footnotes=PARAGRAPH.format(text)),
        "xlsx": lambda: make.excel(notes=[["id", "text"], [1, text], [2.5, text]]),
        "pdf": lambda: make.pdf([[(72, 200, text), (400, 200, text), (72, 770, "1")]] * 2, pageCompression=0),
        "html": lambda: f"<html><meta charset=utf-8><nav>a</nav><main><p>{text}<pre>{text}</pre></main>".encode(),
        "parquet": lambda: make.parquet({"text": [text] * 2, "spans": [[{"start": 0, "end": 4, "label": "P"}], []]}),
        "xml": lambda: PUBMED.format(text).encode(),
        "ris": lambda: f"TY  - JOUR\nAU  - Lind\nTI  - {text}\nUR  - a;b\nAB  - {text}\nER  - \n".encode() * 2,
    }[suffix]()
    rng, outcomes = random.Random(0), set()
    for _ in range(rounds):
        if suffix in ("docx", "xlsx") and rng.random() < 0.8:  # or else the zip's checksums would stop them all
            parts = make.parts(content)
            part = rng.choice(list(parts))
            changed = make.zip(parts | {part: mutated(parts[part], rng)})
        else:
            changed = mutated(content, rng)
        try:
            outcomes.add(type(documents(f"a.{suffix}", changed)))
        except AlframeError as error:
            outcomes.add(type(error))  # a PluginError would be a reader's own fault
    assert outcomes <= {list, AlframeError}
