"""Reads the functions and modules of PyTorch and JAX, from the primitive operations that the framework runs."""
