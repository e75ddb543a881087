"""Attributes, relations and identifiers: the things that can be said of spans, and the model that says them."""
