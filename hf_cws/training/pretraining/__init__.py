"""Vectors and topics learnt from raw text before a model trains."""
