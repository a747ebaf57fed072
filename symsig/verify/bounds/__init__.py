"""Enclosures of expressions: on boxes, at isolated roots, and under a Gaussian."""
