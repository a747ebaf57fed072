"""Tokens to a term, by the grammar."""
