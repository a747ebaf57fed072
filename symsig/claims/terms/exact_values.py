"""An exact constant as the value that users see."""

from __future__ import annotations

from contextlib import suppress

import sympy
from sympy import Expr

from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import Accuracy
from symsig.certified.expressions.constants import rational
from symsig.certified.expressions.reals import Real, first_look
from symsig.certified.quantities import special
from symsig.errors import Undecided
from symsig.values import Value


def value_of(constant: Expr, accuracy: Accuracy) -> Value:
    """An exact constant to these digits. If its sign cannot be found, it is still enclosed."""
    try:
        opened = _simplest(constant).replace(lambda part: isinstance(part, special.Sealed), _content)
        return special.exact_value(opened, accuracy)
    except Undecided:
        return accuracy.certified(constants.enclose(constant, accuracy.zero_bits))


def _simplest(constant: Expr) -> Expr:
    """A small fraction or the root of one, if identities reduce the constant to the one that its digits suggest."""
    if not (constant.is_Atom or isinstance(constant, Real)):
        with suppress(Undecided):
            enclosure = first_look(constant, 96)
            for power in (1, 2) if enclosure.sign and enclosure.exponent < 40 else ():
                guess = (abs(enclosure) ** power).middle.fractions()[0].limit_denominator(10**6)
                if guess and not (abs(enclosure) ** power - guess).sign:
                    simple = enclosure.sign * sympy.root(rational(guess), power)
                    if constants.reduces_to_zero(constant - simple):
                        return simple
    return constant


def _content(sealed: Expr) -> Expr:
    return sealed.content
