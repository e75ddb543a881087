import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from click.testing import CliRunner

import alframe
from alframe.cli import main
from alframe.project import Answer, Project
from alframe_plugins.guessers.llm.guesser import LanguageModel
from alframe_plugins.guessers.llm.prompt import locate, read_reply

pytest.importorskip("openai")
KEY = "sk-a-secret-key"
LABELS = {"PER": "A person.", "LOC": ""}


def answers(sentences):
    """A reply that finds Mira, and invents a name and a label."""
    spans = [{"text": "Mira", "label": "per"}, {"text": "Zorro", "label": "PER"}, {"text": "to", "label": "WAY"}]
    return "\n".join(json.dumps({"sentence": number, "spans": spans}) for number, _ in enumerate(sentences, 1))


class Mock(ThreadingHTTPServer):
    """Each request takes the next of `faults`, if there is one."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.faults, self.requests = f"http://127.0.0.1:{self.server_port}/v1", [], []
        self.closing = threading.Event()

    @property
    def asked(self):
        return [sentence for request in self.requests for sentence in request["sentences"]]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send(200, {"data": [{"id": "tiny"}]})

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        sentences = re.findall(r"^\d+\. (.*)", request["messages"][-1]["content"], re.MULTILINE)
        self.server.requests.append(request | {"sentences": sentences, "key": self.headers["Authorization"]})
        fault, text = self.server.faults.pop(0) if self.server.faults else None, answers(sentences)
        if fault == "silence":
            self.server.closing.wait()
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


@pytest.mark.parametrize("fault", [429, 503, "silence"])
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
    ("fault", "cause"),
    [(401, "refused the key"), (400, "status 400"), (307, "redirects"), ({"choices": []}, "OpenAI-compatible")],
)
def test_a_refusal_is_explained_without_the_key(server, ask, fault, cause):
    server.faults = [fault]
    with pytest.raises(alframe.AlframeError, match=cause) as error:
        ask(1)
    assert KEY not in str(error.value)
    assert len(server.requests) == 1


def test_openais_key_goes_to_no_other_server_and_text_to_no_proxy(server, ask, monkeypatch):
    monkeypatch.delenv("ALFRAME_LLM_KEY")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with Mock() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        assert ask(1, timeout=1) == 1
    assert KEY not in server.requests[0]["key"]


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
