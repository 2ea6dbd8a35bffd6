"""The papers' experiments and baselines."""
