import re

import pytest
from attrs import evolve

import alframe
from alframe.redaction.places import Places


@pytest.fixture(scope="session")
def tagger(toy):
    """It knows the toy's people and places, and all its answers count as drawn at random."""
    text = toy(150)
    text.teach(loop := text.loop(), range(150))
    return loop.tagger(audit=range(150))


@pytest.fixture(scope="session")
def model(tagger, tmp_path_factory):
    tagger.save(path := tmp_path_factory.mktemp("model") / "toy.alf")
    return path


class Script:
    """In a model's place, it gives the chances that a test writes into the text, as in "<Mira PER 0.3>"."""

    def __init__(self, tagger, monkeypatch):
        self._tagger, self._monkeypatch = evolve(tagger, card={}), monkeypatch

    def __call__(self, text, found=(), **options):
        plain, spans, levels = "", [], []
        for before, name, label, chance in re.findall(r"([^<]*)(?:<([^>]*) (\w+) ([\d.]+)>)?", text):
            plain += before + name
            spans += [(len(plain) - len(name), len(plain), label)] * bool(name)
            levels += [float(chance)] if name else []
        places = Places.of(spans)
        places = Places.joined(Places.at(places.starts, places.ends, places.labels, levels), Places.of(found, 1))
        self._monkeypatch.setattr("alframe.jobs.redacting.suspected", lambda *_: places)
        return alframe.Redactor(self._tagger, **options)(plain)


@pytest.fixture
def scripted(tagger, monkeypatch):
    return Script(tagger, monkeypatch)
