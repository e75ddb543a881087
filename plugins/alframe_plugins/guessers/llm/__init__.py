"""Guesses from a large language model."""
