"""Start, rename and remove surfaces without MPS. Each command changes all of its files or none."""
