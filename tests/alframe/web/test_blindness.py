"""A blind reader is told the same, whatever the other reader has marked."""

import random
import re

import pytest

from alframe import Document, Mention, Topic
from alframe.project.training.following import ProjectLoop
from alframe.web.routing import CALLS

SENTENCES = ["Aspirin eases migraine.", "Water quenches thirst."]
TEXTS = [" ".join(SENTENCES), "Aspirin thins blood."]
WORDS = re.findall(r"\w+", TEXTS[0])
# Places in the log tell how many entries it has, and nothing of what they say.
COUNTERS = {"seen", "revision", "id", "answer", "replaces", "time", "name"}
QUERY = {"q": "Aspirin", "document": 0, "label": 2, "into": 1}
PLACE = {"document": 0, "start": 0, "end": 7}
VALUES, NEGATION = ("affirmed", "negated"), {"document": 0, "how": "document", "attribute": "negation", "seen": None}


def masked(reply):
    if isinstance(reply, dict):
        return {
            name: masked(part) for name, part in reply.items() if name not in COUNTERS or part in ("disease", "drug")
        }
    return list(map(masked, reply)) if isinstance(reply, list) else reply


def read(ann, rng, whole_documents):
    """She labels the first document at random, and finishes it."""
    for word in rng.sample(WORDS, rng.randrange(len(WORDS))):
        key = ann.mark(0, word, rng.choice(["disease", "drug"]))
        if rng.random() < 0.3:
            ann.post("screen/flag", comment=word, document=0, **ann.place(0, word))
        if rng.random() < 0.2:
            ann.take_back(key)
    if rng.random() < 0.5:
        ann.label_all("thirst", "disease")
    for sentence in () if whole_documents and rng.random() < 0.5 else SENTENCES:
        ann.answer(0, sentence)
    ann.post("screen/answer", **finishing(ann)) if whole_documents else None
    for span in ann.get("document", document=0)["spans"]:
        marks = [[span["start"], span["end"], span["label"]]]
        ann.post("screen/fact", **NEGATION, marks=marks, value=rng.choice(VALUES))


def finishing(ann):
    sheet = ann.get("document", document=0)
    spans = [[span["start"], span["end"], span["label"]] for span in sheet["spans"]]
    body = {name: sheet[name] for name in ("document", "seen", "labels", "hidden")} | ann.place(0)
    return body | {"series": "done", "how": "document", "spans": spans, "suggested": [], "seconds": 1, "finishes": True}


def replies(bob):
    """From every call that there is."""
    client, told = bob.api.client, []

    def post(path, **body):
        body = {"person": "bob", "key": f"k{len(told)}", "series": f"s{len(told)}"} | body
        reply = client.post(f"/api/{path}", json=body)
        told.append((f"POST {path}", reply.status_code, masked(reply.json)))
        return reply.json

    def get_all():
        for call in (call for call in CALLS if call.method == "GET"):
            for query in (QUERY, {"document": 0, "label": 1, "by": "ann"}, PLACE, {}):
                path = call.path.replace("<what>", "labels")
                reply = client.get(f"/api/{path}", query_string={"person": "bob"} | query)
                told.append(
                    (f"GET {call.path}", reply.status_code, masked(reply.json) if reply.is_json else reply.data)
                )

    bob.mark(0, "Aspirin", "disease")
    get_all()
    for address in (
        *(
            {"run": run, "q": "Aspirin", "label": 2}
            for run in ("audit", "finish", "search", "review", "disputes", "facts")
        ),
        *(PLACE | {"how": how} for how in ("browse", "dispute", "review")),
        {},
        {"back": 1},
    ):
        post("screen/card", address=address)
    post("open", sentence=1, start=0, end=3)
    post("answer", **post("next")["card"] | {"spans": [], "kind": "skip"})
    post("undo")
    card = post("screen/card", address=PLACE | {"how": "dispute"})["card"]
    post("screen/answer", **card | {"series": "settle", "spans": [[0, 7, 2]], "suggested": [], "seconds": 1})
    post("screen/undo", series="settle")
    found = bob.get("search", q="thirst")
    post(
        "screen/occurrences",
        series="all",
        q="thirst",
        exact=False,
        label=1,
        places=found["offered"],
        seen=found["seen"],
    )
    for path in ("screen/take-back", "screen/bring-back"):
        for action in ("all:0", "ann0:0", "done:0"):
            post(path, action=action)
    for label in (1, 2):
        post("screen/fact", **NEGATION, marks=[[0, 7, label]], value="negated")
    post("screen/topic", name="eases", labels=[[2], [1]])
    post("screen/flag", comment="Why?", **PLACE)
    post("screen/close-flag", key="ann1", closed=True)
    post("screen/hold", sentence=0)
    post("screen/place", document=0, position=3)
    post("screen/reopen", document=0)
    post("screen/redaction/names", names=["Aspirin"], remove="never")
    post("screen/redaction/label", label=1, goes=False)
    assert "labelled blind" in post("screen/redaction")["error"]
    post("screen/verdict", document=0, mark=[14, 22, 1], is_right=False)
    post("screen/results", running=False)
    post("screen/polish", running=False)
    post("screen/stop-download")
    post("screen/remove-source", name="llm")
    post("screen/setting", name="audit_every", value=3)
    post("settings", audit_every=4)
    post("labels", label="disease", merge_into="drug")
    post("screen/split", name="default")
    post("screen/remove", document=1)
    get_all()
    assert {name for name, *_ in told} == {f"{call.method} {call.path}" for call in CALLS}
    return told


@pytest.mark.parametrize("whole_documents", [True, False])
def test_every_reply_is_the_same(pair, whole_documents):
    worlds, exports = [], set()
    for seed in range(4):
        ann, bob = pair(TEXTS)
        ann.project.set_team(overlap=1, whole_documents=whole_documents)
        ann.project.add_topics([Topic("negation", VALUES)])
        read(ann, random.Random(seed), whole_documents)
        exports.add(tuple(ann.mentions()))
        worlds.append(replies(bob))
        with ann.project.seen_by(""):
            model = ProjectLoop(ann.project)
            model.catch_up(ann.project)
        assert not len(model.loop.labels.taught())
    assert len(exports) > 2
    for other in worlds[1:]:
        for one, two in zip(worlds[0], other, strict=True):
            assert one == two


def test_nothing_can_be_settled_until_all_have_finished(pair):
    ann, bob = pair(TEXTS)
    ann.project.set_team(overlap=1, whole_documents=True)
    ann.confirm(0, marks={"Aspirin": "drug"}, finishes=True)
    bob.mark(0, "Aspirin", "disease")
    assert [person.get("disputes")["total"] for person in (ann, bob)] == [0, 0]
    assert "versions" not in ann.card(0, "Aspirin", how="dispute")
    assert ann.get("agreement")["unfinished"][0] == "ann finished 1 shared document (Document 1); waiting for bob."
    bob.finish(0)
    assert (bob.reply["state"]["disputes"], ann.get("agreement")["f1"], len(bob.history())) == (1, 0, 3)
    ann.answer(0, "Aspirin", {"Aspirin": "drug"}, how="dispute")
    assert (ann.reply["state"]["disputes"], ann.get("agreement")["f1"]) == (0, 0)


@pytest.mark.parametrize("whole_documents", [True, False])
def test_taking_a_readers_answer_back_makes_the_text_blind_again(pair, whole_documents):
    ann, bob = pair(TEXTS)
    ann.project.set_team(overlap=1, whole_documents=whole_documents)
    ann.confirm(1, marks={"Aspirin": "drug"}, finishes=True)
    taking_back = ann.take_back(bob.confirm(1, marks={"Aspirin": "disease"}, finishes=True))
    assert (ann.reply["state"]["disputes"], bob.get("history")["rows"][0]["taken_back_by"]) == (0, "ann")
    assert [span["label"] for span in bob.get("document", document=1)["spans"]] == []
    ann.take_back(taking_back)
    assert ann.reply["state"]["disputes"] == 1


@pytest.mark.parametrize("is_first", [True, False])
def test_a_file_can_be_taken_back_while_its_labels_are_hidden(pair, is_first):
    labelled = [Document(TEXTS[1], [Mention(0, 7, "drug")], [(0, 20)])]
    ann, _ = pair(labelled if is_first else TEXTS)
    ann.project.set_team(overlap=1)
    ann.project.add(labelled)
    [row] = ann.get("history")["rows"]
    assert (row["words"], len(ann.mentions())) == ("Added labels on shared text, which are hidden for now", 1)
    ann.take_back(row["action"])
    assert ann.mentions() == []


def test_the_screens_model_hears_a_blind_answer_only_when_all_have_read_it(api, make):
    folder = make(["Mira left Tartu.", "Then Mira left Oslo."])
    site = api(folder)
    site.project.set_team(overlap=1)
    counts = []
    for person in ("ann", "bob"):
        card = site.post("open", person=person, sentence=0, start=0, end=4)["card"]
        site.answer(card, person=person, spans=[[0, 1, 3]], next=False)
        site.wait_for()
        site.labelling.model.wait(60)
        counts.append(len(site.labelling.report.predicted or ()))
    assert counts[0] == 0 < counts[1]
