"""Rates of growth whose exponents are sympy's constants."""

from __future__ import annotations

import sympy
from sympy import Expr

from symsig.arithmetic import rates
from symsig.arithmetic.interval import Interval
from symsig.certified.expressions import constants, priced
from symsig.runtime.caches import remembered_property


class Monomial(rates.Rate):
    one = sympy.S.One

    @staticmethod
    def sign_of(constant: Expr) -> int:
        return constants.sign(constant)

    @staticmethod
    def enclosure_of(constant: Expr, prec: int) -> Interval:
        return constants.enclose(constant, prec)

    @staticmethod
    def sum_of(constants: list[Expr]) -> Expr:
        return sympy.Add(*constants)

    @staticmethod
    def product_of(first: Expr, second: Expr) -> Expr:
        return priced.expand_mul(first * second)

    @remembered_property
    def degree(self) -> Expr:
        """The limit of log(monomial)/log t, which may be infinite."""
        if not self.exponent:
            return sympy.S.Zero
        base, factor = self.exponent[0]
        order = rates.compare_bases(Monomial, base, LOG)
        return factor if order == 0 else sympy.S.Zero if order < 0 else sympy.oo if self.trend > 0 else -sympy.oo

    def formula(self, t: Expr) -> Expr:
        def logarithm(times: int) -> Expr:
            return sympy.log(logarithm(times - 1)) if times else t

        def factor(base: Monomial | int, power: Expr) -> Expr:
            if isinstance(base, int):
                return logarithm(base - 1) ** power
            return t**power if base == LOG else sympy.exp(power * base.formula(t))

        return sympy.Mul(*(factor(base, power) for base, power in self.exponent))


CONSTANT, LOG, T = Monomial(()), Monomial.of(1), Monomial.of(0)
