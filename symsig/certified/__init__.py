"""Enclosures of smooth expressions: arithmetic, tails, roots, extrema and quadrature.

Every function here returns something that holds, or raises `Undecided`. docs/guarantees.md gives the arguments.
"""
