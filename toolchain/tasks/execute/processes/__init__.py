"""Start a task's process, collect its output, and end all that it started."""
