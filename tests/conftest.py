import os
import shutil
import signal
from pathlib import Path

import hypothesis
import numpy as np
import pytest

import alframe

# A shell starts background jobs with Ctrl-C ignored, and the commands that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

hypothesis.settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


def pytest_terminal_summary(terminalreporter):
    """.ci/run takes the tests that a plain install skips to an environment with every extra."""
    if path := os.environ.get("ALFRAME_LIST_SKIPPED"):
        skipped = {report.nodeid for report in terminalreporter.stats.get("skipped", ())}
        Path(path).write_text("".join(f"{name}\n" for name in sorted(skipped)), "utf-8")


@pytest.fixture(scope="session")
def shared():
    """The folder of public corpora and format samples, which is not part of the repository."""
    folder = Path(os.environ.get("ALFRAME_SHARED", Path(__file__).parents[2] / "shared"))
    if not (folder / "corpora").is_dir():
        pytest.skip("needs the public corpora: set ALFRAME_SHARED to their folder")
    return folder


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Keeps the tests out of the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ALFRAME_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


class Toy:
    """Made-up sentences about people and places, with their true spans."""

    PEOPLE = ("Mira", "Anton Berg", "Lena", "Yusuf Kaya", "Ines Duarte Lima", "Tomas", "Noor Haddad", "Piet")
    PLACES = ("Tartu", "San Remo", "Riga", "Oslo", "Cape Coast", "Pune", "Graz", "La Paz")
    FORMS = (
        "yesterday PER rode to LOC by train .",
        "the mayor of LOC thanked PER for the long report .",
        "it rained all week , and nobody went out .",
        "PER said that prices in LOC would rise again",
        "we met PER and PER near the old bridge in LOC .",
    )

    def __init__(self, size, seed=0):
        rng, self.tokens, self.spans = np.random.default_rng(seed), [], []
        for _ in range(size):
            words, spans = [], []
            for slot in [*rng.choice(self.FORMS).split(), f"({rng.integers(1000)})"]:
                names = {"PER": self.PEOPLE, "LOC": self.PLACES}.get(slot)
                filler = str(rng.choice(names)).split() if names else [slot]
                spans += [(len(words), len(words) + len(filler), slot)] if names else []
                words += filler
            self.tokens.append(words)
            self.spans.append(spans)
        self.corpus = alframe.Corpus.from_tokens(self.tokens, documents=np.arange(size) // 5)

    def loop(self, **settings):
        return alframe.Loop(self.corpus, ["PER", "LOC"], **settings)

    def teach(self, loop, sentences):
        for i in sentences:
            loop.teach(i, 0, len(self.tokens[i]), self.spans[i])

    def answer(self, loop, questions):
        for q in questions:
            spans = [span for span in self.spans[q.sentence] if span[0] < q.end and span[1] > q.start]
            start, end = min([q.start, *(s[0] for s in spans)]), max([q.end, *(s[1] for s in spans)])
            loop.teach(q.sentence, start, end, spans)

    def f1(self, tagger, label=None):
        origins = self.corpus.sentence_offsets
        flat = [(origins[i] + a, origins[i] + b, name) for i, spans in enumerate(self.spans) for a, b, name in spans]
        gold, found = alframe.Spans.of(flat), tagger.predict(self.corpus)
        return (alframe.score_by_label(gold, found)[label] if label else alframe.score(gold, found)).f1


@pytest.fixture(scope="session")
def toy():
    return Toy


def reports(count, seed=0):
    """Made-up case reports with drugs and effects, their identifiers, negation, and two relations."""
    drugs = {"aspirin": "D1", "valproic acid": "D2", "lithium": "D3", "warfarin": "D4", "insulin": "D5"}
    effects = {"rash": "E1", "liver failure": "E2", "tremor": "E3", "fever": "E4", "nausea": "E5"}
    forms = (
        ("{effect} was caused by {drug} in week {number}.", "affirmed", "causes"),
        ("On day {number}, {drug} led to severe {effect} at night.", "affirmed", "causes"),
        ("We gave {drug} to relieve the {effect} in bed {number}.", "affirmed", "treats"),
        ("Case {number} took {drug} and had no {effect} at all.", "negated", None),
        ("Although {effect} is common in ward {number}, nobody there needs {drug} now.", "affirmed", None),
    )
    rng, documents = np.random.default_rng(seed), []
    for number in range(count):
        form, negation, relation = forms[rng.integers(len(forms))]
        names = {"drug": str(rng.choice(list(drugs))), "effect": str(rng.choice(list(effects)))}
        text = form.format(**names, number=number + 1000 * seed)
        drug, effect = (
            alframe.Mention(text.index(name), text.index(name) + len(name), label, identifier=(drugs | effects)[name])
            for label, name in names.items()
        )
        facts = [alframe.Fact("negation", (effect,), negation), alframe.Fact("", (drug, effect), False)]
        facts += [alframe.Fact(relation, (drug, effect), True)] * bool(relation)
        documents.append(alframe.Document(text, sorted([drug, effect]), [(0, len(text))], facts=facts))
    return documents


@pytest.fixture(scope="session", name="reports")
def reports_fixture():
    return reports


@pytest.fixture(scope="session")
def facts_of():
    """A document's attributes and relations, as a set of their names, spans and values."""

    def facts_of(document):
        attributes = [fact for named in document.attributes.values() for fact in named.values()]
        return {fact[:3] for fact in (*attributes, *document.relations) if fact.name != "identifier"}

    return facts_of


@pytest.fixture(scope="session")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright, from the extra 'test'")
    paths = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    path = next(paths, None) or pytest.skip("needs Chromium on the PATH")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=[*quiet, "--disable-gpu"])
