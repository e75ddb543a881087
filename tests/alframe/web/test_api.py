import csv
import io
import json

import pytest
from attrs import evolve

import alframe
from alframe.limits import MAX_REQUEST_BYTES
from alframe.project import Project
from alframe.project.training import sample as working
from alframe.project.training.report import saved_report
from alframe.project.views.progress import progress
from alframe.web.listening import token_for

TOKEN = "a-token-of-the-tests"
SLOW_FEATURES = """
import pathlib, time
import alframe
from alframe.project.training import sample

sample.WHOLE_WORDS = sample.DRAWN_WORDS = 1000
HERE = pathlib.Path(__file__).parent

class Slow:
    def fit(self, pool):
        while not (HERE / "go").exists():
            if (HERE / "fail").exists():
                raise RuntimeError("no model to be had")
            time.sleep(0.01)
        (HERE / f"done-{len(pool.words)}").touch()

    def transform(self, corpus):
        return []

    glance = transform

@alframe.hookimpl
def alframe_register(register):
    register("features", "slow", Slow)
    register("recipe", "slow", lambda: {"extends": "default", "features": ["spelling", "slow"], "student": "default"})
"""


def true_answer(sample, card):
    origin = sample.sentence_offsets[card["sentence"]]
    spans = sample.spans.touching(origin + card["start"], origin + card["end"]).triples(origin)
    start, end = min([card["start"], *(span[0] for span in spans)]), max([card["end"], *(span[1] for span in spans)])
    return {"start": start, "end": end, "spans": [[a, b, sample.spans.names.index(name) + 1] for a, b, name in spans]}


@pytest.mark.slow
def test_an_oracle_gets_a_good_model_and_a_fair_estimate(api, make, sample, texts):
    screen = api(make(texts))
    screen.wait_for()
    card, sources = screen.post("next")["card"], []
    for number in range(160):
        sources.append(card["source"])
        assert card["source"] != "audit" or card["spans"] == card["known"]
        card = screen.answer(card, **true_answer(sample, card), seconds=2)["card"]
        if number % 10 == 9:
            screen.wait_for()
    assert (sources.count("audit"), sources.count("model")) == (25, 135)

    screen.wait_for(lambda _: (screen.get("progress")["estimate"] or {}).get("is_current"))
    status = screen.get("progress")
    truth = alframe.score(sample.spans, screen.project.tagger().predict(sample)).f1
    assert truth > 0.7 and status["estimate"]["pool_f1"]["low"] < truth
    assert (status["answers"], status["seconds"], status["estimate"]["sentences"]) == (160, 320, 25)
    with Project.open(screen.project.folder) as other:  # as `alframe status` does, beside the server
        assert progress(other, saved_report(other))["estimate"] == status["estimate"]

    rows = screen.get("browse", label=3)["rows"]
    assert all(any(span[2] == 3 for span in row["spans"]) for row in rows)
    assert any(row["spans"] != row["known"] for row in rows)
    model = alframe.load(io.BytesIO(screen.client.get("/api/download/model").data))
    assert alframe.score(sample.spans, model.predict(sample)).f1 == pytest.approx(truth)
    mentions = list(csv.DictReader(io.StringIO(screen.client.get("/api/download/mentions").data.decode("utf-8-sig"))))
    assert len(mentions) > sum(label["count"] for label in status["labels"])


def test_review_puts_a_slip_near_the_top_until_it_is_checked(api, make, sample):
    screen = api(make(sample.documents[:12]))
    held_out = screen.project.audit.held_out
    hit = next(row for row in screen.get("search", q="the")["rows"] if not held_out[row["sentence"]])
    card = screen.post("open", source="search", **{name: hit[name] for name in ("sentence", "start", "end")})["card"]
    screen.answer(card, start=hit["start"], end=hit["end"], spans=[[hit["start"], hit["end"], 3]])
    screen.get("review", update=1)
    screen.wait_for(lambda _: not screen.get("review")["working"])
    assert hit["sentence"] in [row["sentence"] for row in screen.get("review")["rows"][:5]]
    screen.answer(card, source="review")
    assert hit["sentence"] not in [row["sentence"] for row in screen.get("review")["rows"]]


def test_people_get_different_questions_and_keep_their_own(api, make, texts):
    screen = api(make(texts[:5]))
    cards = {person: screen.post("next", person=person)["card"] for person in "abcde"}
    assert len({card["sentence"] for card in cards.values()}) == 5
    screen.wait_for()
    screen.answer(cards["a"], person="a")
    screen.wait_for()  # retrained while the other questions are on screen
    again = screen.post("next", person="b")["card"]
    place = ("sentence", "start", "end")
    assert [again[name] for name in place] == [cards["b"][name] for name in place]
    screen.answer(cards["b"], person="b")
    [stored] = screen.get("history", person="b")["rows"]
    assert [stored[name] for name in place] == [cards["b"][name] for name in place]


def test_a_question_goes_to_another_after_fifteen_minutes(api, make, no_model):
    now = [0]
    screen = api(make(["Mira left Tartu."]), clock=lambda: now[0])
    card = screen.post("next")["card"]
    now[0] = 15 * 60 - 1
    assert screen.post("next", person="bob")["card"] is None
    now[0] = 15 * 60 + 1
    late = screen.post("next", person="bob")["card"]
    screen.answer(late, person="bob", start=0, end=4, spans=[[0, 1, 3], [2, 3, 1]])
    screen.answer(card, start=0, end=4, spans=[[0, 1, 3]])  # she comes back, and has not seen his answer
    assert screen.get("state")["disputes"] == 1


def test_a_small_pool_is_asked_to_its_end_with_nothing_twice(api, make, no_model):
    screen = api(make([" ".join(f"Word{i} is here." for i in range(8)), "Word0 is here.", ""]))
    card, asked = screen.post("next")["card"], []
    while card:
        asked.append(card["sentence"])
        card = screen.answer(card, kind="skip" if len(asked) == 2 else "label")["card"]
    assert sorted(asked) == list(range(9)) and asked[-1] == 8
    assert screen.project.standing.settled.sum() == 32


def test_a_repeated_request_is_stored_once(api, make, texts, no_model):
    screen = api(make(texts))
    first = screen.answer(screen.post("next")["card"])["card"]
    second, repeated = (screen.answer(first, key="once")["card"] for _ in range(2))
    assert second["sentence"] == repeated["sentence"]
    undone = [screen.post("undo", key="back")["card"]["sentence"] for _ in range(2)]
    assert undone == [first["sentence"]] * 2
    assert (screen.project.log.last, screen.get("state")["answers"]) == (3, 1)
    assert screen.post("undo", person="nobody")["card"] is None


def test_a_full_disk_is_reported_and_the_answer_can_be_sent_again(api, make, texts, no_model):
    screen = api(make(texts))
    card = screen.post("next")["card"]
    screen.project.store.run("PRAGMA max_page_count = 1")  # no more than it has now
    for stored in range(200):
        body = card | {"person": "ann", "key": f"{stored:0100}", "spans": []}
        if (reply := screen.client.post("/api/answer", json=body)).status_code != 200:
            break
    assert reply.status_code == 507 and "is full" in reply.json["error"]
    assert screen.get("state")["answers"] == stored
    screen.project.store.run("PRAGMA max_page_count = 100000")
    assert screen.post("answer", **body)["state"]["answers"] == stored + 1


def test_word_lists_give_the_first_questions_and_suggestions(api, make, texts, no_model):
    screen = api(make(texts))
    screen.post("labels", label="LOC", words=["kelsworth", "Orrin Island"])
    card = screen.post("next")["card"]
    assert card["source"] == "word-list" and card["focus"][0] in [span[0] for span in card["spans"] if span[2] == 1]


def test_texts_labels_and_the_recipe_can_change_while_it_runs(api, make):
    screen = api(make(["Mira left Tartu."], ["PER"]))
    screen.answer(screen.post("next")["card"], start=0, end=4, spans=[[0, 1, 1]])
    with Project.open(screen.project.folder) as other:
        other.add([alframe.Document("Jaan left Riga.")])
    screen.post("labels", name="LOC")
    screen.post("settings", recipe="shen-news")
    screen.wait_for(lambda model: model["recipe"] == "shen-news" and model["behind"] == 0)
    cards = [screen.post("next", person=person)["card"] for person in "ab"]
    assert sorted((card["sentence"], card["known"]) for card in cards) == [(0, [[0, 1, 1]]), (1, [])]
    assert "no recipe" in screen.post("settings", 400, recipe="mine.toml")["error"]
    assert "already" in screen.post("labels", 400, label="LOC", name="PER")["error"]


@pytest.mark.parametrize("fails", [False, True])
def test_a_slow_recipe_reads_a_sample_that_follows_the_work(api, make, sample, texts, tmp_path, monkeypatch, fails):
    for name in ("WHOLE_WORDS", "DRAWN_WORDS"):  # the plugin file sets them
        monkeypatch.setattr(working, name, getattr(working, name))
    (tmp_path / "slow.py").write_text(SLOW_FEATURES, encoding="utf-8")
    registry = alframe.Registry([tmp_path / "slow.py"])
    screen = api(make(texts, recipe="slow", registry=registry), registry=registry)
    assert {"recipe": "default", "ready": 0, "problem": None}.items() <= screen.wait_for().items()
    card = screen.post("next")["card"]
    card = screen.answer(card, **true_answer(sample, card))["card"]
    if fails:
        (tmp_path / "fail").touch()
        assert "no model to be had" in screen.wait_for(lambda model: model["problem"])["problem"]
    else:
        (tmp_path / "go").touch()
        assert screen.wait_for(lambda model: model["recipe"] == "slow")["ready"] == 1
    assert screen.answer(card)["card"]["source"] == "model"
    if not fails:

        def read():
            return sorted(int(path.name.removeprefix("done-")) for path in tmp_path.glob("done-*"))

        screen.wait_for(lambda model: len(read()) > 1 and model["behind"] == 0)  # what the scout found
        assert 1000 <= read()[0] < read()[-1] < 0.7 * len(sample.words)
        assert screen.get("state")["answers"] == 2


def test_answers_that_a_model_could_not_learn_from_are_refused(api, make, no_model):
    screen, tagging = api(make(["Mira left Tartu."])), api(make(["Mira left Tartu."], task="pos"))
    card = screen.post("next")["card"] | {"start": 0, "end": 4, "focus": [1, 2]}
    wrong = [
        *({"spans": spans} for spans in ([[0, 2, 1], [1, 3, 1]], [[0, 9, 1]], [[1, 1, 1]], [[0, 1, 7]], [[0, 1]], [3])),
        *({"spans": [[0, 1, label]]} for label in ("PER", True, 1.0, None)),
        *({"sentence": sentence} for sentence in (1, -1, 10**30, "0", None)),
        *({"person": person} for person in ("", " ", "a\nb", "\ud800", "x" * 101, 5)),
        *({"end": 5}, {"focus": [3, 9]}, {"kind": "undo"}, {"source": "import"}, {"replaces": 1}, {"seen": 1}),
        *({"newest_label": 4}, {"seconds": float("nan")}, {"key": ""}),
    ]
    for changes in wrong:
        assert screen.answer(card, status=400, **changes)["error"].endswith(".")
    for spans in ([[0, 2, 1]], [[0, 1, 1]]):
        tagging.answer(card, status=400, spans=spans)
    for body in (b"[1]", b"{", b"\xff", b"[" * 100_000):
        assert screen.client.post("/api/answer", data=body, content_type="application/json").status_code == 400
    assert screen.project.log.last == tagging.project.log.last == 0


def test_foreign_hosts_other_sites_and_large_requests_are_refused(api, make, no_model):
    client = api(make(["Mira left."])).client
    body = {"name": "new"}
    for host in ("example.test", "localhost.example.test", "127.0.0.1.example.test:80", "["):
        assert client.get("/api/state", headers={"Host": host}).status_code in (400, 403)
    for host in ("localhost:1", "127.0.0.1:8570", "[::1]:8570"):
        assert client.get("/api/state", headers={"Host": host}).status_code == 200
    origins = ("http://example.test", "null", "http://localhost:9")
    for headers in [*({"Origin": origin} for origin in origins), {"Sec-Fetch-Site": "same-site"}]:
        assert client.post("/api/labels", json=body, headers=headers).status_code == 403
        assert client.get("/api/download/model", headers=headers).status_code == 403
    assert client.post("/api/labels", data=json.dumps(body), content_type="text/plain").status_code == 415
    assert client.post("/api/labels", json=body, headers={"Alframe-Project": "another"}).status_code == 409
    assert client.post("/api/labels", json=body | {"pad": "x" * MAX_REQUEST_BYTES}).status_code == 413
    assert len(client.get("/api/state").json["labels"]) == 3
    assert client.post("/api/labels", json=body, headers={"Origin": "http://localhost"}).status_code == 200
    assert "default-src 'self'" in client.get("/api/state").headers["Content-Security-Policy"]


def test_a_token_is_needed_beyond_loopback(api, make, no_model):
    assert [token_for(host, None) for host in ("127.0.0.1", "localhost", "::1")] == [None] * 3
    assert len({token_for(host, None) for host in ("0.0.0.0", "", "::", "192.0.2.1")} - {None}) == 4
    with pytest.raises(alframe.AlframeError, match="too easy"):
        token_for("0.0.0.0", "abc")
    client = api(make(["Mira left."]), token=TOKEN).client
    for path in ("/", "/?token=wrong", "/?token=é", "/api/state", "/api/download/labels"):
        assert client.get(path).status_code == 401
    assert client.get("/api/state", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200
    assert client.get(f"/?token={TOKEN}").location == "/"
    assert client.get("/api/state").status_code == 200


def test_chunks_and_tags_from_files_count_as_taught(api, make):
    document = alframe.join_tokens([["Dogs", "bark"], ["Cats", "purr"]])
    tags = [alframe.Mention(0, 4, "N"), alframe.Mention(5, 9, "V")]
    for task in ("chunk", "pos"):
        screen = api(make([evolve(document, spans=tags, labelled=[(0, 9)])], ["N", "V"], task=task))
        screen.wait_for()
        card = screen.post("next")["card"]
        assert card["tokens"] == ["Cats", "purr"]
        assert screen.answer(card, start=0, end=2, spans=[[0, 1, 1], [1, 2, 2]])["card"] is None


@pytest.mark.parametrize("change", [lambda project: project.remove([0]), lambda project: project.split_again()])
def test_a_card_whose_sentence_may_have_another_number_now_is_refused(make, api, no_model, change):
    site = api(make(["Mira left Tartu.", "Jaan left Riga.", "Ode left Oslo."]))
    site.answer(site.post("open", sentence=0, start=0, end=1)["card"], next=False)
    card = site.post("open", sentence=1, start=0, end=1)["card"]
    with Project.open(site.project.folder) as other:
        change(other)
    assert "since this question" in site.post("answer", 400, **card)["error"]
    site.post("open", 400 if site.project.texts.removed else 200, answer=1)
    site.answer(site.post("next")["card"])
    assert site.project.log.answers == 2 - len(site.project.texts.removed)


def test_a_card_gives_its_text_and_where_its_tokens_lie(make, api, no_model):
    text = "First one. 😀  Mira left\tTartu."
    card = api(make([text])).post("open", sentence=1, start=0, end=1)["card"]
    assert [text[start:end] for start, end in card["offsets"]] == card["tokens"]
    assert card["text"] == text[card["offset"] :] == "😀  Mira left\tTartu."
