"""Which question or document each person gets next."""
