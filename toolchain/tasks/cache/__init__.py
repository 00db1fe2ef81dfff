"""Keys, facts and the store of passes."""
