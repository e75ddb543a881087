import os

import pytest

import alframe


@pytest.fixture(scope="session")
def registry():
    return alframe.Registry()


@pytest.fixture
def read(tmp_path, registry):
    """Saves some content under a name, with any other files beside it, and reads its documents."""

    def read(name, content, beside=(), **options):
        for path, data in {name: content, **dict(beside)}.items():
            (tmp_path / path).write_bytes(data if isinstance(data, bytes) else data.encode())
        return list(alframe.read_documents(tmp_path / name, registry=registry, **options))

    return read


@pytest.fixture(scope="session")
def quoted():
    """The text and the label of each span of some documents."""
    return lambda documents: [(d.text[start:end], label) for d in documents for start, end, label in d.spans]


@pytest.fixture(scope="session")
def samples():
    """A small file of each format: its name, then its content and any files beside it. All have Mira and Tartu."""
    region = (
        '{{"type": "labels", "to_name": "body", "value": {{"start": {}, "end": {}, "text": "{}", "labels": ["{}"]}}}}'
    )
    regions = f"{region.format(0, 4, 'Mira', 'PER')}, {region.format(10, 15, 'Tartu', 'LOC')}"
    spans = '[{"start": 0, "end": 4, "label": "PER"}, {"start": 10, "end": 15, "label": "LOC"}]'
    word = "{}\t{}\t_\t{}\t_\t_\t_\t_\t_\tNER={}\n"
    mention = (
        '<annotation><infon key="type">{}</infon><location offset="{}" length="{}"/><text>{}</text></annotation>\n'
    )
    files = {
        "columns.conll": "-DOCSTART- -X- O\n\nMira NNP B-PER\nleft VBD O\n\nTartu NNP B-LOC\nslept VBD O\n",
        "words.conllu": "# newdoc id = d\n"
        + "".join(word.format(*row) for row in [(1, "Mira", "PROPN", "B-PER"), (2, "left", "VERB", "O")])
        + word.format(3, "Tartu", "PROPN", "B-LOC"),
        "native.jsonl": f'{{"text": "Mira left Tartu", "spans": {spans}, "meta": {{"id": 1}}}}\n',
        "doccano.jsonl": '{"id": 1, "text": "Mira left Tartu", "label": [[0, 4, "PER"], [10, 15, "LOC"]]}\n',
        "prodigy.jsonl": f'{{"text": "Mira left Tartu", "spans": {spans}, "answer": "accept", "_input_hash": 1}}\n',
        "hf.jsonl": '{"tokens": ["Mira", "left", "Tartu"], "ner_tags": ["B-PER", "O", "B-LOC"]}\n',
        "studio.json": '[\n{"data": {"body": "Mira left Tartu"},\n'
        f' "annotations": [{{"result": [{regions}]}}]}}\n]\n',
        "min.json": '[{"text": "Mira left Tartu", "label": [{"start": 0, "end": 4, "labels": ["PER"]},\n'
        '{"start": 10, "end": 15, "labels": ["LOC"]}]}]\n',
        "pubtator.txt": "7|t|Mira left.\n7|a|Tartu slept.\n7\t0\t4\tMira\tPER\t-\n7\t11\t16\tTartu\tLOC\t-\n",
        "webanno.tsv": "#FORMAT=WebAnno TSV 3.3\n#T_SP=de.tudarmstadt.ukp.NamedEntity|identifier|value\n\n\n"
        "#Text=Mira left Tartu\n1-1\t0-4\tMira\t*\tPER\n1-2\t5-9\tleft\t_\t_\n1-3\t10-15\tTartu\t*[1]\tLOC[1]\n",
        "genia.xml": '<?xml version="1.0"?>\n<set><article>\n<sentence><cons sem="G#PER">Mira</cons> left\n'
        '<cons sem="G#LOC">Tartu</cons></sentence>\n</article></set>\n',
        "muc.sgml": '<DOC>\n<DOCNO> 7 </DOCNO>\n<TXT>\n<ENAMEX TYPE="PER">Mira</ENAMEX> left\n'
        '<ENAMEX TYPE="LOC">Tartu</ENAMEX>\n</TXT>\n</DOC>\n',
        "layers.tsv": "1\tMira\tB-PER\tO\n2\tleft\tO\tO\n3\tTartu\tO\tB-LOC\n",
        "inline.iob": "Mira|NNP|B-PER left|VBD|O Tartu|NNP|B-LOC\n",
        "onto.gold_conll": "#begin document (d); part 000\n"
        "d 0 0 Mira NNP * - - - - (PER) -\nd 0 1 left VBD * - - - - * -\nd 0 2 Tartu NNP * - - - - (LOC) -\n",
        "bioc.xml": "<collection><document><id>7</id>\n<passage><offset>0</offset><text>Mira left Tartu</text>\n"
        f"{mention.format('PER', 0, 4, 'Mira')}{mention.format('LOC', 10, 5, 'Tartu')}"
        "</passage></document></collection>",
        "bioc.json": '{"documents": [{"id": "7", "passages": [{"offset": 0, "text": "Mira left Tartu", "annotations": ['
        '{"infons": {"type": "PER"}, "locations": [{"offset": 0, "length": 4}]},\n'
        '{"infons": {"type": "LOC"}, "locations": [{"offset": 10, "length": 5}]}]}]}]}\n',
        "cas.xmi": '<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore"\n'
        'xmlns:own="http:///webanno/custom.ecore"><own:Name xmi:id="2" sofa="1" begin="0" end="4" kind="PER"/>\n'
        '<own:Name xmi:id="3" sofa="1" begin="10" end="15" kind="LOC"/>\n'
        '<cas:Sofa xmi:id="1" sofaString="Mira left Tartu"/><cas:View sofa="1" members="2 3"/></xmi:XMI>\n',
        "cas.json": '{"%FEATURE_STRUCTURES": [{"%ID": 1, "%TYPE": "uima.cas.Sofa", "sofaString": "Mira left Tartu"},\n'
        '{"%ID": 2, "%TYPE": "own.Name", "@sofa": 1, "end": 4, "kind": "PER"},\n'
        '{"%ID": 3, "%TYPE": "own.Name", "@sofa": 1, "begin": 10, "end": 15, "kind": "LOC"}]}\n',
        "rasa.yml": 'nlu:\n- intent: go\n  examples: |\n    - [Mira](PER) left [Tartu]{"entity": "LOC"}\n',
        "spacy2.json": '[["Mira left Tartu", {"entities": [[0, 4, "PER"], [10, 15, "LOC"]]}]]\n',
        "paragraphs.json": '[{"paragraphs": [{"sentences": [{"tokens": [{"orth": "Mira", "ner": "U-PER"},\n'
        '{"orth": "left", "ner": "O"}, {"orth": "Tartu", "ner": "U-LOC"}]}]}]}]\n',
        "gliner.json": '[{"tokenized_text": ["Mira", "left", "Tartu"], "ner": [[0, 0, "PER"], [2, 2, "LOC"]]}]\n',
        "points.json": '{"content": "Mira left Tartu", "annotation": [{"label": ["PER"], "points": [{"start": 0,\n'
        '"end": 3, "text": "Mira"}]}, {"label": ["LOC"], "points": [{"start": 10, "end": 14, "text": "Tartu"}]}]}\n',
        "guessed.jsonl": f'{{"text": "Mira left Tartu", "spans": {spans}, "statements": [{{"kind": "guess"}},'
        ' {"source": "ann", "kind": "person", "ranges": [[0, 4]], "labels": ["PER"]}]}\n',
        "script.py": "DATA = [\n('Mira left Tartu', {'entities': [(0, 4, 'PER'), (10, 15, 'LOC')]}),\n]\n",
        "tags.csv": "id,text,tags\n7,Mira left Tartu,B-PER O B-LOC\n",
        "spans.csv": "id,text,entities\n7,Mira left Tartu,\"[(0, 4, 'PER'), (10, 15, 'LOC')]\"\n",
        "medline.nbib": "PMID- 7\nTI  - Mira left.\nAB  - Tartu\n      slept.\nAU  - One\nAU  - Two\n",
        "table.csv": 'id,title,abstract\n7,Mira left.,"Tartu slept, at last."\n',
        "raw.txt": "Mira left.\nTartu slept.\n",
    }
    brat = "T1\tPER 0 4\tMira\nT2\tLOC 11 16\tTartu\n", {"brat.txt": "Mira left.\nTartu slept.\n"}
    return {name: (content, {}) for name, content in files.items()} | {"brat.ann": brat}


@pytest.fixture(scope="session")
def fuzz_rounds():
    """Set ALFRAME_FUZZ for a longer run."""
    return int(os.environ.get("ALFRAME_FUZZ", 15))
