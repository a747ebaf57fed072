"""A primitive for a piece of an integral, from the exact rules. The verifier differentiates it again."""

from __future__ import annotations

from contextlib import suppress

import sympy

from symsig.certified.expressions.stable_forms import x
from symsig.claims.terms.translation import Translator
from symsig.errors import Undecided
from symsig.exact.integrals.definite_rules import antiderivative
from symsig.runtime.budget import limited
from symsig.verify.algebra.expressions import ZERO, Expr, combination, expanded, variable
from symsig.verify.algebra.signs import NEGATIVE, POSITIVE
from symsig.verify.meaning.regions import Region
from symsig.verify.rules.integrals import Integral

_MOST_WORK = 1_500_000


def checked(integral: Integral, tile: Region) -> Expr | None:
    """One that the verifier accepts, if one is found soon."""

    def attempt() -> Expr:
        found = _proposed(integral.function(tile), integral.name, tile)
        integral.share(tile, found)
        return found

    with suppress(Undecided):
        return limited(attempt, 0.3, _MOST_WORK)
    return None


def _proposed(function: Expr, name: str, tile: Region) -> Expr:
    if function == ZERO:
        return ZERO
    translator, symbols = Translator(), {name: x}
    for other in function.variables - {name}:
        signs = tile.signs(variable(other))
        facts = {"positive": True} if signs == POSITIVE else {"negative": True} if signs == NEGATIVE else {}
        symbols[other] = sympy.Symbol(f"{other}_", real=True, **facts)
    cell = tile.cells[name]
    if any(end.variables for end in cell[:2]):
        span = tile.enclosures().box[name]
        left, right = (0 if span.weak_sign == -side else side * sympy.oo for side in (-1, 1))
    else:
        left, right = (translator.to_sympy(end, {}) for end in cell[:2])
    found = antiderivative(translator.to_sympy(function, symbols), sympy.S(left), sympy.S(right))
    whole = translator.from_sympy(found.lasting + found.fading, {s: variable(own) for own, s in symbols.items()})
    return whole if whole.variables == {name} else combination(expanded(whole, 200).terms)
