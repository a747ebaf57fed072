"""A term as analytic pieces, and the points between them."""
