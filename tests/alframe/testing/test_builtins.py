import pytest

import alframe
from alframe import testing

REGISTRY = alframe.Registry()
BUILT_IN = [entry for entry in REGISTRY.entries() if entry.distribution == "alframe" and entry.kind in testing.CHECKS]
OPTIONS = {"words": {"entries": {"place": ["Port Louis"]}}, "patterns": {"patterns": {"place": ["T[a-z]+"]}}}


def test_every_built_in_loads_and_has_a_line_of_help():
    assert not [who for who in REGISTRY.failures if who.endswith("(alframe)")]
    assert not [entry.name for entry in REGISTRY.entries() if entry.distribution == "alframe" and not entry.help]
    assert {entry.kind for entry in BUILT_IN} == set(testing.CHECKS)


@pytest.mark.parametrize("entry", BUILT_IN, ids=lambda entry: f"{entry.kind}-{entry.name}")
def test_every_built_in_conforms(entry):
    if entry.factory.__module__.startswith("alframe_plugins.encoder"):
        pytest.skip("needs a pretrained model")
    if entry.kind == "guesser" and entry.name not in OPTIONS:
        pytest.skip("needs a model or a server")
    testing.check_plugin(entry.kind, entry.name, OPTIONS.get(entry.name), registry=REGISTRY)
