"""Intervals, their elementary functions and Taylor series, and the engines. No sympy is used."""
