"""Both sides of a theorem at one activation, computed without the theorem: a check on the kernel and on the numerics.

Each side is enclosed at the numbers of the theorem's example. Where every mean has a closed form, the sides are also
written in the theorem's own variables, and an equation is verified by algebra.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from itertools import product

import sympy
from sympy import Expr

from symsig import claims
from symsig.activation import Activation
from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import enclosure_of
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.stable_forms import Switch, x
from symsig.certified.quantities.special import sealed
from symsig.checker.elaboration import printing
from symsig.checker.elaboration.printing import shown_name, text
from symsig.checker.kernel.nodes import COMPARISONS, Node, substituted
from symsig.checker.kernel.normal import conjuncts, normal, polynomial
from symsig.errors import InputError, Undecided
from symsig.exact.algebra.facts import NO_FACTS
from symsig.exact.algebra.forms import SIGMA, Disagreement, NoClosedForm, require_overlap
from symsig.exact.integrals.expectations import expectation
from symsig.exact.integrals.moments import abbreviated
from symsig.runtime.budget import Budget
from symsig.syntax.terms import Term
from symsig.values import Value

_SHARE_FOR_ALGEBRA = 0.2
_MEAN, _G = sympy.Dummy("mu", real=True), sympy.Dummy("G", real=True)


@dataclass(frozen=True)
class BothSides:
    """`values` enclose the sides `at` some numbers. `forms` are their closed forms, if algebra shows them equal."""

    formula: Node
    at: Mapping[str, str]
    values: tuple[Value, Value]
    forms: tuple[Expr, Expr] | None = None


def compared(
    conclusion: Node, example: Mapping[Node, Node], activation: Activation, settings: claims.Settings
) -> Iterator[BothSides]:
    """Each comparison of means in a conclusion. Raises `Disagreement` if the enclosures contradict it."""
    for formula in conjuncts(conclusion):
        if formula.op not in COMPARISONS or not formula.variables <= example.keys():
            continue
        try:
            left, right = (_value(printing.term(substituted(side, example)), settings) for side in formula.args)
        except InputError:  # a side is outside the language of `claims`
            continue
        for low, high in [(left, right), (right, left)][: 1 + (formula.op == "==")]:
            if low.lower is not None and high.upper is not None and low.lower > high.upper:
                raise Disagreement(text(formula), left, right)
        at = {shown_name(key): text(normal(value)) for key, value in example.items() if key in formula.variables}
        found = BothSides(formula, at, (left, right))
        yield _with_forms(found, example, activation, settings) if formula.op == "==" else found


@lru_cache(maxsize=64)
def _value(term: Term, settings: claims.Settings) -> Value:
    return claims.evaluate(term, settings)


def _with_forms(
    found: BothSides, example: Mapping[Node, Node], activation: Activation, settings: claims.Settings
) -> BothSides:
    def verified() -> BothSides:
        algebra = _Algebra(activation)
        left, right = map(algebra.expression, found.formula.args)
        if not algebra.is_zero(left - right):
            return found
        point = {algebra.expression(variable): algebra.expression(value) for variable, value in example.items()}
        meanings = algebra.widths | dict(abbreviated(activation.structure, NO_FACTS)[1])
        forms = inserted(left, meanings), inserted(right, meanings)
        for form, value in zip(forms, found.values, strict=True):
            if value.kind not in ("exact", "certified"):
                return found
            derived = constants.enclose(sealed(inserted(form, point)), 2 * settings.accuracy.bits)
            require_overlap(derived, enclosure_of(value), text(found.formula))
            if not settings.accuracy.is_met(derived):
                return found
        return replace(found, forms=forms)

    try:
        return Budget(settings.seconds).attempt(verified, _SHARE_FOR_ALGEBRA)
    except Undecided:
        return found


class _Algebra:
    """Terms as sympy expressions. `widths` maps a positive symbol to the |k| of an argument k·G + m."""

    def __init__(self, activation: Activation) -> None:
        self.activation = activation
        self.widths: dict[Expr, Expr] = {}
        self._scales: dict[Expr, Expr] = {}

    def expression(self, node: Node) -> Expr:
        match node.op:
            case "number" if isinstance(node.data, Fraction):
                return sympy.Rational(node.data.numerator, node.data.denominator)
            case "pi" | "gaussian" if not node.data:
                return sympy.pi if node.op == "pi" else _G
            case "variable":
                return sympy.Symbol(shown_name(node), real=True)
            case "add" | "multiply":
                return (sympy.Add if node.op == "add" else sympy.Mul)(*map(self.expression, node.args))
            case "inverse":
                return 1 / self.expression(node.args[0])
            case "root":
                return sympy.sqrt(self.expression(node.args[0]))
            case "if" if node == abs(node.args[2]):
                return sympy.Mul(*map(sympy.Abs, sympy.Mul.make_args(self.expression(node.args[2]))))
            case "mean":
                return sympy.Add(*(self._mean(factors) * sympy.Rational(c) for factors, c in polynomial(node.args[0])))
        raise NoClosedForm(f"no rule takes {text(node)}")

    def _mean(self, factors: tuple[Node, ...]) -> Expr:
        """With Y = k·G + m, a polynomial in G is one in Y, and each power of Y is a moment of the activation."""
        calls = [factor for factor in factors if factor.op == "apply" and factor.gaussians]
        weight = sympy.Mul(*(self.expression(factor) for factor in factors if factor not in calls))
        names = [str(call.args[0].data) for call in calls]
        arguments = {self.expression(call.args[1]) for call in calls} or {_G}
        line, powers = arguments.pop().as_poly(_G), weight.as_poly(_G)
        is_own = all(name.rstrip("'") == self.activation.formula for name in names)
        if arguments or not is_own or powers is None or line is None or line.degree() != 1:
            raise NoClosedForm("the mean is not of a polynomial times the activation at one affine argument")
        scale, centre = line.all_coeffs()
        if scale not in self._scales:
            self._scales[scale] = sympy.Dummy("width", positive=True)
            self.widths[self._scales[scale]] = sympy.Abs(scale)
        orders = tuple(sorted(len(name) - len(name.rstrip("'")) for name in names))
        law = {SIGMA: self._scales[scale], _MEAN: centre}
        return sympy.Add(
            *(
                coefficient * inserted(_moment(self.activation, orders, power, centre == 0), law)
                for (power,), coefficient in sympy.Poly(inserted(weight, {_G: (x - centre) / scale}), x).terms()
            )
        )

    def is_zero(self, difference: Expr) -> bool:
        """For either sign of each k."""
        for signs in product((1, -1), repeat=len(self._scales) if difference != 0 else 0):
            cases = {width: sign * scale for sign, (scale, width) in zip(signs, self._scales.items(), strict=False)}
            if sympy.cancel(sympy.expand(inserted(difference, cases))) != 0:
                return False
        return True


@lru_cache(maxsize=64)
def _moment(activation: Activation, orders: tuple[int, ...], power: int, is_centred: bool) -> Expr:
    """E[Y^power times the derivatives of these orders at Y], in the mean and σ of Y."""
    if any(piece.phi.has(Switch) for piece in activation.pieces):
        raise NoClosedForm("the function has infinitely many kinks")
    pieces = [
        piece.holding(sympy.Mul(x**power, *(sympy.diff(piece.phi, x, order) for order in orders)))
        for piece in abbreviated(activation.structure, NO_FACTS)[0].pieces
    ]
    return expectation(pieces, SIGMA, sympy.S.Zero if is_centred else _MEAN).formula
