"""The best polynomial on a range. Remez's exchange proposes it, and its error and a lower bound are then proved."""
