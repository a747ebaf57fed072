"""Quantities that depend on the variable of a claim, as closed forms in it or as averages whose σ varies."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import sympy
from sympy import Expr

from symsig.activation.pieces.cuts import Known
from symsig.certified.expressions.reals import Between
from symsig.certified.quantities import special
from symsig.claims.regions.enclosed_terms import Scaled
from symsig.claims.terms import kernels
from symsig.claims.terms.cells import Undefined
from symsig.claims.terms.evaluator import Evaluator
from symsig.claims.terms.quantities import Moment
from symsig.errors import Undecided
from symsig.exact.algebra.forms import SIGMA
from symsig.exact.integrals.kernel_rules import SYMBOLIC
from symsig.language.claims import MOMENTS
from symsig.language.names import mathematical
from symsig.syntax import terms
from symsig.syntax.scoping import free_variables, substituted
from symsig.syntax.terms import Mean, Name, Quantity, Term
from symsig.syntax.traversal import children, map_children

_ONE = Known(sympy.S.One)


@dataclass
class Dependence:
    """Rewrites terms whose one free variable is `variable`. The result is in x, and has no quantity left.

    It equals the term wherever each of `sigmas` is positive and none of `scales` is zero.
    """

    evaluator: Evaluator
    variable: Between
    sigmas: list[Term] = field(default_factory=list)
    scales: list[Term] = field(default_factory=list)
    forms: dict[str, Expr] = field(default_factory=dict)

    def rewritten(self, term: Term) -> Term:
        if isinstance(term, terms.Derivative) and self._has_quantity(term.function):
            raise Undecided("the derivative of a quantity is not supported")
        if not self._has_quantity(term):
            return substituted(term, {self.variable.label: Name("x")})
        if isinstance(term, Mean):
            return self._mean(term)
        if not isinstance(term, Quantity):
            return map_children(term, self.rewritten)
        if term.name == "kernel" and not any(map(self._has_quantity, children(term))):
            return self._kernel(term)
        if term.name not in MOMENTS or any(map(self._has_quantity, children(term))):
            raise Undecided(f"{term.label} varies with {self.variable.label} in a way that is not supported yet")
        sigma = self.rewritten(term.arguments[0])
        self.sigmas.append(sigma)
        return self._average(self._moment(replace(term, arguments=(_ONE, *term.arguments[1:]))), sigma)

    def _kernel(self, node: Quantity) -> Term:
        """Its closed form, with a term that has no value unless the correlation lies from −1 to 1."""
        form = kernels.symbolic_form(node.label, *self.evaluator.kernel_function(node), self.evaluator.settings)
        sigma1, sigma2, c = map(self.rewritten, node.arguments)
        self.sigmas += [sigma1, sigma2]
        if (term := _term_of(form, dict(zip(SYMBOLIC, (sigma1, sigma2, c), strict=True)))) is None:
            raise _unsupported(node.label)
        self.forms[node.label] = form.xreplace(
            {SYMBOLIC.sigma1: sympy.Symbol("σ₁"), SYMBOLIC.sigma2: sympy.Symbol("σ₂")}
        )
        return terms.Sum((term, terms.Product((Known(sympy.S.Zero), terms.Call("asin", (c,))))))

    def _has_quantity(self, term: Term) -> bool:
        return isinstance(term, Quantity | Mean) or any(map(self._has_quantity, children(term)))

    def _moment(self, node: Quantity | Mean) -> Moment:
        """Inside its function or mean, the variable is any one number of its range."""
        fixed = substituted(node, {self.variable.label: Known(self.variable)})
        try:
            return self.evaluator.moment(fixed if isinstance(fixed, Quantity | Mean) else node)
        except Undecided as failure:
            if fixed == node or isinstance(failure, Undefined):
                raise
            raise _unsupported(node.label) from None

    def _mean(self, node: Mean) -> Term:
        """E[h(s·G)] is the average of h at σ = |s|."""
        scales: set[Term] = set()

        def unscaled(term: Term) -> Term:
            if isinstance(term, Mean):
                return term
            if isinstance(term, terms.Product) and term.factors.count(Name("G")) == 1:
                moving = [f for f in term.factors if free_variables(f).keys() == {self.variable.label}]
                if moving:
                    scales.add(terms.Product(tuple(moving)))
                    others = (unscaled(f) for f in term.factors if f not in (*moving, Name("G")))
                    return terms.Product((Name("scaled G"), *others))
            return map_children(term, unscaled)

        body = unscaled(node.body)
        if len(scales) != 1 or free_variables(body).keys() != {"scaled G"}:
            return self._average(self._moment(node), _ONE)
        scale = self.rewritten(scales.pop())
        self.scales.append(scale)
        moment = self.evaluator.moment(replace(node, body=substituted(body, {"scaled G": Name("G")})))
        return self._average(moment, terms.Call("abs", (scale,)))

    def _average(self, moment: Moment, sigma: Term) -> Term:
        if self.evaluator.use_forms or moment.has_parameters:
            form = moment.closed_form(SIGMA, self.evaluator.settings)
            if form is not None and (term := _term_of(form, {SIGMA: sigma, self.variable: Name("x")})):
                self.forms[moment.label] = form.xreplace({SIGMA: sympy.Symbol("σ")})
                return term
        if moment.has_parameters:
            raise _unsupported(moment.label)
        return Scaled(moment.label, moment.scaled, sigma, moment.root)


def _unsupported(label: str) -> Undecided:
    return Undecided(f"{label} varies otherwise than through σ, which is supported only where it has a closed form")


def _term_of(expr: Expr, leaves: Mapping[Expr, Term]) -> Term | None:
    """A closed form as a core term, unless it has a function that the language lacks."""
    if expr in leaves:
        return leaves[expr]
    if not expr.has(*leaves):
        return None if expr.free_symbols else Known(special.sealed(expr))
    found = [_term_of(argument, leaves) for argument in expr.args]
    parts = tuple(part for part in found if part is not None)
    name = expr.func.__name__.lower()
    if len(parts) < len(found):
        return None
    if expr.is_Add or expr.is_Mul:
        return terms.Sum(parts) if expr.is_Add else terms.Product(parts)
    if expr.is_Pow:
        return terms.Power(*parts)
    return terms.Call(name, parts) if name in mathematical.PRIMITIVES else None
