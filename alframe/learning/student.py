"""From learners that lean on guesses to ones that need none: a student is taught the pool as they tag it."""

import numpy as np
from attrs import evolve

from alframe.arrays import Ints
from alframe.learning.guide import FEWEST_OUTSIDE
from alframe.learning.layers import Layers
from alframe.learning.rounds import PoolView
from alframe.tags.decoding import decode
from alframe.tags.labels import UNKNOWN, Labels

# It is taught the answers, the spans, the words that are nearer than this margin to being in one, and a few others.
NEAR, FAR_SHARE = 1.2, 0.05


def student_layers(view: PoolView, rng: np.random.Generator) -> Layers:
    """Unfitted and unguided. Their labels are the answers and, elsewhere, the tags of the view's fitted layers."""
    text, teachers, features = view.text, view.layers, view.features
    if teachers.guide and teachers[0].are_examples:
        guide, teachers = teachers.guide.cautious(), teachers.relabelled(teachers.labels)
        teachers.guide = guide
        teachers.fit(features, rng)
    tokens: Ints = np.arange(len(text.words))
    if view.is_sampled:
        sentences = np.union1d(view.sample(rng), text.sentence_of[teachers[0].labels.taught()])
        tokens, features = text.positions(sentences), features.select(sentences)
    lessons, chosen, predictions = [], np.zeros(len(text.words), bool), []
    share = max(FAR_SHARE, FEWEST_OUTSIDE / len(tokens))
    chosen[tokens] = (rng.random(len(tokens)) < share) | (teachers[0].labels.codes[tokens] != UNKNOWN)
    for scores, answers in zip(teachers.scores(features), teachers.labels, strict=True):
        predictions.append(prediction := decode(scores, features.sentence_offsets, answers.select(tokens)))
        chosen[tokens] |= (teachers.scheme.types[prediction.tags] >= 0) | (prediction.margins < NEAR)
    for spans in (prediction.spans for prediction in predictions):
        lessons.append(Labels.unknown(teachers.scheme, len(chosen)))
        lessons[-1].answer(chosen, evolve(spans, starts=tokens[spans.starts], ends=tokens[spans.ends - 1] + 1))
    student = teachers.relabelled(lessons)
    student.guide = None
    return student
