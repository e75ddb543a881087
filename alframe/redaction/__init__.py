"""What to take out of a text, how much is likely left, and the copies. `alframe.jobs.redacting` sets a model to it."""
