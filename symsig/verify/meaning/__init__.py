"""What a term means: on a region of its variables, and at a point."""
