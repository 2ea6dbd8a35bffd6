"""The Hugging Face classes, and the torch-free text rules that they share with the engine.

These files travel with a saved checkpoint, so each imports only `from .sibling import name`.
"""
