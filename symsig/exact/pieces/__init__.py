"""The pieces, zeros and limits of a function that may have parameters."""
