"""What to take out of a text, how much is likely left, and the copies. `alframe.redacting` sets a model to it."""
