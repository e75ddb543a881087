"""Features learned from the unlabelled pool."""
