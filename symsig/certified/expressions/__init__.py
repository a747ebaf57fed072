"""Expressions compiled for enclosure, and the signs and values of exact constants."""
