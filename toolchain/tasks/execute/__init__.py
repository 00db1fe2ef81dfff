"""Take tasks through a run: replay what is fresh, run the rest, and look after their files."""
