"""One input through wide layers: the variance map, its fixed points, and criticality."""
