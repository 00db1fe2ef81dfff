"""From a noxfile to its plan, and the process in which a session runs."""
