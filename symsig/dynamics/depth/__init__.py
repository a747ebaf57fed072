"""Two inputs through a whole network: the variance, correlation, NNGP and NTK of every layer."""
