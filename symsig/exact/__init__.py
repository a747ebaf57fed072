"""Exact answers from sympy, each confirmed by the certified layer before it is used."""
