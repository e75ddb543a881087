import pytest

import alframe
from alframe import testing
from alframe_plugins.encoder.testing import tiny_encoder

REGISTRY = alframe.Registry()
BUILT_IN = [entry for entry in REGISTRY.entries() if entry.distribution == "alframe" and entry.kind in testing.CHECKS]
OPTIONS = {"words": {"entries": {"place": ["Port Louis"]}}, "patterns": {"patterns": {"place": ["T[a-z]+"]}}}


def test_every_built_in_loads_and_has_a_line_of_help():
    assert not [who for who in REGISTRY.failures if who.endswith("(alframe)")]
    assert not [entry.name for entry in REGISTRY.entries() if entry.distribution == "alframe" and not entry.help]
    assert {entry.kind for entry in BUILT_IN} == set(testing.CHECKS)


@pytest.mark.parametrize("entry", BUILT_IN, ids=lambda entry: f"{entry.kind}-{entry.name}")
def test_every_built_in_conforms(entry, tmp_path):
    options = OPTIONS.get(entry.name)
    if entry.name == "encoder":
        options = {"model": tiny_encoder(tmp_path)["encoder.model"]}
    if entry.name == "spacy":
        pytest.importorskip("spacy")
    if entry.kind == "guesser" and entry.name not in OPTIONS:
        pytest.skip("needs a model or a server")
    testing.check_plugin(entry.kind, entry.name, options, registry=REGISTRY)
