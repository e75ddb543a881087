"""INCEpTION's external recommender."""
