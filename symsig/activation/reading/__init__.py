"""Text, sympy expressions and Python functions as terms."""
