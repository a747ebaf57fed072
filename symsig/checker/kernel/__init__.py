"""The trusted part of the checker. A `Theorem` comes only from the rules here.

Read in this order: `nodes` (what formulas mean), `normal` and `solver` (real arithmetic), `logic`, `order`,
`calculus`, `expectation`, `laws` and `convergence` (the rules), and `gate` (from a theorem to the statement that a
script shows).
"""
