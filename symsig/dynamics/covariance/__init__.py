"""Two inputs through a wide layer: kernels, the correlation map, and gated units."""
