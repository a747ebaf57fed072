"""Limits by sympy, which count only when the tail envelope agrees."""

from __future__ import annotations

import sympy
from sympy import Expr

from symsig.certified.expressions import constants, priced
from symsig.certified.expressions.stable_forms import Switch, x
from symsig.errors import Undecided
from symsig.runtime.budget import limited

_MOST_WORK = 1_000_000  # the answer is already proved, so only its form is at stake

# What sympy's limit algorithms raise when they cannot go on.
_SYMPY_GIVES_UP = (NotImplementedError, sympy.PoleError, RecursionError, ValueError, TypeError, AttributeError)


def confirmed_limit(expr: Expr, point: Expr, proved: Expr) -> Expr:
    """sympy's limit of an expression in x if it is shown to equal `proved`, and otherwise `proved` itself.

    A rational, an infinity or nan has no better form, so sympy is not asked.
    """
    if proved.is_Atom or expr.has(Switch):
        return proved

    def confirmed() -> Expr:
        proposal = priced.limit(expr, x, point)
        usable = proposal.is_number and not proposal.has(sympy.AccumBounds, sympy.Limit, sympy.nan, sympy.zoo)
        return proposal if usable and constants.compare(proposal, proved) == 0 else proved

    try:
        return limited(confirmed, most=_MOST_WORK)
    except (Undecided, *_SYMPY_GIVES_UP):
        return proved
