"""WIT: its value types, and how JSON spells their values."""
