"""What a signature means for a network: the variance map, criticality, kernels and scalar recursions."""
