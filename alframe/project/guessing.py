"""What `alframe guess` does: runs a guesser over a project's texts, and keeps what it finds."""

import importlib.metadata
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from attrs import evolve, frozen

from alframe import Corpus, Document, Guesses, Mention, Notes, Source, Spec, Statement
from alframe.arrays import Bools, Ints
from alframe.errors import AlframeError, choices
from alframe.framework.guessers import guesses_of
from alframe.progress import reporting
from alframe.project.project import Project
from alframe.project.training.following import ProjectLoop
from alframe.tags.schemes import check_known
from alframe.text.excerpts import Excerpt, excerpts
from alframe.text.guesses import label_names, require_shared_label

REPLIES = "replies.db"  # in the project's folder, and not in its cache: they were paid for
WORDS_AT_ONCE = 4_000  # are guessed, and then kept
EXAMPLES, EXAMPLE_WORDS = 12, 60
ANSWERED_SHARE = 0.2  # of a budget goes to sentences with answers, which show how far to trust the source


@frozen
class Guessed:
    sentences: int
    spans: Counter[str]


def guesser_for(model: str) -> str:
    """The guesser plugin that runs this model: a file is alframe's, and a pipeline's package or folder is spaCy's."""
    if Path(model).is_file() or model.endswith(".alf"):
        return "alframe"
    if Project.is_project(model):
        raise AlframeError(f"{model} is a project. Make its model first, with `alframe train {model} -o FILE.alf`.")
    if ":" in model and not Path(model).exists():  # as in qwen3:8b
        raise AlframeError(f"There is no model file {model!r}. If it is an LLM, give its address too, with --llm URL.")
    if Path(model, "gliner_config.json").is_file() or ("gliner" in model.lower() and not Path(model).is_dir()):
        return "gliner"
    pipelines = importlib.metadata.entry_points(group="spacy_models").names
    is_spacy = model in pipelines or Path(model, "config.cfg").is_file()
    looks_like_spacy = "/" not in model and model.count("_") >= 2 and not Path(model).is_dir()  # en_core_web_sm
    return "spacy" if is_spacy or looks_like_spacy else "hugging-face"


def remove_source(project: Project, name: str) -> None:
    """Take out a source's guesses or, for a name such as "words=drug", a label's word list or patterns."""
    rules = {f"{kind}={label}": (kind, label) for kind, by_label in project.rules().items() for label in by_label}
    if name in rules:
        kind, label = rules[name]
        emptied: dict[str, Any] = {kind: []}
        project.edit_label(label, **emptied)
    elif not project.remove_guesses(name):
        raise AlframeError(f"There is no source {name!r}. {choices(name, [*project.guesses(), *rules])}")


class Guessing:
    """A run of one guesser plugin, made with these `options`. Nothing is sent or stored before `run`.

    `name` is what the source is called, and `mapping` renames its labels. With a `budget`, it guesses about that many
    sentences, counting those of earlier runs. `plan` says what an LLM would be sent, and is None if that is nothing.
    """

    def __init__(
        self,
        project: Project,
        guesser: str,
        options: Mapping[str, Any] | None = None,
        name: str | None = None,
        mapping: Mapping[str, str] | None = None,
        budget: int | None = None,
    ) -> None:
        self._project, self._plugin, self._mapping = project, guesser, mapping or {}
        self._labels, options = list(project.labels.names), dict(options or {})
        check_known(self._mapping.values(), self._labels)
        offered = {
            "labels": {label.name: label.definition for label in project.labels.active},
            "examples": _examples(project),
            "task": project.task_name,
            "replies": str(project.folder / REPLIES),
            "registry": project.registry,
        }
        wanted = project.registry.entry("guesser", guesser).options
        given = {option: value for option, value in offered.items() if option in wanted} | options
        self._guesser = project.registry.create("guesser", Spec(guesser, given))
        self.name: str = name or getattr(self._guesser, "name", None) or Path(options.get("model", guesser)).name
        if theirs := getattr(self._guesser, "labels", None):
            require_shared_label(self.name, theirs, self._labels, self._mapping)
        self._parts = list(_in_parts(self._chosen(budget)))
        has_plan = hasattr(self._guesser, "plan")
        self.plan: str | None = self._guesser.plan(list(map(_corpus, self._parts))) if has_plan else None

    def run(self) -> Guessed:
        """Guess, and keep the guesses as they come. They replace what this source guessed before in the same places."""
        notes, found, waiting = getattr(self._guesser, "notes", Notes()), Counter[str](), defaultdict(list)
        sentences, done, batch = 0, 0, uuid.uuid4().hex
        names: dict[str, str] = {}
        try:
            with reporting("Guessing", sum(map(_words, chain(*self._parts))), "words") as report:
                for part in self._parts:
                    corpus = _corpus(part)
                    guesses = guesses_of(self._guesser, self._plugin, corpus)
                    found.update(guesses.spans.names[number] for number in guesses.spans.types.tolist())
                    names = label_names(found, self._labels, self._mapping)
                    for owner, said in self._statements(part, corpus, guesses.renamed(names)):
                        waiting[owner].append(said)
                    if names:  # until then, it may yet turn out that no label fits
                        self._project.add_guesses(waiting, batch)
                        waiting.clear()
                    sentences += len(np.unique(corpus.sentence_of[guesses.seen]))
                    report(done := done + len(corpus.words))
            if found:
                require_shared_label(self.name, sorted(found), self._labels, self._mapping)
            kept = Counter[str]()
            for label, count in found.items():
                if label in names:
                    kept[names[label]] += count
                else:
                    notes.add(f"guesses left out for their label {label!r} (see --map)", count)
        finally:
            notes.report()
        if not sentences:
            raise AlframeError(f"{self.name} gave no usable answer about any sentence. Choose another model.")
        if not found:
            raise AlframeError(f"{self.name} found no span in {sentences:,} sentences, so nothing was kept.")
        return Guessed(sentences, kept)

    def _statements(self, part: Sequence[Excerpt], corpus: Corpus, guesses: Guesses) -> Iterator[tuple[int, Statement]]:
        source = Source(self.name, "guess")
        for (_, owner, origin), document in zip(part, corpus.to_documents(guesses.spans, guesses.seen), strict=True):
            if ranges := [(origin + start, origin + end) for start, end in document.labelled if start < end]:
                spans = [Mention(origin + start, origin + end, label) for start, end, label in document.spans]
                yield int(self._project.layout.numbers[owner]), Statement(source, ranges, spans)

    def _chosen(self, budget: int | None) -> list[Excerpt]:
        pool = self._project.pool
        if budget is None:
            bare = (evolve(document, spans=(), labelled=(), statements=()) for document in pool.documents)
            return [Excerpt(document, place, 0) for place, document in enumerate(bare)]
        if hasattr(self._guesser, "paid_for"):
            earlier = self._guesser.paid_for(pool)
        else:
            stored = self._project.guesses().get(self.name)
            earlier = _all_of(pool, stored.seen) if stored else np.zeros(len(pool), bool)
        further = _most_telling(self._project, earlier, budget - int(earlier.sum()))
        return excerpts(pool, [*np.flatnonzero(earlier), *further])


def _most_telling(project: Project, earlier: Bools, count: int) -> Ints:
    """Further sentences: some with answers, those of the audit first, then those that the model would ask about."""
    pool = project.pool
    if count <= 0:
        return np.empty(0, np.int64)
    left = np.flatnonzero(~earlier & (np.diff(pool.sentence_offsets) > 0))
    left = np.random.default_rng(project.settings["seed"]).permutation(left)
    answered = _all_of(pool, project.standing.settled)
    checks = left[answered[left]]
    checks = checks[np.argsort(~project.audit.held_out[checks], kind="stable")]
    follower = ProjectLoop(project, project.stand_in, project.audit.held_out)
    follower.catch_up(project)
    asked = [question.sentence for question in follower.ask(min(2 * count, len(left)), np.sort(left))]
    order = [*checks[: int(ANSWERED_SHARE * count)], *asked, *left[~answered[left]], *checks]
    return np.array(list(dict.fromkeys(map(int, order)))[:count], np.int64)


def _examples(project: Project) -> list[Document]:
    """Answered sentences with each label in turn, then one with none. The audit's are left to judge the source by."""
    pool, spans = project.pool, project.standing.spans
    usable = _all_of(pool, project.standing.settled) & ~project.audit.held_out
    by_label: dict[str, list[int]] = defaultdict(list)
    for sentence in np.flatnonzero(usable & (np.diff(pool.sentence_offsets) <= EXAMPLE_WORDS)).tolist():
        for label in sorted({span[2] for span in spans[sentence]}) or [""]:
            by_label[label].append(sentence)
    empty = by_label.pop("", [])[:1]
    in_turn = (sentences[turn] for turn in range(EXAMPLES) for sentences in by_label.values() if turn < len(sentences))
    chosen, examples = [*list(dict.fromkeys(in_turn))[: EXAMPLES - len(empty)], *empty], []
    for sentence, (document, _, _) in zip(chosen, excerpts(pool, chosen), strict=True):
        tokens = np.asarray(document.tokens).tolist()
        marked = [Mention(tokens[start][0], tokens[end - 1][1], label) for start, end, label in spans[sentence]]
        examples.append(evolve(document, spans=marked, labelled=[(0, len(document.text))]))
    return examples


def _all_of(pool: Corpus, tokens: Bools) -> Bools:
    """For each sentence, whether it has words, and all are among these tokens."""
    return np.bincount(pool.sentence_of, tokens, len(pool)) >= np.maximum(np.diff(pool.sentence_offsets), 1)


def _in_parts(texts: Sequence[Excerpt]) -> Iterator[list[Excerpt]]:
    part, size = [], 0
    for text in texts:
        part.append(text)
        if (size := size + _words(text)) >= WORDS_AT_ONCE:
            yield part
            part, size = [], 0
    if part:
        yield part


def _words(text: Excerpt) -> int:
    return len(np.asarray(text.document.tokens))


def _corpus(part: Sequence[Excerpt]) -> Corpus:
    return Corpus.from_documents(text.document for text in part)
