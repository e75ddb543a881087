"""What holds for every reader."""

import gzip
import io
import json
import random
import zipfile
import zlib

import pytest

import alframe
from alframe import AlframeError, Corpus, limits

RESAVED = {
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "no last newline": lambda text: text.rstrip("\n"),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "trailing tabs": lambda text: text.replace("\n", "\t\n"),
    "blank lines": lambda text: f"\n{text}\n\n",
    "gzip": lambda text: gzip.compress(text.encode()),
}
NOISE = [*'\t\n "<>[]{}|,;-#&\\_.0\0é🚲', "-1", "9" * 30, "null", "[]", "1e9", "\\ud800", "-DOCSTART-", "²", "\r"]
VALUES = [None, True, -1, 10**20, 1.5, float("nan"), "", "x", [], [[]], [None], [1, 2, 3], {}, [{}], {"a": 1}]


def meaning(documents):
    corpus = Corpus.from_documents(documents)
    return [corpus.tokens(i) for i in range(len(corpus))], corpus.spans.triples(), [d.meta for d in documents]


def test_every_sample_is_recognised(read, quoted, samples):
    for name, (content, beside) in samples.items():
        documents = read(name, content, beside)
        labelled = name not in ("medline.nbib", "table.csv", "raw.txt")
        assert quoted(documents) == [("Mira", "PER"), ("Tartu", "LOC")] * labelled, name
        assert [document.is_labelled for document in documents] == [labelled], name


@pytest.mark.parametrize("change", RESAVED)
def test_saving_a_file_another_way_changes_nothing(read, samples, change):
    for name, (content, beside) in samples.items():
        expected = meaning(read(name, content, beside))
        assert meaning(read(name, RESAVED[change](content), beside)) == expected, name


def test_suffixes_in_any_case_and_with_gzip(read, samples):
    for name, (content, beside) in samples.items():
        stem, suffix = name.split(".")
        resaved = read(f"{stem}.{suffix.upper()}.gz", gzip.compress(content.encode()), beside)
        assert meaning(resaved) == meaning(read(name, content, beside)), name


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_other_encodings_are_refused_until_named(read, samples, encoding):
    for name, (content, beside) in samples.items():
        files = {
            path: data.replace("Mira", "Mirä").encode(encoding) for path, data in {name: content, **beside}.items()
        }
        with pytest.raises(AlframeError, match=r"not text in UTF-8.*--encoding"):
            read(name, files[name], files)
        assert "Mirä" in read(name, files[name], files, encoding=encoding)[0].text


@pytest.mark.parametrize("name", ["a.zip", "a.conll.gz"])
def test_fuzzed_archives(read, samples, fuzz_rounds, name):
    content, rng = samples["columns.conll"][0], random.Random(0)
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("in/a.conll"), content, zipfile.ZIP_DEFLATED)
    packed = file.getvalue() if name == "a.zip" else gzip.compress(content.encode(), mtime=0)
    expected, refused = meaning(read(name, packed)), 0
    for _ in range(fuzz_rounds):
        at = rng.randrange(2, len(packed))
        try:
            assert meaning(read(name, packed[:at] + rng.randbytes(1) + packed[at + 1 :])) == expected
        except AlframeError:
            refused += 1
    assert refused


def test_fuzzed_docbins(read, tmp_path, fuzz_rounds):
    pytest.importorskip("spacy")
    alframe.write(read("a.conll", "Mira B-PER\nleft O\nTartu B-LOC\n"), tmp_path / "whole.spacy")
    whole, rng, refused = zlib.decompress((tmp_path / "whole.spacy").read_bytes()), random.Random(0), 0
    for _ in range(3 * fuzz_rounds):
        at = rng.randrange(len(whole))
        try:
            Corpus.from_documents(read("a.spacy", zlib.compress(whole[:at] + rng.randbytes(1) + whole[at + 1 :])))
        except AlframeError as error:
            assert type(error) is AlframeError, error
            refused += 1
    assert refused


def test_utf8_is_not_garbled_in_silence_by_another_encoding(read, caplog):
    assert read("a.txt", "\ufeffMüller", encoding="cp1252")[0].text == "Müller"
    read("a.txt", "Müller", encoding="cp1252")
    assert "UTF-8 that was read in another encoding: 1" in caplog.text


def test_a_bad_byte_is_found_by_line(read):
    with pytest.raises(AlframeError, match="line 100001:"):
        read("a.txt", b"some words\n" * 100_000 + b"caf\xe9")


def mangled(text, rng):
    for _ in range(rng.randint(1, 4)):
        start = rng.randrange(len(text) + 1)
        end = start + rng.choice([0, 0, 1, 2, 8, 40])
        other = rng.randrange(len(text) + 1)
        text = text[:start] + rng.choice(["", rng.choice(NOISE), text[other : other + 20]]) + text[end:]
    return text


def retyped(value, rng):
    """The same JSON with one value of another type."""
    if not isinstance(value, dict | list) or not value or rng.random() < 0.1:
        return rng.choice(VALUES)
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = retyped(value[key], rng)
    return value


def test_fuzzed_files_give_a_result_or_a_one_line_error(read, samples, registry, tmp_path, fuzz_rounds):
    rng, outcomes = random.Random(0), set()
    for name, (content, beside) in samples.items():
        for _ in range(fuzz_rounds):
            as_json = ".json" in name and rng.random() < 0.6
            data = json.dumps(retyped(json.loads(content), rng)) if as_json else mangled(content, rng)
            try:
                documents = read(name, data, beside, task=rng.choice(["ner", "ner", "pos"]))
                target = rng.choice(["out.jsonl", "out.conll", "out.conllu", "out.json", "out.csv"])
                alframe.write(documents, tmp_path / target, registry=registry)
                outcomes.add("read")
            except AlframeError as error:
                # A PluginError would be a crash that the reader caught on a format's behalf.
                assert type(error) is AlframeError, (name, data, error)
                assert "\n" not in str(error), (name, data)
                outcomes.add("refused")
    assert outcomes == {"read", "refused"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("line.txt", lambda: "a" * (limits.MAX_LINE_CHARACTERS + 1)),
        ("record.jsonl", lambda: '{"text": "' + "a" * (limits.MAX_LINE_CHARACTERS + 1)),
        ("sentence.conll", lambda: "a O\n" * (limits.MAX_SENTENCE_WORDS + 1)),
        ("sentence.conllu", lambda: "2\ta\t_\t_\t_\t_\t_\t_\t_\t_\n" * (limits.MAX_SENTENCE_WORDS + 1)),
        ("sentence.jsonl", lambda: json.dumps({"tokens": ["a"] * (limits.MAX_SENTENCE_WORDS + 1)})),
        ("labels.conll", lambda: "".join(f"a B-{i}\n" for i in range(limits.MAX_LABELS + 1))),
        ("wide.conll", lambda: "a\t" * limits.MAX_COLUMNS + "O\n"),
        ("deep.jsonl", lambda: '{"text": "a", "x": ' + "[" * 101 + "]" * 101 + "}"),
        ("deeper.jsonl", lambda: '{"text": "a", "x": ' + "[" * 100_000),
        ("deep.xml", lambda: "<sentence>" + "<cons>" * 100_000),
        ("deep.sgml", lambda: '<ENAMEX TYPE="X">' * 100_000),
        ("deep.xmi", lambda: "<a>" * 1_000),
        ("deep.yml", lambda: "nlu:\n- examples: " + "[" * 200_000),
        ("long.py", lambda: "DATA = [(" + "1," * 400_000 + ")]"),
        ("sentence.iob", lambda: "a|O " * (limits.MAX_SENTENCE_WORDS + 1)),
        ("words.jsonl", lambda: json.dumps({"text": "a " * 100, "entities": {f"L{i}": ["a"] for i in range(9)}})),
        ("people.jsonl", lambda: json.dumps({"text": "a", "statements": [{"kind": "person"}] * 201})),
        ("packed.conll.gz", lambda: gzip.compress(b"a O\n\n" * 2**18) * 2_000),
    ],
)
def test_limits(read, name, content):
    with pytest.raises(AlframeError, match="limit"):
        Corpus.from_documents(read(name, content()))
