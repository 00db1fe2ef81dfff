"""What is on disk in one checkout, and what Planish remembers of it."""
