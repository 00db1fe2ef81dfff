"""Planish: build and verify plugin surfaces and bundles."""
