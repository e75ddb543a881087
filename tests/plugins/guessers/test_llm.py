import json
import re
import signal
import sqlite3
import threading
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from click.testing import CliRunner

import alframe
from alframe.cli import main
from alframe.project import Answer, Project
from alframe_plugins.guessers.llm.guesser import LanguageModel
from alframe_plugins.guessers.llm.prompt import locate, read_reply

KEY = "sk-a-secret-key"
LABELS = {"PER": "A person.", "LOC": ""}


def answers(sentences):
    """A reply that finds Mira, and invents a name and a label."""
    spans = [{"text": "Mira", "label": "per"}, {"text": "Zorro", "label": "PER"}, {"text": "to", "label": "WAY"}]
    return "\n".join(json.dumps({"sentence": number, "spans": spans}) for number, _ in enumerate(sentences, 1))


class Mock(ThreadingHTTPServer):
    """Each request takes the fault that `judge` finds in it, or else the next of `faults`, if there is one."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.faults, self.requests = f"http://127.0.0.1:{self.server_port}/v1", [], []
        self.closing, self.judge = threading.Event(), lambda request: None

    @property
    def asked(self):
        return [sentence for request in self.requests for sentence in request["sentences"]]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send(200, {"data": [{"id": "tiny"}]})

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        sentences = re.findall(r"^\d+\. (.*)", request["messages"][-1]["content"], re.MULTILINE)
        request |= {"sentences": sentences, "key": self.headers["Authorization"], "headers": str(self.headers)}
        self.server.requests.append(request)
        fault = self.server.judge(request) or (self.server.faults.pop(0) if self.server.faults else None)
        text = answers(sentences)
        if fault == "silence":
            self.server.closing.wait()
        elif fault == "trickle":
            self.send(200, "")
            with suppress(OSError):
                while not self.server.closing.wait(0.02):
                    self.wfile.write(b" ")
        elif isinstance(fault, tuple):
            self.send(fault[0], {"error": {"message": fault[1]}})
        elif isinstance(fault, int):
            self.send(fault, {"error": {"message": f"no, {self.headers['Authorization']}"}})
        elif isinstance(fault, dict):
            self.send(200, fault)
        else:
            text = {None: text, "length": text[: text.index("\n") + 30] if "\n" in text else text}.get(fault, fault)
            choice = {"message": {"content": text}, "finish_reason": "length" if fault == "length" else "stop"}
            self.send(200, {"choices": [choice], "usage": {"total_tokens": 7}})

    def send(self, status, body):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Retry-After-Ms": "1", "Location": "/moved"}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("ALFRAME_LLM_KEY", KEY)
    with Mock() as mock:
        threading.Thread(target=mock.serve_forever, args=[0.01], daemon=True).start()
        yield mock
        mock.closing.set()
        mock.shutdown()


def corpus_of(count):
    return alframe.Corpus.from_documents(alframe.Document(f"Mira rode to town {i}.") for i in range(count))


@pytest.fixture
def ask(server, tmp_path):
    def seen(count, **options):
        corpus, replies = corpus_of(count), str(tmp_path / "replies.db")
        guesses = LanguageModel(server.url, LABELS, replies=replies, parallel=1, **options).guess(corpus)
        assert guesses.spans.starts.tolist() == [at for at in corpus.sentence_offsets[:-1] if guesses.seen[at]]
        return len(guesses.spans)

    return seen


def test_no_sentence_is_paid_for_twice(server, ask):
    assert (ask(5), ask(12), ask(12)) == (5, 12, 12)
    assert len(server.asked) == 12


def choice(content, ending):
    return {"choices": [{"message": {"content": content}, "finish_reason": ending}]}


@pytest.mark.parametrize("fault", [429, 503, "silence", choice(None, "error"), {"error": {"code": 502}}], ids=str)
def test_a_passing_fault_is_waited_out(server, ask, fault):
    server.faults = [fault]
    assert ask(3, timeout=1) == 3


def test_a_lasting_fault_stops_the_run_and_the_next_resumes(server, ask):
    server.faults = [None, *[429] * 5]
    with pytest.raises(alframe.AlframeError, match=r"429.*--parallel"):
        ask(30)
    assert len(server.requests) == 6
    server.requests.clear()
    assert ask(30) == 30
    assert len(server.asked) == 22


def test_a_cut_off_reply_gives_its_whole_answers_and_the_rest_are_asked_again(server, ask):
    server.faults = ["length"]
    assert (ask(4), ask(4)) == (1, 4)
    assert [len(request["sentences"]) for request in server.requests] == [4, 3]


def test_a_model_that_cannot_follow_the_form_is_soon_given_up(server, ask):
    server.faults = ["I am happy to help!"] * 20
    with pytest.raises(alframe.AlframeError, match="happy to help"):
        ask(160)
    assert len(server.requests) == 5


@pytest.mark.parametrize(
    ("fault", "cause", "requests"),
    [
        (401, "refused the key", 1),
        (404, "status 404", 1),
        (307, "redirects", 1),
        ({"choices": []}, "OpenAI-compatible", 1),
        (400, "status 400", 5),
        ((403, "no access to tiny"), "no access to tiny", 5),
        ((400, "max_tokens and max_completion_tokens are too large"), "too large", 10),
        (choice(None, "error"), "failed as it replied", 5),
        ("trickle", "within 0.3 seconds", 2),
    ],
    ids=str,
)
def test_a_fault_in_every_request_is_explained_without_the_key_and_not_stored(server, ask, fault, cause, requests):
    server.judge = lambda request: fault
    with pytest.raises(alframe.AlframeError, match=cause) as error:
        ask(16, model="tiny", timeout=0.3 if fault == "trickle" else 60)
    assert KEY not in str(error.value)
    assert len(server.requests) == requests
    server.judge = lambda request: None
    assert ask(16) == 16


def test_a_reply_with_no_answer_is_not_stored(server, ask):
    server.faults = [choice(None, "stop")]
    assert (ask(3), ask(3)) == (0, 3)


def test_a_server_that_refuses_max_tokens_is_given_the_other_name_and_no_server_a_temperature(server, ask):
    server.judge = lambda request: "max_tokens" in request and (400, "'max_tokens' is not supported with this model")
    assert ask(24) == 24
    assert [request.get("max_completion_tokens") for request in server.requests] == [None, 2000, 2000, 2000]
    assert not any("temperature" in request for request in server.requests)


@pytest.mark.parametrize("refusal", [(400, "content_filter"), (403, "flagged"), choice("", "content_filter")], ids=str)
def test_a_refused_sentence_is_counted_and_passed_over(server, refusal):
    server.judge = lambda request: "Mira rode to town 0." in request["sentences"] and refusal
    guesser = LanguageModel(server.url, LABELS)
    assert len(guesser.guess(corpus_of(20)).spans) == 19
    assert guesser.notes.counts["sentences passed over because the server refused them"] == 1


def test_content_in_parts_is_read_and_what_release_020_stored_of_it_does_no_harm(server, ask, tmp_path):
    parts = [{"type": "thinking", "thinking": [{"type": "text", "text": "?"}]}, {"type": "text", "text": answers("a")}]
    with closing(sqlite3.connect(tmp_path / "replies.db", isolation_level=None)) as database:
        database.execute("CREATE TABLE replies (question, sentences, reply, cut_off_at)")
        server.faults = [choice(parts, "stop")]
        assert ask(1) == 1
        database.execute("UPDATE replies SET reply = ?", [json.dumps(parts)])
    assert ask(2) == 2


def test_ctrl_c_drops_the_requests_that_hang_and_sends_no_more(server):
    def hang(request):
        if server.requests.index(request) == 1:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return "silence"

    server.judge = hang
    with pytest.raises(KeyboardInterrupt):
        LanguageModel(server.url, LABELS, timeout=600).guess(corpus_of(80))
    assert len(server.requests) == 2
    assert not any("portal" in thread.name for thread in threading.enumerate())


def test_openais_variables_go_to_no_other_server_and_text_to_no_proxy(server, ask, monkeypatch):
    monkeypatch.delenv("ALFRAME_LLM_KEY")
    for variable in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(variable, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"Authorization: {KEY}")
    with Mock() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        assert ask(1, timeout=1) == 1
    assert KEY not in server.requests[0]["headers"]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ('Sure:\n```json\n[{"sentence": "2", "spans": []}]\n```', [None, []]),
        ('<think>{"sentence": 2, "spans": []}</think>{"sentence": 1, "spans": []}', [[], None]),
        ('{"sentence": 1, "spans": ["Mira"]}\n{"sentence": 3, "spans": []}', [None, None]),
        ('{"sentence": 1, "spans": ' + "[" * 5000, [None, None]),
    ],
    ids=["fenced", "reasoned", "malformed", "deep"],
)
def test_only_well_formed_answers_are_read(reply, expected):
    assert read_reply(reply, 2) == expected


def test_quotes_are_found_as_whole_words():
    text = "The party in New\nYork saw York and YORK's york."
    quotes = [("York", "B"), ("new york", "A"), ("art", "A"), ("", "A")]
    spans, invented = locate(alframe.Document(text), quotes, nested=False)
    assert ([(text[start:end], label) for start, end, label in spans], invented) == (
        [("New\nYork", "A"), ("York", "B")],
        2,
    )


def test_the_command_shows_its_budget_first_and_keeps_guesses_but_no_key(server, tmp_path, caplog):
    with Project.create(tmp_path / "p", corpus_of(40).documents, list(LABELS)) as project:
        project.edit_label("PER", definition=LABELS["PER"])
        taught = int(project.audit.held_out.argmin())
        text = project.pool.documents[taught].text
        project.answer(Answer("me", "first", taught, [(0, len(text))], [(0, 4, "PER")]))
    command = ["guess", str(tmp_path / "p"), "--llm", server.url, "--budget", "10"]

    declined = CliRunner().invoke(main, command, input="n\n")
    assert "10 sentences and 1 of your answers to tiny" in declined.output
    assert (declined.exit_code, server.requests) == (1, [])

    first, again = CliRunner().invoke(main, [*command, "--yes"]), CliRunner().invoke(main, command)
    assert (first.exit_code, again.exit_code, len(server.asked)) == (0, 0, 10)
    assert "invented their words: 10" in caplog.text
    assert "invented their label: 10" in caplog.text
    rules, example, answer, _ = (turn["content"] for turn in server.requests[0]["messages"])
    assert (LABELS["PER"] in rules, example, read_reply(answer, 1)) == (True, f"1. {text}", [[("Mira", "PER")]])
    assert server.requests[0]["key"] == f"Bearer {KEY}"
    assert not any(KEY.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    with Project.open(tmp_path / "p") as project:
        assert len(project.guesses()["tiny"].spans) == 10


def test_an_erased_text_leaves_no_trace_and_the_other_answers_stay(server, ask, tmp_path):
    server.faults = [None, f"As with town 3: {answers('abcd')}"]
    assert ask(12) == 12
    LanguageModel.forget([alframe.Document("Listen. Mira rode to town 3.")], tmp_path)
    assert not any(b"town 3" in path.read_bytes() for path in tmp_path.iterdir())
    assert (ask(12), server.asked[12:]) == (12, ["Mira rode to town 3."])
