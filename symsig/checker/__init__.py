"""Proof scripts, replayed through a small kernel. docs/proofs.md has the language, docs/kernel.md what is trusted."""
