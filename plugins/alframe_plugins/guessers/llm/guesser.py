"""The guesser that asks an LLM."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from alframe import AlframeError, Corpus, Document, Guesses, Notes, Span, excerpts, label_names
from alframe.arrays import Bools
from alframe.progress import reporting
from alframe_plugins.guessers.llm.prompt import locate, messages
from alframe_plugins.guessers.llm.replies import FILE, Refused, Replies, Reply, erase

SENTENCES_A_REQUEST, CHARACTERS_A_REQUEST = 8, 1_200  # they share the cost of the instructions and examples
LONGEST_SENTENCE = 5_000  # characters; a longer one is not asked about
CHARACTERS_A_TOKEN = 4  # about, in English
PATIENCE = 5  # replies, before a model that has never given an answer is given up
HARMLESS = "It is a fine day."

TOO_LONG = f"sentences not sent because they have over {LONGEST_SENTENCE:,} characters"
REFUSED = "sentences passed over because the server refused them"
CUT_OFF = "sentences left for the next run because the reply was cut off (see --max-tokens)"
UNANSWERED = "sentences left for the next run because the reply had no usable answer for them"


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
        from alframe_plugins.guessers.llm.server import Server  # its HTTP client is slow to import

        if not labels or min(max_tokens, timeout, parallel) <= 0:
            raise AlframeError("An LLM needs labels, and a `max_tokens`, `timeout` and `parallel` above 0.")
        self._server = Server(url, key_variable, timeout)
        self.name = model or self._server.only_model()
        self._labels, self._task, self._examples = dict(labels), task, examples
        self._most_tokens, self._parallel = max_tokens, parallel
        self._replies = Replies(replies, [self.name, task, self._labels])
        self._faults: dict[str, str] = {}  # by sentence: why it has no answer, if it has none
        self._replied = 0
        self.notes = Notes()

    @staticmethod
    def forget(documents: Sequence[Document], folder: Path) -> None:
        """Take these texts out of the replies that are kept in a project's folder."""
        if (folder / FILE).is_file():
            erase(folder / FILE, [document.text for document in documents])

    def paid_for(self, corpus: Corpus) -> Bools:
        """For each sentence, whether an answer is stored."""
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
                self.notes.add(TOO_LONG if len(text) > LONGEST_SENTENCE else self._faults.get(text, UNANSWERED))
                continue
            names = label_names((label for _, label in quotes), list(self._labels), {})
            known = [(words, names[label]) for words, label in quotes if label in names]
            spans, invented = locate(part.document, known, self._task == "nested")
            self.notes.add("guesses dropped because the LLM invented their label", len(quotes) - len(known))
            self.notes.add("guesses dropped because the LLM invented their words", invented)
            found[part.owner] += [(part.origin + start, part.origin + end, label) for start, end, label in spans]
            seen[number] = True
        return Guesses(Guesses.from_characters(corpus, found).spans, seen[corpus.sentence_of])

    def _requests(self, corpus: Corpus) -> list[list[str]]:
        requests: list[list[str]] = []
        for text in dict.fromkeys(_texts(corpus)):
            if text not in self._replies.answers and text not in self._faults and 0 < len(text) <= LONGEST_SENTENCE:
                last = requests[-1] if requests else []
                if 0 < len(last) < SENTENCES_A_REQUEST and sum(map(len, [*last, text])) <= CHARACTERS_A_REQUEST:
                    last.append(text)
                else:
                    requests.append([text])
        return requests

    def _messages(self, texts: list[str]) -> list[dict[str, str]]:
        return messages(self._labels, self._task, self._examples, texts)

    def _ask_all(self, requests: list[list[str]]) -> None:
        """After an error no request is begun, and those under way are still stored. Ctrl-C drops them too."""
        waiting, errors, done = iter(requests), list[AlframeError](), 0

        async def ask_in_turn() -> None:
            nonlocal done
            while not errors and (texts := next(waiting, None)):
                try:
                    await self._ask(texts)
                except AlframeError as error:
                    errors.append(error)
                report(done := done + 1)

        with reporting("Asking", len(requests), "requests") as report, self._server.connected() as portal:
            for asking in [portal.start_task_soon(ask_in_turn) for _ in range(self._parallel)]:
                asking.result()
        if errors:
            kept = " The replies so far are kept, and will not be asked for again." * bool(self._replies.answers)
            raise AlframeError(f"{errors[0]}{kept}")

    async def _ask(self, texts: list[str]) -> None:
        """A refused request is halved, until the sentence at fault stands alone."""
        try:
            reply = await self._reply(texts)
        except Refused:
            if middle := len(texts) // 2:
                await self._ask(texts[:middle])
                await self._ask(texts[middle:])
            else:
                await self._reply([HARMLESS])  # if this is refused too, the sentence was not the cause
                self._faults[texts[0]] = REFUSED
            return
        self._replies.add(texts, reply.text)
        self._faults |= dict.fromkeys(texts, CUT_OFF if reply.is_cut_off else UNANSWERED)
        self._replied += 1
        if self._replied >= PATIENCE and not self._replies.answers:
            raise AlframeError(
                f"{self.name} gave no usable answer in {PATIENCE} replies. The last was {reply.text!r:.120}. "
                + ("It was cut off: raise --max-tokens." if reply.is_cut_off else "Choose an abler model.")
            )

    async def _reply(self, texts: list[str]) -> Reply:
        reply = await self._server.ask(self.name, self._messages(texts), self._most_tokens)
        self.notes.add("tokens used, by the server's count", reply.tokens)
        return reply


def _texts(corpus: Corpus) -> list[str]:
    return [part.document.text for part in excerpts(corpus, range(len(corpus)))]
