from alframe.arrays import Bools, Ints

NO_LETTER: int
LOWER: int
UPPER: int
MIXED: int
NO_CASE: int

def describe_words(words: list[str]) -> tuple[Ints, Ints, Bools]: ...
def describe_sentences(word_cases: Ints, words: Ints, offsets: Ints) -> tuple[Ints, Ints, Bools]: ...
def forms_nearby(folded: Ints, words: Ints, cases: Ints, offsets: Ints, documents: Ints) -> Ints: ...
