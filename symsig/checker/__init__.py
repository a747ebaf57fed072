"""Proof scripts, replayed through a small kernel.

docs/proofs.md has the language, and docs/proof-kernel.md what is trusted.
"""
