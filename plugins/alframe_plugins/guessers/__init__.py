"""Sources of guesses."""

from alframe import Register, hookimpl
from alframe_plugins.guessers.classifiers import TokenClassifier
from alframe_plugins.guessers.llm.guesser import LanguageModel
from alframe_plugins.guessers.patterns import Patterns
from alframe_plugins.guessers.taggers import SavedTagger, SpacyPipeline
from alframe_plugins.guessers.word_lists import WordLists
from alframe_plugins.guessers.zero_shot import Gliner


@hookimpl
def alframe_register(register: Register) -> None:
    register("guesser", "words", WordLists)
    register("guesser", "patterns", Patterns)
    register("guesser", "alframe", SavedTagger)
    register("guesser", "spacy", SpacyPipeline)
    register("guesser", "hugging-face", TokenClassifier)
    register("guesser", "gliner", Gliner)
    register("guesser", "llm", LanguageModel)
