"""Bundles: the manifest, the identity, archives, the store and signatures."""
