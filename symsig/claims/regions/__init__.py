"""A claim as goals on regions, and the reasons that settle a region."""
