"""A large teacher, and the labelling of raw text for a small model."""
