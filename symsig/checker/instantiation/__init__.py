"""A theorem about every function, at one activation."""
