"""A result of symsig's as the input of another, with the guarantee that it has and no more."""

from __future__ import annotations

from contextlib import suppress

from sympy import Expr

from symsig.activation.reading import from_sympy
from symsig.certified.expressions.accuracy import enclosure_of
from symsig.certified.expressions.reals import Given
from symsig.certified.quantities import special
from symsig.errors import InputError
from symsig.syntax import to_text
from symsig.syntax.terms import Known, Term
from symsig.syntax.traversal import walk
from symsig.values import Value, expression_text


def value_term(value: Value) -> Term:
    """An exact value is its formula, where the language has one."""
    if value.kind == "exact" and value.exact is not None:
        with suppress(InputError):
            return from_sympy.constant_term(value.exact)
        return Known(constant_of(value), f"({expression_text(value.exact)})")
    constant = constant_of(value)
    return Known(constant, str(constant))


def constant_of(value: Value, term: Term | None = None) -> Expr:
    """Raises `InputError` unless the value is exact or certified. Two values of one `term` are the same number."""
    if value.kind == "exact" and value.exact is not None:
        return special.sealed(value.exact)
    if value.kind == "estimate":
        raise InputError("It is an estimate, which guarantees nothing. To take its digits as exact, give its float().")
    if value.kind not in ("exact", "certified"):
        because = f": {value.reason}" if value.reason else ""
        raise InputError(
            f"{'It' if term is None else to_text(term)} is {value.kind}{because}. A finite number is needed."
        )
    box = enclosure_of(value)
    if term is None:
        return Given.within(box)
    # Two given numbers may print alike, so the text alone does not identify the term.
    inputs = [sorted(str(atom.key) for atom in p.value.atoms(Given)) for p in walk(term) if isinstance(p, Known)]
    return Given(to_text(term), f"{to_text(term)} {inputs}", box)
