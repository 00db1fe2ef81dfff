"""The surface language: from MPS nodes to surfaces, and back."""
