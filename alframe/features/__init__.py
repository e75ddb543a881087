"""How features are held, and multiplied with weights. The features themselves are plugins."""
