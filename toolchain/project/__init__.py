"""A project: its settings, and building, checking and adopting over all of it."""
