"""The many shapes in which people keep the same two spans."""

import json

import pytest

from alframe import AlframeError

TEXT = "Mira Lind left Tartu today"
WORDS, TAGS = TEXT.split(), ["B-PER", "I-PER", "O", "B-LOC", "O"]
TRIPLES = [[0, 9, "PER"], [15, 20, "LOC"]]
SPANS = [("Mira Lind", "PER"), ("Tartu", "LOC")]


def objects(start, end, label, quote=None, last=0):
    return [{start: a, end: b - last, label: kind} | ({quote: TEXT[a:b]} if quote else {}) for a, b, kind in TRIPLES]


def rows(pattern, between="\n"):
    return between.join(pattern.format(n=n, word=w, tag=t) for n, (w, t) in enumerate(zip(WORDS, TAGS, strict=True), 1))


RECORDS = {
    "spaCy 2": [[TEXT, {"entities": TRIPLES}]],
    "spaCy 2 with classes": {"classes": ["PER"], "annotations": [[TEXT, {"entities": TRIPLES}], None]},
    "spaCy 2's command": [{"paragraphs": [{"sentences": [{"tokens": [
        {"orth": word, "ner": tag} for word, tag in zip(WORDS, ["B-PER", "L-PER", "O", "U-LOC", "O"], strict=True)
    ]}]}]}],
    "to_json": {"text": TEXT, "ents": objects("start", "end", "label"), "tokens": [{"id": 0, "start": 0, "end": 4}]},
    "a span group": {"text": TEXT, "spans": {"sc": objects("start", "end", "label")}},
    "type": {"text": TEXT, "entities": objects("start", "end", "type")},
    "pos": {"sentence": TEXT, "entities": [{"name": TEXT[a:b], "type": kind, "pos": [a, b]} for a, b, kind in TRIPLES]},
    "by label": {"text": TEXT, "label": {"PER": {"Mira Lind": [[0, 8]]}, "LOC": {"Tartu": [[15, 19]]}}},
    "Dataturks": {"content": TEXT, "annotation": [
        {"label": [kind], "points": [{"start": a, "end": b - 1, "text": TEXT[a:b]}]} for a, b, kind in TRIPLES
    ]},
    "the last character": {"utterances": [{"text": TEXT, "entities": objects("startPos", "endPos", "entity", last=1)}]},
    "GLiNER": [{"tokenized_text": WORDS, "ner": [[0, 1, "PER"], [3, 3, "LOC"]]}],
    "DyGIE": {"sentences": [WORDS[:3], WORDS[3:]], "ner": [[[0, 1, "PER"]], [[3, 3, "LOC"]]]},
    "token offsets": {"tokens": WORDS, "entities": [{"type": "PER", "start": 0, "end": 2}, [3, 4, "LOC"]]},
    "Rasa": {"rasa_nlu_data": {"common_examples": [{"text": TEXT, "entities": objects("start", "end", "entity")}]}},
    "PubAnnotation": {"text": TEXT, "denotations": [{"span": {"begin": a, "end": b}, "obj": k} for a, b, k in TRIPLES]},
    "BigBIO": {
        "passages": [{"text": [TEXT], "offsets": [[0, 26]]}],
        "entities": [{"type": kind, "text": [TEXT[a:b]], "offsets": [[a, b]]} for a, b, kind in TRIPLES],
    },
    "the quoted field": {"masked": "x" * 40, "raw": TEXT, "found": objects("start", "end", "label", "value")},
    "wrapped": {"source": TEXT, "job": {"annotations": {"entities": objects("startOffset", "endOffset", "label")}}},
    "spans in a string": {"text": TEXT, "spans": json.dumps(objects("start", "end", "label"))},
    "offsets in strings": {"text": TEXT, "entities": [list(map(str, span)) for span in TRIPLES]},
    "a rejected span": {"text": TEXT, "entities": [*TRIPLES, {"start": 21, "end": 26, "tag": "X", "correct": False}]},
    "words alone": {"text": TEXT, "entities": {"PER": ["Mira Lind"], "LOC": ["Tartu"]}},
    "under ids": {"d1": {"text": TEXT, "entities": TRIPLES}},
    "by columns": {"text": {"0": TEXT}, "entities": {"0": TRIPLES}},
    "lists by columns": {"text": [TEXT], "entities": [TRIPLES]},
    "token numbers": {"sentence": WORDS, "ner": [{"index": [0, 1], "type": "PER"}, {"index": [3], "type": "LOC"}]},
    "pairs": [list(zip(WORDS, TAGS, strict=True))],
    "two lists": [[WORDS, TAGS]],
    "tags under any name": {"token": WORDS, "skills": TAGS},
    "tags for a text": {"text": TEXT, "labels": TAGS},
    "hyphens in names": {"words": WORDS, "entity-mentions": [
        {"entity-type": "PER", "start": 0, "end": 2}, {"entity-type": "LOC", "start": 3, "end": 4}
    ]},
    "lists of labels": {"tokens": WORDS, "id": "", "mentions": [
        {"start": 0, "end": 2, "labels": ["PER"]}, {"start": 3, "end": 4, "labels": ["LOC"]}
    ]},
    "by annotator": {"text": TEXT, "annotations": {"ann": {"found": objects("start", "end", "entity_type")}}},
    "settings beside": {"examples": [{"content": TEXT, "ents": TRIPLES}], "schema": {"tags": [{"description": "Who"}]}},
    "a taxonomy": [{"data": {"text": TEXT}, "annotations": [{"result": [
        {"type": "taxonomy", "value": {"start": a, "end": b, "taxonomy": [["Thing", kind]]}} for a, b, kind in TRIPLES
    ]}]}],
}  # fmt: skip
FILES = {
    "script.py": f"# our data\nTRAIN_DATA = [\n    ({TEXT!r}, {{'entities': {list(map(tuple, TRIPLES))}}}),\n]\n",
    "printed.txt": str([(TEXT, {"entities": TRIPLES})]),
    "tuples.csv": f'text,annotations\n{TEXT},"{list(map(tuple, TRIPLES))}"\n,[]\n',
    "lists.csv": f'tokens,ner_tags\n"{WORDS}","{TAGS}"\n',
    "arrays.csv": f"tokens,ner_tags\n{WORDS}#{TAGS}\n".replace(", ", " ").replace("#", ","),
    "objects.csv": f'text,entities\n{TEXT},"{objects("start", "end", "label")}"\n'.replace("}, {", "}\n {"),
    "tags.csv": f"text,labels\n{TEXT},{' '.join(TAGS)}\n",
    "studio.csv": f'text,id,label,annotator\n{TEXT},1,"'
    + json.dumps([{"start": a, "end": b, "labels": [kind]} for a, b, kind in TRIPLES]).replace('"', '""')
    + '",1\n',
    "other.csv": "Sentence #,Word,Tag\n1,Mira,PER\n1,Lind,PER\n1,left,OTHER\n1,Tartu,LOC\n2,today,OTHER\n",
    "header.tsv": "TOKEN\tNE-COARSE\tNE-FINE\n" + rows("{word}\t{tag}\t{tag}").replace("PER\n", "PER.first\n"),
    "no header.tsv": f"{TEXT}\t{' '.join(TAGS)}\n",
    "prefixed.txt": rows("en:{word}\t{tag}"),
    "plus.conllu": rows("{n}\t{word}" + "\t_" * 8 + "\t{tag}"),
    "few.conllup": "# global.columns = ID FORM NER\n" + rows("{n}\t{word}\t{tag}"),
    "turned.txt": "Mira\tPER-B\nLind\tPER-I\nleft\tO\nTartu\tLOC-B\n",
    "comments.tsv": "## CHAR\tTAG\n" + rows("{word}\t{tag}"),
    "last.csv": "Word,Tag,Sentence #\nMira,B-PER,1\n,,\nLind,I-PER,\nleft,O,\nTartu,B-LOC,2\n",
    "fenced.conll": "```conll\n" + rows("{n}.0 {word} {tag}") + "\n```\n",
    "fenced.json": "```json\n" + json.dumps([{"text": TEXT, "ents": [[0.0, 9.0, "PER"], [15, 20, "LOC"]]}]) + "\n```",
    "bars.iob": rows("{word}|NN|{tag}", " "),
    "slashes.txt": "Mira/PER Lind/PER left/O Tartu/LOC today/O\n",
    "rasa.yml": 'nlu:\n- intent: go\n  examples: |\n    - [Mira Lind](PER) left [Tartu]{"entity": "LOC"} today\n',
    "rasa.md": "## intent:go\n- [Mira Lind](PER) left [Tartu](LOC:tartu) today\n",
}


@pytest.mark.parametrize("shape", RECORDS)
def test_records(read, quoted, caplog, shape):
    (document,) = read("a.json", json.dumps(RECORDS[shape]))
    assert (quoted([document]), document.answered().is_labelled) == (SPANS, True)
    assert "looks like labels" not in caplog.text


@pytest.mark.parametrize("name", FILES)
def test_files(read, quoted, name):
    (document,) = read(name, FILES[name])
    assert (quoted([document]), document.is_labelled) == (SPANS, True)


def test_a_tag_for_each_character_keeps_the_text(read):
    (document,) = read("a.json", json.dumps({"text": "住在大阪", "labels": ["O", "O", "B-LOC", "I-LOC"]}))
    assert (document.text, document.spans) == ("住在大阪", [(2, 4, "LOC")])
    assert read("a.csv", "text,tags\n大阪に,B-LOC I-LOC O\n")[0].spans == [(0, 2, "LOC")]


def test_a_line_for_each_character_and_space_is_running_text(read):
    (document,) = read("a.tsv", "곧\tO\n \tO\n강\tB-LC\n릉\tI-LC\n에\tO\n\n간\tO\n다\tO\n")
    assert (document.text, document.spans, document.tokens) == ("곧 강릉에\n간다", [(2, 4, "LC")], None)


def test_ids_of_texts_part_sentences_as_blank_lines_do(read):
    (document,) = read("a.csv", "doc_id,token,tag\n1,Mira,B-PER\n1,left,O\n2,Tartu,B-LOC\n\n2,Yes,O\n")
    assert document.text == "Mira left\nTartu\nYes"


def test_spans_that_cannot_be_read_are_named_and_are_no_texts(read, caplog):
    record = {"sentText": TEXT, "entityMentions": [{"start": 0, "label": "PER", "text": "Mira Lind"}]}
    assert [document.text for document in read("a.json", json.dumps(record))] == [TEXT]
    assert "'entityMentions' looks like labels" in caplog.text


@pytest.mark.parametrize("labels", [" ".join(TAGS), "0,2 G#PER|3,4 G#LOC"])
def test_lines_of_labels_between_sentences_are_no_prose(read, labels):
    with pytest.raises(AlframeError, match="looks like markup"):
        read("a.data", f"{TEXT}\n{labels}\n\nOde left\nB-PER O\n\nIt rained all day\nO O O O\n")


def test_offsets_that_have_slipped_are_reported(read, caplog):
    read("a.json", json.dumps({"text": f"So {TEXT}", "entities": TRIPLES}))
    assert "check their offsets): 2" in caplog.text


def test_a_text_with_too_few_tags_is_unlabelled(read, caplog):
    documents = read("a.csv", f"text,labels\n{TEXT},{' '.join(TAGS)}\nIt rained all day,O O\n")
    assert [document.is_labelled for document in documents] == [True, False]
    assert "'labels' does not have a tag for each of their words: 1" in caplog.text


def test_offsets_that_miss_go_to_their_quote_or_are_refused(read, caplog):
    def record(quote, start, end):
        span = {"start": start, "end": end, "type": "X", "text": quote}
        return json.dumps({"text": "Mira met O’Neil, and Mira left.", "entities": [span]})

    assert read("a.json", record("Mira", 19, 24))[0].spans == [(21, 25, "X")]
    assert read("a.json", record("O'Neil", 40, 46))[0].spans == [(9, 15, "X")]
    assert "moved onto the words that they quote: 1" in caplog.text
    with pytest.raises(AlframeError, match=r"line 1: the offsets cover 'ra m', not 'Lena'"):
        read("a.json", record("Lena", 2, 6))


def test_a_span_past_its_text_can_be_skipped_and_its_words_are_unknown(read):
    content = json.dumps([["Mira left Tartu", {"entities": [[0, 4, "PER"], [10, 16, "LOC"]]}]])
    with pytest.raises(AlframeError, match=r"10-16 is not within the text.*--skip-bad"):
        read("a.json", content)
    [document] = read("a.json", content, skip_bad=True)
    assert (document.spans, document.labelled) == ([(0, 4, "PER")], [(0, 10)])


@pytest.mark.parametrize(
    ("key", "span"),
    [
        ("entities", {"text": "Mira", "category": "PER", "offset": 0, "length": 4, "confidenceScore": 0.9}),
        ("extractions", {"extraction_class": "PER", "extraction_text": "Mira", "char_interval": None}),
        (
            "extractions",
            {"extraction_class": "PER", "extraction_text": "Mira", "char_interval": {"start_pos": 0, "end_pos": 4}},
        ),
    ],
)
def test_a_services_spans_are_guesses(read, key, span):
    [document] = read("a.jsonl", json.dumps({"text": "Mira left", key: [span]}))
    assert (document.spans, document.answered().spans) == ([(0, 4, "PER")], [])


def test_a_script_is_never_run(read, tmp_path):
    with pytest.raises(AlframeError, match="plain data"):
        read("a.py", f"DATA = [(open({str(tmp_path / 'made')!r}, 'w').name, {{}})]")
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("entities", "PER: Mira | LOC: Tartu"),
        ("vertexSet", [[{"pos": [0, 2], "type": "PER"}]]),
        ("second", [[0, 4, "PER"]]),
        ("skills", ["O", "B", "O"]),
        ("notes", "O B-PER I-PER O"),
        ("extra", '[{"start": 0, "end": 4, "label": "PER"}]'),
    ],
)
def test_a_field_that_looks_like_labels_is_named(read, caplog, field, value):
    spans = {} if field == "entities" else {"spans": objects("start", "end", "label")}
    (document,) = read("a.json", json.dumps({"text": TEXT, **spans, field: value, "topics": ["travel"], "year": 2020}))
    assert document.meta[field] == value
    assert [message.partition(": ")[2] for message in caplog.messages] == [
        f"texts whose field {field!r} looks like labels, but was kept only as a field: 1"
    ]


@pytest.mark.parametrize("other", ["per", "PER.", "ＰＥＲ"])
def test_labels_that_differ_in_case_or_form_are_reported(read, caplog, other):
    read("a.conll", f"Mira B-{other}\nOde B-PER\n")
    assert f"differ only in case or form are kept apart: 'PER' and {other!r}" in caplog.text


def test_rows_with_no_text_are_no_documents(read, caplog):
    assert [document.text for document in read("a.csv", "id,text\n1,\n2,Mira\n```\n")] == ["Mira"]
    assert "have no text: 1" in caplog.text


@pytest.mark.parametrize(
    "content",
    [
        "<START:person> Mira <END> left",
        "<PER>Mira</PER> left <LOC>Tartu</LOC>",
        "wake me at [time : nine]",
        "[@Mira#PER*] left",
        "a bus to [Riga](city)",
        "( (S (NP (NNP Mira)) (VP (VBD left))))",
        "@prefix nif: <nif#> .",
        "1\n00:00:01,000 --> 00:00:02,000\nMira left",
        '<?xml version="1.0"?><document><sentence text="Mira left"/></document>',
    ],
)
def test_markup_is_not_taken_for_prose(read, content):
    with pytest.raises(AlframeError, match=r"(looks like markup|it is an OWL|it is XML).*--from text"):
        read("a.txt", content)
    assert read("a.txt", content, format="text")[0].text == content


@pytest.mark.parametrize(
    "content",
    ["Mira and/or Ode left [sic] at 3/4 past (NATO time).", "[1] Mira left.\n[2] Ode slept.", "x = [1, 2] is a list"],
)
def test_prose_with_brackets_is_prose(read, content):
    assert read("a.txt", content)[0].text == content


def test_layers_of_columns(read, quoted):
    nested = [("Mira", "PER"), ("Uni Tartu", "ORG"), ("Tartu", "LOC")]
    assert quoted(read("a.tsv", "1\tMira\tB-PER\tO\n2\tat\tO\tO\n3\tUni\tB-ORG\tO\n4\tTartu\tI-ORG\tB-LOC\n")) == nested
    assert quoted(read("a.tsv", "Mira\tU-PER\nat\tO\nUni\tB-ORG\nTartu\tL-ORG|U-LOC\n")) == nested


def test_a_models_column_beside_the_true_one_is_no_layer(read, quoted, caplog):
    content = "word gold model\n" + "Mira B-PER B-PER\nleft O O\nTartu B-LOC O\nfor O B-ORG\nRiga B-LOC O\n"
    assert quoted(read("a.conll", content)) == [("Mira", "PER"), ("Tartu", "LOC"), ("Riga", "LOC")]
    assert "columns of tags left out for column 2" in caplog.text


def test_a_comment_with_a_documents_id_starts_it(read):
    documents = read("a.conll", "# doc_id = 1\nMira\tS-PER\nleft\tO\n\n# doc_id = 2\nOde\tS-PER\nslept\tO\n")
    assert [(document.meta["id"], document.text) for document in documents] == [("1", "Mira left"), ("2", "Ode slept")]


def test_parts_of_speech_after_slashes(read, quoted):
    documents = read("a.txt", "Mira/np left/vbd 1/2/cd ./.\n", task="pos")
    assert quoted(documents) == [("Mira", "np"), ("left", "vbd"), ("1/2", "cd"), (".", ".")]


@pytest.mark.parametrize("column", ["Code", "code", "2"])
def test_the_id_column(read, column):
    (document,) = read("a.csv", "id,Code,text\n1,A7,Mira left\n", id_column=column)
    assert document.meta == {"id": "A7", "original id": "1"}


def test_the_id_field(read):
    content = json.dumps({"pmid": 7, "text": TEXT})
    assert read("a.jsonl", content, id_column="pmid")[0].meta == {"id": 7}
    with pytest.raises(AlframeError, match=r"no field 'pid'.*pmid"):
        read("a.jsonl", content, id_column="pid")


def test_a_table_without_a_header_is_refused(read):
    with pytest.raises(AlframeError, match="--text-column"):
        read("a.csv", "7,Title,Mira left\n7,Abstract,She slept\n8,Title,Ode left\n")


def test_xml_1_1_may_hold_control_characters(read, samples):
    content = '<?xml version="1.1"?>' + samples["cas.xmi"][0].replace("Mira left ", "Mira&#12;left&#x1B;")
    (document,) = read("a.xmi", content)
    assert (document.text, document.spans) == ("Mira left Tartu", [(0, 4, "PER"), (10, 15, "LOC")])
