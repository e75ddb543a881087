"""What the log adds up to, kept up to date a sentence at a time."""
