"""The model that follows the log, in a process of its own."""
