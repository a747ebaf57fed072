"""Gaussian means and primitives in closed form."""
