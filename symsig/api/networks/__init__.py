"""The functions about networks: fixed points, kernels, solving, sweeps and plots."""
