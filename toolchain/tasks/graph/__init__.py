"""What a noxfile declares, as values: tasks, their options and patterns, and the rules of a plan."""
