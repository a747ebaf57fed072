"""The signature of ψ(x) = c·φ(a·x + b) + d, from that of φ by the laws in affine.proof and compensation.proof."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import sympy
from sympy import Expr

from symsig.activation import Activation
from symsig.activation.reading.closed_terms import role_in
from symsig.activation.reading.from_sympy import constant_term
from symsig.arithmetic.interval import NONNEGATIVE
from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import enclosure_of
from symsig.certified.expressions.reals import Given
from symsig.claims.evaluation import evaluate
from symsig.claims.terms.settings import Settings
from symsig.errors import InputError
from symsig.syntax import parse, to_text
from symsig.syntax.scoping import substituted
from symsig.syntax.terms import Call, Term
from symsig.values import Value, expression_text

# φ gets the input N(centre, scale²). `ahead` and `behind` are its slopes on the tails that +∞ and −∞ are sent to.
_LAWS = {
    "m1": "c*m1(f, scale, centre) + d",
    "g1": "c*a*g1(f, scale, centre)",
    "g2": "abs(c*a)*g2(f, scale, centre)",
    "m2": "c^2*m2(f, scale, centre) + 2*c*d*m1(f, scale, centre) + d^2",
    "eta": "c/a*(eta(f, scale, centre) - b*m1(f, scale, centre)) + d*mu",
    "alpha_plus": "c*a*ahead",
    "alpha_minus": "c*a*behind",
    "tv": "abs(c*a)*tv(f)",
}
_NUMBERS = ("exact", "certified")


@dataclass(frozen=True)
class AffineMap:
    """`activation` is c·φ(a·x + b) + d, for φ the `original`. Neither a nor c is 0."""

    original: Activation
    a: Expr
    b: Expr
    c: Expr
    d: Expr

    def __post_init__(self) -> None:
        if not (constants.sign(self.a) and constants.sign(self.c)):
            raise InputError("With a = 0 or c = 0 the function is constant, and the affine laws do not apply.")

    @property
    def _phi(self) -> Term:
        return parse(self.original.formula, role_in(self.original.formula))

    @cached_property
    def activation(self) -> Activation:
        x, y = sympy.symbols("x y")
        # A number that is known by its bounds has no text, and goes in as the value of a parameter.
        atoms = sympy.Tuple(self.a, self.b, self.c, self.d).atoms(Given)
        symbols = {atom: sympy.Symbol(f"k{index}") for index, atom in enumerate(atoms)}
        inside, outside = (
            parse(expression_text(part.xreplace(symbols))) for part in (self.a * x + self.b, self.c * y + self.d)
        )
        inner = substituted(self._phi, {"x": inside})
        values = {symbol.name: atom for atom, symbol in symbols.items()}
        return Activation(self.original.reading.readable(to_text(substituted(outside, {"y": inner}))), values)

    def predicted(self, sigma: Expr, mean: Expr, settings: Settings) -> dict[str, Value]:
        """The nine coordinates of ψ under N(mean, σ²). Only φ is ever integrated."""
        phi = self._phi
        numbers = {"a": self.a, "b": self.b, "c": self.c, "d": self.d, "mu": mean}
        numbers |= {"scale": abs(self.a) * sigma, "centre": self.a * mean + self.b}
        ahead, behind = (Call("alpha_plus", (phi,)), Call("alpha_minus", (phi,)))[:: constants.sign(self.a)]
        parts: dict[str, Term] = {name: constant_term(number) for name, number in numbers.items()}
        parts |= {"f": phi, "ahead": ahead, "behind": behind}

        def value(law: str) -> Value:
            try:
                return evaluate(substituted(parse(law), parts), settings)
            except InputError as error:
                return settings.accuracy.unknown(f"the law does not apply: {error.message}")

        values = {name: value(law) for name, law in _LAWS.items()}
        scaled = value("abs(c/a)*C(f)")
        if scaled.kind == "undefined" or not (constants.sign(self.b) or constants.sign(self.d)):
            return values | {"C": scaled}
        levels = [value(f"c*b*{slope} + d") for slope in ("ahead", "behind")]
        return values | {"C": _shifted_compensation(scaled, levels, settings)}


def _shifted_compensation(scaled: Value, levels: list[Value], settings: Settings) -> Value:
    """If C(φ) is finite, C(ψ) is so exactly when both levels c·b·α± + d are 0, and is then at most 2·|c/a|·C(φ)."""
    accuracy = settings.accuracy
    if scaled.kind not in _NUMBERS:
        return accuracy.unknown("after a shift, the law for C needs a finite C of the original")
    if any(level.kind in _NUMBERS and enclosure_of(level).sign for level in levels):
        return accuracy.exact(sympy.oo, "the shift leaves the residual a constant on a tail")
    if any(level.exact != 0 for level in levels):
        return accuracy.unknown("it is not decided whether the shift and the offset cancel")
    if scaled.exact == 0:
        return scaled
    bound = enclosure_of(scaled) + enclosure_of(scaled)
    return accuracy.unknown("after a shift, the law only bounds C", bound.hull(bound - bound).meet(NONNEGATIVE))
