"""Signatures over a bundle: keys, the rules of trust, and the receipt that a signer may bind in."""
