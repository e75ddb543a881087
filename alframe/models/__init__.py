"""A trained model: tagging, evaluating and storing it."""
