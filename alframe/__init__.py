"""Train a tagger from few labels. These names, with `alframe.arrays` and `alframe.limits`, are public."""

from alframe._native.keys import KeyIndex
from alframe.context import Candidates, Context, Question
from alframe.corpus import Corpus
from alframe.decoding import Prediction, decode
from alframe.documents import Document, Mention, join_tokens
from alframe.errors import AlframeError, PluginError, choices, missing_extra
from alframe.interfaces import (
    Batcher,
    Combiner,
    Features,
    Learner,
    Scorer,
    Similarity,
    StoppingRule,
    Stored,
    Task,
    Unit,
)
from alframe.labels import Labels
from alframe.loop import Loop
from alframe.matrix import Block, FeatureMatrix
from alframe.metrics import Score, score, score_by_label
from alframe.recipes import Recipe, Strategy, load_recipe, toml_file
from alframe.registry import Register, Registry, Spec, hookimpl
from alframe.rows import Rows
from alframe.schemes import Scheme
from alframe.spans import Span, Spans
from alframe.tagger import Tagger

__version__ = "0.1.0"
__all__ = [
    "AlframeError",
    "Batcher",
    "Block",
    "Candidates",
    "Combiner",
    "Context",
    "Corpus",
    "Document",
    "FeatureMatrix",
    "Features",
    "KeyIndex",
    "Labels",
    "Learner",
    "Loop",
    "Mention",
    "PluginError",
    "Prediction",
    "Question",
    "Recipe",
    "Register",
    "Registry",
    "Rows",
    "Scheme",
    "Score",
    "Scorer",
    "Similarity",
    "Span",
    "Spans",
    "Spec",
    "StoppingRule",
    "Stored",
    "Strategy",
    "Tagger",
    "Task",
    "Unit",
    "choices",
    "decode",
    "hookimpl",
    "join_tokens",
    "load_recipe",
    "missing_extra",
    "score",
    "score_by_label",
    "toml_file",
]
