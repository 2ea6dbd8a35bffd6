"""Training by the Hugging Face Trainer, driven by recipes."""
