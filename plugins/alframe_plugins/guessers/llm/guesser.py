"""The guesser that asks an LLM."""

import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from alframe import AlframeError, Corpus, Document, Guesses, Notes, Span, excerpts, label_names
from alframe.arrays import Bools
from alframe.progress import reporting
from alframe_plugins.guessers.llm.prompt import locate, messages
from alframe_plugins.guessers.llm.replies import Replies
from alframe_plugins.guessers.llm.server import Server

SENTENCES_A_REQUEST, CHARACTERS_A_REQUEST = 8, 1_200  # they share the cost of the instructions and examples
LONGEST_SENTENCE = 5_000  # characters; a longer one is not asked about
CHARACTERS_A_TOKEN = 4  # about, in English
PATIENCE = 5  # replies in a row with no answer in them


class LanguageModel:
    """What an LLM quotes from each sentence, on the OpenAI-compatible server at `url`.

    `labels` has each label's definition, and `examples` are labelled Documents of one sentence. Replies are kept in the
    file `replies`, and each has at most `max_tokens`. `key_variable` names the environment variable with the key.
    """

    def __init__(
        self,
        url: str,
        labels: Mapping[str, str],
        model: str | None = None,
        task: str = "ner",
        examples: Sequence[Document] = (),
        replies: str | None = None,
        key_variable: str | None = None,
        max_tokens: int = 2_000,
        timeout: float = 120,
        parallel: int = 2,
    ) -> None:
        if not labels or min(max_tokens, timeout, parallel) <= 0:
            raise AlframeError("An LLM needs labels, and a `max_tokens`, `timeout` and `parallel` above 0.")
        self._server = Server(url, key_variable, timeout)
        self.name = model or self._server.only_model()
        self._labels, self._task, self._examples = dict(labels), task, examples
        self._most_tokens, self._parallel = max_tokens, parallel
        self._replies = Replies(replies, [self.name, task, self._labels], max_tokens)
        self._useless = 0
        self.notes = Notes()

    def paid_for(self, corpus: Corpus) -> Bools:
        """For each sentence, whether it was asked about before."""
        return np.array([text in self._replies.answers for text in _texts(corpus)], bool)

    def plan(self, parts: Sequence[Corpus]) -> str | None:
        """What guessing about these, in turn, would send. None if nothing."""
        requests = [request for part in parts for request in self._requests(part)]
        if not requests:
            return None
        sent = sum(len(turn["content"]) for request in requests for turn in self._messages(request))
        return (
            f"This sends {sum(map(len, requests)):,} sentences and {len(self._examples)} of your answers to "
            f"{self.name} at {self._server.url}, in {len(requests):,} requests: about {sent // CHARACTERS_A_TOKEN:,} "
            f"tokens, and at most {len(requests) * self._most_tokens:,} in reply."
        )

    def guess(self, corpus: Corpus) -> Guesses:
        self._ask_all(self._requests(corpus))
        parts, seen = excerpts(corpus, range(len(corpus))), np.zeros(len(corpus), bool)
        found: list[list[Span]] = [[] for _ in corpus.documents]
        for number, part in enumerate(parts):
            if (quotes := self._replies.answers.get(text := part.document.text)) is None:
                self.notes.add(self._fault(text))
                continue
            names = label_names((label for _, label in quotes), list(self._labels), {})
            known = [(words, names[label]) for words, label in quotes if label in names]
            spans, invented = locate(part.document, known, self._task == "nested")
            self.notes.add("guesses dropped because the LLM invented their label", len(quotes) - len(known))
            self.notes.add("guesses dropped because the LLM invented their words", invented)
            found[part.owner] += [(part.origin + start, part.origin + end, label) for start, end, label in spans]
            seen[number] = True
        return Guesses(Guesses.from_characters(corpus, found).spans, seen[corpus.sentence_of])

    def _fault(self, text: str) -> str:
        if len(text) > LONGEST_SENTENCE:
            return f"sentences not sent because they have over {LONGEST_SENTENCE:,} characters"
        if text in self._replies.answers:
            return "sentences with no usable answer in the LLM's reply"
        return "sentences left for the next run because the reply was cut off (see --max-tokens)"

    def _requests(self, corpus: Corpus) -> list[list[str]]:
        requests: list[list[str]] = []
        for text in dict.fromkeys(_texts(corpus)):
            if text and text not in self._replies.answers and len(text) <= LONGEST_SENTENCE:
                last = requests[-1] if requests else []
                if 0 < len(last) < SENTENCES_A_REQUEST and sum(map(len, [*last, text])) <= CHARACTERS_A_REQUEST:
                    last.append(text)
                else:
                    requests.append([text])
        return requests

    def _messages(self, texts: list[str]) -> list[dict[str, str]]:
        return messages(self._labels, self._task, self._examples, texts)

    def _ask_all(self, requests: list[list[str]]) -> None:
        """After an error or an interruption, no request is begun, and the replies under way are still stored."""
        stopped = threading.Event()

        def ask(texts: list[str]) -> None:
            try:
                if not stopped.is_set():
                    self._ask(texts)
            except BaseException:
                stopped.set()
                raise

        with ThreadPoolExecutor(self._parallel) as pool, reporting("Asking", len(requests), "requests") as report:
            try:
                for done, _ in enumerate(pool.map(ask, requests), 1):
                    report(done)
            except AlframeError as error:
                kept = " The replies so far are kept, and will not be asked for again." * bool(self._replies.answers)
                raise AlframeError(f"{error}{kept}") from None
            finally:
                stopped.set()

    def _ask(self, texts: list[str]) -> None:
        reply = self._server.ask(self.name, self._messages(texts), self._most_tokens)
        self._replies.add(texts, reply)
        self.notes.add("tokens used, by the server's count", reply.tokens)
        self._useless = 0 if any(self._replies.answers.get(text) is not None for text in texts) else self._useless + 1
        if self._useless >= PATIENCE:
            raise AlframeError(
                f"{self.name} gave no usable answer in {PATIENCE} replies in a row. The last was {reply.text!r:.120}. "
                + ("It was cut off: raise --max-tokens." if reply.is_cut_off else "Choose an abler model.")
            )


def _texts(corpus: Corpus) -> list[str]:
    return [part.document.text for part in excerpts(corpus, range(len(corpus)))]
