"""What `planish diff` compares: the project as git remembers it, and the contracts of both sides."""
