"""Choosing an activation: parameters that meet targets, and the paper's design principles."""
