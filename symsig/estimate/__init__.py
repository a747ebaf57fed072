"""Floating-point estimates in numpy. Nothing here carries a guarantee, and every result is labelled so."""
