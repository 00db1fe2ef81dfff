"""A small reference host, which runs a bundle's real component through a scenario."""
