"""Every limit on input, in one place. Input past a limit is refused, with the limit in the message."""

MAX_LABELS = 1_000
MAX_SENTENCE_WORDS = 100_000
