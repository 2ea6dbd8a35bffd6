"""Compiled inference without torch. docs/engine.md explains the design; `layout` has the data layout."""
