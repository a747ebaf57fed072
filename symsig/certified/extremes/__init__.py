"""The supremum of a term on a bounded range, by Taylor models and branch and bound, without sympy."""
