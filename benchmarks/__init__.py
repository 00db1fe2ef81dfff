"""Planish beside its peers. `python -m benchmarks` runs them."""
