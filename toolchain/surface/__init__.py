"""The typed surface: its JSON, its rules and its canonical bytes."""
