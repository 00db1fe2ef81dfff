"""The live preview: the gallery on the real components, through the reference host."""
