"""Runs as data: a JSON file each, and a list of those that make up the folder's experiment.

The records are dataclasses, and not attrs classes, so that pydantic can check what is read.
"""

import hashlib
import json
import os
import re
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from alframe import AlframeError
from alframe.disk import replacing

FORMAT = 2  # format 1 lacks minutes, guesses and splits, and is read with their defaults
MANIFEST = "experiment.json"
NOTABLE_OVERLAP = 0.1  # headings and stock phrases recur in any corpus
MODEL_KEYS = ("features", "learner", "scheme")  # all of a recipe that matters once the whole pool is labelled


@dataclass(frozen=True, kw_only=True)
class CorpusFacts:
    name: str
    task: str
    metric: str
    labels: list[str]
    pool_words: int
    pool_sentences: int
    test_words: int
    test_sentences: int
    shared_sentences: int  # test sentences that the pool also has
    unlabelled_sentences: int  # left out, since they were not wholly labelled
    pool_hash: str
    test_hash: str
    credit: str
    split: str | None = None  # what was drawn at random for the test set, if one corpus gave both
    asked: str | None = None  # "relations" or an attribute, if the spans were given
    truth_hash: str | None = None  # of those

    @property
    def key(self) -> str:
        return fingerprint(
            self.task, self.labels, self.pool_hash, self.test_hash, *filter(None, (self.asked, self.truth_hash))
        )

    @property
    def caveats(self) -> list[str]:
        """What a reader of the scores should know."""
        caveats = []
        if self.asked:
            caveats.append(
                f"All spans were given. The questions and the scores are about {self.asked}, within sentences."
            )
        if self.split:
            caveats.append(f"The test set is {self.split} drawn at random from the same corpus.")
        if self.shared_sentences > NOTABLE_OVERLAP * self.test_sentences:
            caveats.append(
                f"{self.shared_sentences:,} of the {self.test_sentences:,} test sentences are also in the pool, "
                "which flatters the scores."
            )
        if self.unlabelled_sentences:
            caveats.append(f"Sentences left out, since they are not wholly labelled: {self.unlabelled_sentences:,}.")
        return caveats


@dataclass(frozen=True, kw_only=True)
class Method:
    """What is compared: all the settings of a run but its corpus, budget and seed."""

    recipe: str
    learner: str
    strategy: str
    help: str  # the strategy's one line, if it is a registered one
    options: dict[str, Any]  # the swept options that apply to it
    batch: int | None  # None lets the loop choose
    initial: int
    table: dict[str, Any]  # the recipe in full, as a TOML file would give it
    code: dict[str, str]  # a hash of the code behind the core and each plugin, and of any guesses
    sources: list[str] = field(default_factory=list)  # of guesses

    @property
    def key(self) -> str:
        return fingerprint(self.batch, self.initial, self.table, self.code)

    @property
    def model_key(self) -> str:
        kinds = ("core", "guesses", "guide", "step", *MODEL_KEYS)
        code = {name: value for name, value in self.code.items() if name.split()[0] in kinds}
        return fingerprint([self.table.get(key) for key in (*MODEL_KEYS, "guide", "finish")], code)


@dataclass(frozen=True)
class Point:
    """The cost so far, and the test scores in per cent."""

    round: int
    words: int
    questions: int
    corrections: int
    score: float
    precision: float
    recall: float
    minutes: float | None = None


@dataclass(frozen=True, kw_only=True)
class Answered:
    """A question with its answer. Positions count within the sentence, and a span is [start, end, label]."""

    round: int  # 0 for the starting sentences
    sentence: int
    start: int  # of what was read, which may be more than was asked
    end: int
    focus: list[int]
    text: list[str]
    suggestion: list[list[Any]]
    answer: list[list[Any]]
    scores: dict[str, float]
    words: int  # read here for the first time
    corrections: int
    seconds: float | None = None


@dataclass(frozen=True, kw_only=True)
class Reader:
    """The simulated person: a plugin of the kind "cost", which says how long each answer takes."""

    name: str
    options: dict[str, Any]  # all of them, defaults too
    help: str

    @property
    def settings(self) -> str:
        return ", ".join(f"{option} = {value}" for option, value in self.options.items())


@dataclass(frozen=True, kw_only=True)
class Run:
    """One learning curve or, with no budget, the one point of the model that was taught the whole pool."""

    corpus: CorpusFacts
    method: Method
    seed: int
    budget: int | None  # in words or, if the spans were given, in questions
    minutes: float | None = None  # a second budget; the run ends when either is spent
    reader: Reader | None = None
    curve: list[Point] = field(default_factory=list)
    stop_words: int | None = None  # where the stopping rule was first met
    stop_reason: str | None = None
    label_scores: dict[str, float] = field(default_factory=dict)  # at the last point
    seconds: float = 0.0  # in teaching, refitting and choosing
    questions: list[Answered] = field(default_factory=list)

    @property
    def file_name(self) -> str:
        """It changes with anything that could change the result, so a stored run of this name can be reused."""
        if self.budget is None:
            return f"full-data-{fingerprint(self.corpus.key, self.method.model_key)}.json"
        strategy = re.sub(r"[^A-Za-z0-9]+", "-", self.method.strategy)[:40]
        timing = [self.minutes, self.reader.name, self.reader.options] if self.reader else []
        return f"{strategy}-seed{self.seed}-{fingerprint(self.corpus.key, self.method.key, self.budget, *timing)}.json"


_RUN = TypeAdapter(Run)


def fingerprint(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()[:16]


def save_run(run: Run, folder: Path) -> None:
    _write_json(folder / "runs" / run.file_name, asdict(run))


def stored_run(plan: Run, folder: Path) -> Run | None:
    """The planned run under its present names, if the folder holds it whole."""
    try:
        return replace(_read_run(folder / "runs" / plan.file_name), corpus=plan.corpus, method=plan.method)
    except (FileNotFoundError, AlframeError):
        return None


def save_manifest(plans: list[Run], folder: Path) -> None:
    _write_json(folder / MANIFEST, {"runs": [plan.file_name for plan in plans]})


def load_runs(*folders: str | os.PathLike[str]) -> list[Run]:
    """The finished runs of each folder's latest experiment."""
    paths: dict[str, Path] = {}
    for folder in map(Path, folders):
        if not (folder / MANIFEST).is_file():
            raise AlframeError(f"{folder} has no {MANIFEST}. Give a folder that `alframe simulate` wrote.")
        names = _read_json(folder / MANIFEST).get("runs")
        if not isinstance(names, list):
            raise _damaged(folder / MANIFEST)
        paths |= {path.name: path for name in names if (path := folder / "runs" / Path(str(name)).name).is_file()}
    return [_read_run(path) for path in paths.values()]


def _read_run(path: Path) -> Run:
    data = _read_json(path)
    try:
        run = _RUN.validate_python(data)
    except ValidationError:
        raise _damaged(path) from None
    if not run.curve or not run.method.table.keys() >= {*MODEL_KEYS, "stopping"}:
        raise _damaged(path)
    return run


def _read_json(path: Path) -> dict[str, Any]:
    try:
        data = json.loads(path.read_bytes())
        version = data.pop("format")
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise _damaged(path) from None
    if version not in (1, FORMAT):
        raise AlframeError(f"{path} has format {version!r}, and this alframe reads up to {FORMAT}. Upgrade alframe.")
    return data


def _write_json(path: Path, data: dict[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        draft.write_bytes(json.dumps({"format": FORMAT, **data}, default=str).encode())


def _damaged(path: Path) -> AlframeError:
    return AlframeError(f"{path} is damaged. Run `alframe simulate` again to replace it.")
