"""Adapters to other libraries. Each is a thin layer over `Segmenter`."""
