import json
import pickle
import sys
from typing import Literal

import numpy as np
import pytest
from attrs import Factory, define
from click.testing import CliRunner

import alframe
from alframe import PluginError, Registry, Spec
from alframe.cli import main
from alframe.testing.samples import sample

SCORER = '''
from __future__ import annotations
from dataclasses import dataclass
import alframe

@dataclass
class Lengthy:
    """Prefers long candidates.

    More words."""
    weight: float = 1.0

    def score(self, context):
        return self.weight * (context.candidates.ends - context.candidates.starts)

@alframe.hookimpl
def alframe_register(register):
    register("scorer", "lengthy", Lengthy)
'''
HOOK = "import alframe\n@alframe.hookimpl\ndef alframe_register(register):\n    register('unit', 'first', lambda: 1)\n"


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lays a one-module distribution out as pip does."""
    monkeypatch.syspath_prepend(tmp_path)
    modules = []

    def install(name, source):
        modules.append(module := name.replace("-", "_"))
        (tmp_path / f"{module}.py").write_text(source)
        (info := tmp_path / f"{module}-1.0.dist-info").mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[alframe]\nidea = {module}\n")

    yield install
    for module in modules:
        sys.modules.pop(module, None)


@pytest.fixture
def idea(tmp_path):
    (path := tmp_path / "my idea.py").write_text(SCORER)
    return path


def plugins(*arguments):
    return CliRunner().invoke(main, ["plugins", *map(str, arguments)])


def test_the_listing_gives_each_name_its_kind_distribution_options_and_help(install):
    install("long-ones", SCORER)
    listed = json.loads(plugins("--json").stdout)
    assert {
        "name": "lengthy",
        "kind": "scorer",
        "distribution": "long-ones",
        "help": "Prefers long candidates.",
        "options": [{"name": "weight", "type": "float", "default": 1.0, "required": False}],
    } in listed
    assert ("svm", "learner", "alframe") in [(row["name"], row["kind"], row["distribution"]) for row in listed]
    assert "lengthy [long-ones] Prefers long candidates. options: weight=1.0" in " ".join(plugins().stdout.split())


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import no_such_library", "No module named 'no_such_library'"),
        ("def broken(:", "SyntaxError"),
        ("raise SystemExit(3)", "SystemExit"),
        (HOOK.replace("@alframe.hookimpl\n", ""), "marked with @alframe.hookimpl"),
        (HOOK.replace("alframe_register", "alframe_registre"), "alframe_registre"),
        (HOOK + "    register('scorrer', 'second', dict)", "Did you mean 'scorer'"),
        (HOOK + "    register('scorer', 'second', 3)", "a class or function"),
    ],
)
def test_a_plugin_that_fails_is_reported_by_name_and_stops_nothing_else(install, source, cause):
    install("a-broken-one", source)
    install("long-ones", SCORER)
    result = plugins("--json")
    assert result.exit_code == 0 and "idea (a-broken-one) failed to load" in result.stderr and cause in result.stderr
    names = {row["name"] for row in json.loads(result.stdout)}
    assert {"lengthy", "svm"} <= names and "first" not in names
    with pytest.raises(PluginError, match=r"no unit named 'first'.*a-broken-one"):
        Registry().create("unit", "first")


def test_a_clash_is_an_error_that_names_both_distributions(install):
    install("one-lab", SCORER)
    install("other-lab", SCORER)
    with pytest.raises(PluginError, match=r"'lengthy' is offered by both (one|other)-lab and (one|other)-lab"):
        Registry().create("scorer", "lengthy")
    result = plugins()
    assert result.exit_code == 1 and "one-lab" in result.stderr and "other-lab" in result.stderr
    assert Registry().create("scorer", "random")


def test_a_file_is_a_plugin_only_where_it_is_named(idea, monkeypatch):
    monkeypatch.chdir(idea.parent)
    assert "lengthy" in plugins("--plugin", idea, "--plugin", idea.name).stdout
    assert "lengthy" not in plugins().stdout
    assert plugins("--plugin", "absent.py").exit_code == 2
    for settings in ({"strategy": {"unit": "word", "scorers": str(idea)}}, {"learner": str(idea)}, {"recipe": idea}):
        idea.write_text("open('ran', 'w').close()")
        with pytest.raises(alframe.AlframeError):
            alframe.Loop(sample(5), ["person"], **settings)
    assert not (idea.parent / "ran").exists()


def test_a_file_runs_again_after_an_edit_and_its_error_gives_the_line(idea):
    assert type(Registry(idea).create("scorer", "lengthy")) is type(Registry([idea]).create("scorer", "lengthy"))
    idea.write_text("x = 1\n\n1 / 0\n")
    assert Registry(idea).failures[f"my idea ({idea.resolve()})"] == "ZeroDivisionError: division by zero (line 3)"


def test_a_registry_can_be_sent_to_another_process(idea):
    registry = Registry([idea])
    registry.register("task", "mine", alframe.Task)
    copy = pickle.loads(pickle.dumps(registry))
    assert copy.create("scorer", Spec("lengthy", {"weight": 2})).weight == 2 and copy.create("task", "mine").spans
    assert "mine" not in [entry.name for entry in Registry().entries()]


@define
class Fussy:
    size: int
    share: float | None = None
    mode: Literal["fast", "exact"] = "fast"
    weights: list[float] = Factory(list)
    table: dict[str, int] = Factory(dict)
    limit: float = np.inf

    def __attrs_post_init__(self):
        if self.size < 0:
            raise ValueError("size is negative")
        self.share = 1 / self.size


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs the option 'size'"),
        ({"sise": 1}, "no option 'sise'. Did you mean 'size'"),
        *(({"size": value}, "cannot take size=") for value in ("1", 1.5, True, None)),
        ({"size": 1, "share": float("nan")}, "cannot take share=nan"),
        ({"size": 1, "mode": "slow"}, "Literal.'fast', 'exact'"),
        ({"size": 1, "weights": [1, "2"]}, "cannot take weights="),
        ({"size": 1, "table": {"a": "b"}}, "cannot take table="),
        ({"size": -1}, "refused its options: size is negative"),
        ({"size": 0}, "failed with ZeroDivisionError"),
    ],
)
def test_options_are_checked(options, message):
    registry = Registry()
    registry.register("unit", "fussy", Fussy)
    with pytest.raises(PluginError, match=f"The unit 'fussy' .*{message}"):
        registry.create("unit", Spec("fussy", options))


def test_options_that_fit_are_passed_on_and_described_as_strict_json():
    registry = Registry()
    registry.register("unit", "fussy", Fussy)
    registry.register("unit", "bare", lambda weight=1: weight)
    assert registry.create("unit", Spec("fussy", {"size": np.int64(2), "weights": [1, 0.5]})).weights == [1, 0.5]
    assert registry.create("unit", Spec("bare", {"weight": 0.5})) == 0.5
    with pytest.raises(PluginError, match="of type float"):
        registry.create("unit", Spec("bare", {"weight": "heavy"}))
    assert json.dumps(registry.entry("unit", "fussy").describe(), allow_nan=False)


@pytest.mark.parametrize(
    ("kind", "fault", "message"),
    [
        ("scorer", lambda context: np.full(len(context.candidates), np.nan), "NaN"),
        ("scorer", lambda context: np.zeros(len(context.candidates) + 1), "shape"),
        ("scorer", lambda context: 1 / 0, "ZeroDivisionError"),
        ("batcher", lambda context, ranking: ranking[[0, 0, 1]], "twice"),
    ],
)
def test_a_plugin_that_breaks_its_contract_is_named_and_no_label_is_lost(kind, fault, message):
    registry, pool = Registry(), sample(20)
    registry.register(kind, "faulty", type("Faulty", (), dict.fromkeys(("score", "pick"), staticmethod(fault))))
    strategy = {"unit": "word", "scorers": "random", "scorers" if kind == "scorer" else kind: "faulty"}
    loop = alframe.Loop(pool, ["person"], recipe={"features": "spelling"}, strategy=strategy, registry=registry)
    loop.teach(0, 0, 3, [(2, 3, "person")])
    codes = loop.labels.codes.copy()
    with pytest.raises(PluginError, match=f"The {kind} 'faulty' .*{message}"):
        loop.query(3)
    assert (loop.labels.codes == codes).all() and loop.tagger().tag(pool)[0][2] == "B-person"
