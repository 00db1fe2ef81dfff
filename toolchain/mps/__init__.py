"""The files that JetBrains MPS saves, for any language."""
