"""A closed form for an isolated root whose square or exponential solves a small quadratic, as at the peak of tanh″.

The form is guessed from digits, and used only once it is shown to solve the root's own equation within its bracket.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import mpmath
import sympy
from sympy import Expr

from symsig.certified.expressions import constants
from symsig.certified.zeros import roots
from symsig.errors import Undecided
from symsig.runtime.budget import limited
from symsig.runtime.caches import remembered

_BITS = 128
_LARGEST_COEFFICIENT = 1000
_MOST_WORK = 2_000_000


@remembered(256)
def recognised(point: Expr) -> Expr:
    """The same number, in closed form if one is found."""
    if isinstance(point, roots.Root):
        with suppress(Undecided):
            return limited(lambda: next(filter(point.is_same, _guesses(point)), point), most=_MOST_WORK)
    return point


def _guesses(root: Expr) -> Iterator[Expr]:
    side = constants.sign(root)
    yield from (side * sympy.sqrt(surd) for surd in _surds_near(root**2))
    for power in (1, 2) if constants.enclose(root).exponent < 4 else ():
        yield from (side * sympy.log(surd) / power for surd in _surds_near(sympy.exp(side * power * root)))


def _surds_near(constant: Expr) -> Iterator[Expr]:
    """mpmath's search is in fixed point, and fails on a tiny number. No root of such a quadratic is that far from 1."""
    enclosure = constants.enclose(constant, _BITS)
    if not enclosure.sign or abs(enclosure.exponent) > _LARGEST_COEFFICIENT.bit_length() + 1:
        return
    context = mpmath.MPContext()
    context.prec = _BITS
    number = context.make_mpf(enclosure.lo)
    if found := context.findpoly(number, 2, maxcoeff=_LARGEST_COEFFICIENT, tol=context.ldexp(1, 24 - _BITS)):
        solutions = sympy.roots(sympy.Poly([int(coefficient) for coefficient in found], sympy.Dummy()))
        yield from (surd for surd in solutions if not surd.has(sympy.I) and constants.sign(surd) > 0)
