"""JSON, TOML and versions as text, and their reading into typed values."""
