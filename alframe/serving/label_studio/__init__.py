"""Label Studio's machine-learning back end."""
