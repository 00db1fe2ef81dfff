"""The byte gate: it compares, explains what differs, and keeps the ledger of what was written."""
