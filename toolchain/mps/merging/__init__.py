"""Merge MPS's files three ways, in any language: models node by node, and descriptors element by element."""
