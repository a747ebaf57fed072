"""Gaussian means, kernels, extremes and special functions, to a given number of digits."""
