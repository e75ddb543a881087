"""A tagger inside other libraries: spaCy and pandas."""
