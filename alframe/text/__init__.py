"""Text: documents of characters, and the corpus of tokens that they are split into."""
