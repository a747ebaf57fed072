"""Expressions with exact coefficients: what a term denotes on a region where it has no kink."""
