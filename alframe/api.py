"""The one list of what is public. Import these names from `alframe` itself; all else may change between releases."""

from alframe._native.keys import KeyIndex
from alframe.errors import AlframeError, OfflineError, PluginError, choices, missing_extra
from alframe.facts.items import Item
from alframe.facts.topics import Topic, topics_of
from alframe.features.matrix import Block, FeatureMatrix
from alframe.features.rows import Rows
from alframe.files.reading import read, read_documents
from alframe.files.streams import Format, InputFile, OutputFile, inert
from alframe.files.word_lists import read_word_lists, read_words
from alframe.files.writing import Preview, preview, usual_suffix, write
from alframe.framework.context import Candidates, Context, Question
from alframe.framework.costs import Cost, Work
from alframe.framework.guessers import Guesser
from alframe.framework.interfaces import (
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
from alframe.framework.recipes import Recipe, Strategy, load_recipe, toml_file
from alframe.framework.registry import Register, Registry, Spec, hookimpl
from alframe.framework.splitters import load_splitter
from alframe.integrations.frames import mentions, relations
from alframe.jobs.predicting import convert, predict
from alframe.jobs.redacting import Redaction, Redactor, redact
from alframe.jobs.training import train
from alframe.learning.fact_rounds import FactQuestion
from alframe.learning.loop import Loop
from alframe.learning.polishing import Polished
from alframe.learning.training import Guide, Step, Training
from alframe.models.calibration import Calibration
from alframe.models.comparison import Comparison, compare
from alframe.models.evaluation import Evaluation, evaluate
from alframe.models.examples import Examples
from alframe.models.leaks import LeakTest
from alframe.models.loading import load
from alframe.models.rules import Hints
from alframe.models.tagger import Route, Stage, Tagger
from alframe.tagging import tag_all
from alframe.tags.chances import Chances, weigh
from alframe.tags.decoding import Prediction, decode
from alframe.tags.labels import Labels
from alframe.tags.metrics import Score, matches, score, score_by_label
from alframe.tags.nesting import split_layers
from alframe.tags.schemes import Scheme
from alframe.text.abbreviations import long_forms
from alframe.text.case import caseless_sentences, relies_on_case
from alframe.text.consistency import consistency
from alframe.text.corpus import Corpus
from alframe.text.documents import Document, batches, join_tokens
from alframe.text.entities import Entity
from alframe.text.excerpts import excerpts
from alframe.text.facts import IDENTIFIER, Fact, Said, about, carried
from alframe.text.guesses import Guesses, label_names
from alframe.text.names import Quotes, is_idle_mark, name_key
from alframe.text.notes import Notes
from alframe.text.passages import even_sample, passages
from alframe.text.patterns import compile_pattern
from alframe.text.ranges import RangeIndex, bridge_spaces, intersect_ranges, merge_ranges, subtract_ranges
from alframe.text.spans import Span, Spans, widened
from alframe.text.splitting import Splits, Splitter
from alframe.text.spool import Spool
from alframe.text.statements import Mention, Source, Statement
from alframe.text.survey import silent_tokens
from alframe.text.words import unspaced_pieces

# Public too, as in `from alframe.arrays import Ints`. Plugins may use the first kind; the second is built on this file.
TOOL_MODULES = ("arrays", "disk", "limits", "parallel", "progress", "waiting")
MODULES = ("project", "simulation", "testing", *TOOL_MODULES)

__all__ = [
    "IDENTIFIER",
    "AlframeError",
    "Batcher",
    "Block",
    "Calibration",
    "Candidates",
    "Chances",
    "Combiner",
    "Comparison",
    "Context",
    "Corpus",
    "Cost",
    "Document",
    "Entity",
    "Evaluation",
    "Examples",
    "Fact",
    "FactQuestion",
    "FeatureMatrix",
    "Features",
    "Format",
    "Guesser",
    "Guesses",
    "Guide",
    "Hints",
    "InputFile",
    "Item",
    "KeyIndex",
    "Labels",
    "LeakTest",
    "Learner",
    "Loop",
    "Mention",
    "Notes",
    "OfflineError",
    "OutputFile",
    "PluginError",
    "Polished",
    "Prediction",
    "Preview",
    "Question",
    "Quotes",
    "RangeIndex",
    "Recipe",
    "Redaction",
    "Redactor",
    "Register",
    "Registry",
    "Route",
    "Rows",
    "Said",
    "Scheme",
    "Score",
    "Scorer",
    "Similarity",
    "Source",
    "Span",
    "Spans",
    "Spec",
    "Splits",
    "Splitter",
    "Spool",
    "Stage",
    "Statement",
    "Step",
    "StoppingRule",
    "Stored",
    "Strategy",
    "Tagger",
    "Task",
    "Topic",
    "Training",
    "Unit",
    "Work",
    "about",
    "batches",
    "bridge_spaces",
    "carried",
    "caseless_sentences",
    "choices",
    "compare",
    "compile_pattern",
    "consistency",
    "convert",
    "decode",
    "evaluate",
    "even_sample",
    "excerpts",
    "hookimpl",
    "inert",
    "intersect_ranges",
    "is_idle_mark",
    "join_tokens",
    "label_names",
    "load",
    "load_recipe",
    "load_splitter",
    "long_forms",
    "matches",
    "mentions",
    "merge_ranges",
    "missing_extra",
    "name_key",
    "passages",
    "predict",
    "preview",
    "read",
    "read_documents",
    "read_word_lists",
    "read_words",
    "redact",
    "relations",
    "relies_on_case",
    "score",
    "score_by_label",
    "silent_tokens",
    "split_layers",
    "subtract_ranges",
    "tag_all",
    "toml_file",
    "topics_of",
    "train",
    "unspaced_pieces",
    "usual_suffix",
    "weigh",
    "widened",
    "write",
]
