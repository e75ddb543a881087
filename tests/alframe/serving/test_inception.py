import gzip
import json

import cassis
import pytest

TEXT = "Mira rode to Tartu .\nNobody has read this .\nLena left Riga ."
MIRA, TARTU, LENA = (0, 4, "PER"), (13, 18, "LOC"), (44, 48, "PER")


def test_offsets_count_utf_16_units_on_inceptions_own_tokens(client, inception):
    text = "🚲 yesterday Mira rode to Tartu by train ."
    request = inception.request(document=inception.document(text))
    assert 'begin="13" end="17" kind="PER"' in client.post("/inception/predict", json=request).json["document"]
    assert all(0.5 < span.confidence <= 1 for span in inception.suggestions(client, text))
    text = "yesterday Mira's rode to Tartu by train ."
    assert inception.suggestions(client, text)[0] == (10, 16, "PER")


def test_a_recorded_request_gets_its_document_back_with_suggestions(client, shared):
    request = json.loads(gzip.decompress((shared / "cases/real/uima/predict-request.json.gz").read_bytes()))
    reply = client.post("/inception/predict", json=request).json["document"]
    cas = cassis.load_cas_from_xmi(reply, cassis.load_typesystem(request["typeSystem"]))
    tokens = cas.select("de.tudarmstadt.ukp.dkpro.core.api.segmentation.type.Token")
    found = [one for one in cas.select(request["metadata"]["layer"]) if one.inception_internal_predicted]
    assert {one.value for one in found} == {"PER", "LOC"}
    assert {one.begin for one in found} <= {token.begin for token in tokens}
    assert {one.end for one in found} <= {token.end for token in tokens}
    assert all(0 < one.value_score <= 1 for one in found)


@pytest.mark.parametrize("xmi", ["", "<a/>", '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'])
def test_a_bad_document_is_refused(client, inception, xmi):
    request = inception.request(document={"xmi": xmi, "documentId": 1, "userId": "anna"})
    assert client.post("/inception/predict", json=request).status_code == 400


def test_annotations_are_followed_once_each_under_their_authors(served, inception):
    def train(*documents):
        served.post("/inception/train", inception.request(documents=documents), 204)
        return served.answers()

    annas = [("anna", [("Lena", "PER")]), ("anna", [("Mira", "PER"), ("Tartu", "LOC")])]
    first, other = inception.document(TEXT, [MIRA, TARTU, LENA]), inception.document("Oslo", [(0, 4, "LOC")], 2)
    assert train(first) == train(first) == annas
    assert served.project.log.last == 2
    assert served.project.documents()[0].labelled == [(0, 20), (44, 60)]
    assert train(inception.document(TEXT, [LENA], user="ben")) == [*annas, ("ben", [("Lena", "PER")])]
    assert train(inception.document(TEXT, [MIRA]), other)[:2] == [
        ("anna", [("Mira", "PER")]),
        ("anna", [("Oslo", "LOC")]),
    ]
    assert train(other) == [("anna", [("Oslo", "LOC")]), ("ben", [("Lena", "PER")])]


def test_predictions_come_from_what_was_just_taught(served, inception, labelled):
    text = "yesterday Lena rode to Riga by train ."
    assert inception.suggestions(served.client, text) == []
    documents = [inception.document(one.text, one.spans, number) for number, one in enumerate(labelled[:30])]
    served.post("/inception/train", inception.request(documents=documents), 204)
    served.service.newest(120)
    assert inception.suggestions(served.client, text) == [(10, 14, "PER"), (23, 27, "LOC")]


def test_a_span_with_no_label_yet_is_unknown(served, inception):
    document = inception.document(TEXT, [MIRA, (13, 18, None), (44, 48, None)])
    served.post("/inception/train", inception.request(documents=[document]), 204)
    assert served.answers() == [("anna", [("Mira", "PER")])]
    assert served.project.documents()[0].labelled == [(0, 13), (18, 20)]
