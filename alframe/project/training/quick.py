"""A tagger with only the steps that change how ordinary text is tagged."""

from attrs import evolve

from alframe.learning.loop import Loop
from alframe.models.tagger import Tagger


def quick_tagger(loop: Loop) -> Tagger:
    return evolve(loop.tagger(), companions={})
