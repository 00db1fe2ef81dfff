"""The gallery: one HTML file in which the official renderer draws every surface and case."""
