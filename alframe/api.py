"""The public names. Import them from `alframe` itself."""

from alframe._native.keys import KeyIndex
from alframe.context import Candidates, Context, Question
from alframe.corpus import Corpus
from alframe.decoding import Prediction, decode
from alframe.documents import Document, Mention, batches, join_tokens, merge_ranges
from alframe.errors import AlframeError, PluginError, choices, missing_extra
from alframe.evaluation import Evaluation, evaluate
from alframe.files.public import PUBLIC_CORPORA, public_corpus
from alframe.files.reading import read, read_documents
from alframe.files.streams import Format, InputFile, OutputFile
from alframe.files.writing import check_output, write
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
from alframe.jobs import convert, predict, train
from alframe.labels import Labels
from alframe.loop import Loop
from alframe.matrix import Block, FeatureMatrix
from alframe.metrics import Score, matches, score, score_by_label
from alframe.notes import Notes
from alframe.recipes import Recipe, Strategy, load_recipe, toml_file
from alframe.registry import Register, Registry, Spec, hookimpl
from alframe.rows import Rows
from alframe.schemes import Scheme
from alframe.spans import Span, Spans
from alframe.splitting import Splitter
from alframe.tagger import Tagger, load

__all__ = [
    "PUBLIC_CORPORA",
    "AlframeError",
    "Batcher",
    "Block",
    "Candidates",
    "Combiner",
    "Context",
    "Corpus",
    "Document",
    "Evaluation",
    "FeatureMatrix",
    "Features",
    "Format",
    "InputFile",
    "KeyIndex",
    "Labels",
    "Learner",
    "Loop",
    "Mention",
    "Notes",
    "OutputFile",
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
    "Splitter",
    "StoppingRule",
    "Stored",
    "Strategy",
    "Tagger",
    "Task",
    "Unit",
    "batches",
    "check_output",
    "choices",
    "convert",
    "decode",
    "evaluate",
    "hookimpl",
    "join_tokens",
    "load",
    "load_recipe",
    "matches",
    "merge_ranges",
    "missing_extra",
    "predict",
    "public_corpus",
    "read",
    "read_documents",
    "score",
    "score_by_label",
    "toml_file",
    "train",
    "write",
]
