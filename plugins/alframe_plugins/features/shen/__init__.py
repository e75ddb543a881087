"""The features of the thesis (section 2.2.2)."""
