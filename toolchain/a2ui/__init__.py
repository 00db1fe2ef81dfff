"""A2UI v0.9: lowering a surface to messages, its inverse, and the real client."""
