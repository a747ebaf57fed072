"""Whether the rules are likely to give a closed form at little cost, judged from the structure of a formula.

Nothing rests on these guesses. A wrong one loses a closed form, or some time.
"""

from __future__ import annotations

from sympy import Expr, Pow

from symsig.activation.pieces.structure import Structure
from symsig.certified.expressions.stable_forms import Switch, varies, x
from symsig.certified.piecewise import Piecewise
from symsig.exact.algebra import probes
from symsig.exact.algebra.facts import NO_FACTS
from symsig.exact.algebra.summands import is_covered, term_count
from symsig.exact.algebra.tidy import size
from symsig.exact.integrals.moments import abbreviated
from symsig.exact.integrals.primitives import has_many_rates
from symsig.language.names.moments import MOMENTS
from symsig.runtime.caches import remembered

_LONGEST = 100  # of a piece that is worth a normal form
_MOST_PIECES = 24
_MOST_TERMS = 40
_ORDERS = {"infimum": 1, "supremum": 1, "tv": 2, "lipschitz": 2}  # of the derivative whose zeros are needed


def for_moment(structure: Structure, name: str, mean: Expr) -> bool:
    """Either the integrand is of the Gaussian class and has few terms, or symmetry removes the rest of it."""
    if not _is_short(structure := abbreviated(structure, NO_FACTS)[0]):
        return False
    row = MOMENTS[name]
    if all(term_count(piece.phi) is not None for piece in structure.pieces):
        functions = [piece.dphi if row.order else piece.phi for piece in structure.pieces]
        powers = (k for k in (1, 2, 4) if k <= row.power)
        return all(sum(term_count(f**k) or 0 for f in functions) <= _MOST_TERMS for k in powers)
    if row.power > 1:
        # Poles do not cancel between the squares of mirror images, so it takes a square root.
        return not row.order and any(_has_root(piece.phi) for piece in structure.pieces)
    # By Stein's identity, E[φ′] is a multiple of E[(Z − mean)·φ].
    return not mean.free_symbols and _folds(structure, bool(row.order or row.input_power), mean)


def for_shape(structure: Structure, name: str) -> bool:
    """For a finite value. C needs a primitive, and the others every critical point on the unbounded pieces."""
    if not _is_short(abbreviated(structure, NO_FACTS)[0]):
        return False
    if name == "C":
        return not any(has_many_rates(piece.phi) and probes.has_saturation(piece.phi) for piece in structure.pieces)
    for piece in (structure.pieces[0], structure.pieces[-1]) if name in _ORDERS else ():
        slope = piece.function.derivative
        if probes.has_mixed_zero(slope.derivative if _ORDERS[name] == 2 else slope, piece.left, piece.right):
            return False
    return True


def _is_short(structure: Structure) -> bool:
    pieces = structure.pieces
    return len(pieces) <= _MOST_PIECES and all(size(p.phi) <= _LONGEST and not p.phi.has(Switch) for p in pieces)


def _has_root(expr: Expr) -> bool:
    return any(power.exp.is_Rational and not power.exp.is_Integer and varies(power) for power in expr.atoms(Pow))


@remembered(64)
def _folds(structure: Structure, is_weighted: bool, mean: Expr) -> bool:
    """Whether the part of φ, or of (x − mean)·φ, that is even about the mean is of the Gaussian class."""
    others = [piece for piece in structure.pieces if term_count(piece.phi) is None]
    if len(structure.pieces) == 1 and mean == 0 and structure.pieces[0].function.parity == (1 if is_weighted else -1):
        return True
    if probes.survives_folding(others, -1 if is_weighted else 1, mean):
        return False
    weighted = [piece.holding((x - mean) * piece.phi) for piece in others] if is_weighted else others
    return all(is_covered(half.phi) for half in Piecewise(weighted, NO_FACTS.compare).folded(mean))
