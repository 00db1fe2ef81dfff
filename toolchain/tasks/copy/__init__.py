"""A copy of the project, in which a task can run without touching the original."""
