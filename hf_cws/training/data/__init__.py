"""From corpora to batches of tensors."""
