"""What a task did with each path, and the judgement of that."""
