"""A tagger with only the steps that change how ordinary text is tagged."""

import numpy as np
from attrs import evolve

from alframe.arrays import Ints
from alframe.learning.loop import Loop
from alframe.learning.sources import Sources
from alframe.models.tagger import Tagger
from alframe.text.corpus import Corpus
from alframe.text.guesses import Guesses


def quick_tagger(loop: Loop, text: Corpus | None = None, without: Ints | None = None) -> Tagger:
    if without is None:
        return evolve(loop.tagger(), companions={})
    hidden = np.isin(loop.pool.sentence_of, without)
    model = loop._model.without(hidden)
    rules = {spec.name for spec, _ in model.sources.rules}
    if model.sources.guesses.keys() - rules:
        kept = {
            name: own if name in rules else Guesses(own.spans.within(~hidden), own.seen & ~hidden)
            for name, own in model.sources.guesses.items()
        }
        model.replace_sources(Sources(kept, model.sources.rules))
    return model.lone_tagger(np.ones(len(hidden)))
