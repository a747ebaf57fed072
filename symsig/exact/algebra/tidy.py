"""Writing a formula briefly: like terms gathered, their coefficients factored, and each Φ facing the shorter way."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product

import sympy
from sympy import Add, Expr, I, Mul, S, exp

from symsig.certified.expressions import constants, priced
from symsig.certified.quantities.special import OwenT, Phi, Polylog, Re, sealed
from symsig.exact.algebra.forms import NoClosedForm
from symsig.runtime.caches import remembered

_MOST_TERMS = 20_000
_LONGEST_TO_POLISH = 400
_BRACKETS = 8  # what a common factor must save to be taken out

Groups = dict[Expr, Expr]
"""A sum: for each product of transcendental factors and roots, its coefficient."""


@remembered(1 << 11)
def size(expr: Expr) -> int:
    """About the number of signs that it takes to write."""
    if expr.is_Rational:
        return len(str(abs(expr.p) % 10**40)) + (expr.q > 1) * (1 + len(str(expr.q % 10**40))) - (expr == -1)
    return 1 + sum(map(size, expr.args))


def shortest(candidates: Iterable[Expr]) -> Expr:
    return min(candidates, key=size)


@remembered(1 << 10)
def _factored(expr: Expr) -> Expr:
    return expr if expr.is_Atom else priced.factor(expr)


@remembered(1 << 11)
def _is_rational(expr: Expr) -> bool:
    """Whether it is a rational function of symbols, with rational coefficients."""
    if expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer):
        return all(map(_is_rational, expr.args))
    return bool(expr.is_Rational or expr.is_Symbol)


def _spread(expr: Expr) -> list[Expr]:
    """The terms, once products are multiplied out over every sum that is not rational. Φ(−u) becomes 1 − Φ(u)."""
    if _is_rational(expr):
        return [expr]
    if expr.is_Add:
        return [term for part in expr.args for term in _spread(part)]
    if expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer and 1 < expr.exp <= 8):
        parts = [_spread(part) for part in expr.args] if expr.is_Mul else [_spread(expr.base)] * int(expr.exp)
        if sympy.prod(map(len, parts)) > _MOST_TERMS:
            raise NoClosedForm("the closed form has too many terms")
        return [Mul(*choice) for choice in product(*parts)]
    if expr.func in (sympy.erf, sympy.erfc):
        error = 2 * Phi(sympy.sqrt(2) * expr.args[0]) - 1
        return _spread(error if expr.func is sympy.erf else 1 - error)
    if expr.func is Phi and _faces_left(expr.args[0]):
        return [S.One, -Phi(-expr.args[0])]
    return [expr]


def _faces_left(argument: Expr) -> bool:
    if argument.free_symbols or argument.has(I):
        return bool(argument.could_extract_minus_sign())
    return constants.sign(sealed(argument)) < 0


@remembered(1 << 10)
def _exponent(total: Expr) -> tuple[Expr, Expr]:
    """The real and imaginary parts."""
    if not total.has(I):
        return _factored(total), S.Zero
    expanded = priced.expand(total)
    return _factored(expanded.coeff(I, 0)), _factored(expanded.coeff(I))


@remembered(1 << 10)
def _sorted_factors(term: Expr) -> tuple[Expr, Expr, Expr, Expr]:
    """The rational part, the constant part, the exponent, and everything else."""
    rational, constant, exponent, other = [], [], [], []
    for factor in Mul.make_args(term):
        if _is_rational(factor):
            rational.append(factor)
        elif factor.func is exp or factor is sympy.E:
            exponent.append(factor.as_base_exp()[1])
        elif not factor.free_symbols and not factor.has(sympy.Function):
            constant.append(factor)
        elif factor.is_Pow and factor.exp.is_Rational and _is_rational(factor.base):
            rational.append(factor.base ** sympy.floor(factor.exp))
            other.append(factor.base ** (factor.exp % 1))
        else:
            other.append(factor)
    return Mul(*rational), Mul(*constant), Add(*exponent), Mul(*other)


def _components(constant: Expr) -> tuple[Expr, Expr]:
    """The real and imaginary parts. sympy does not know that an isolated root is real."""
    real, rest = constant.as_independent(I, as_Add=False)
    first, second = rest.as_real_imag()
    return real * first, real * second


@remembered(256)
def _preferred_conjugate(kernel: Expr) -> Expr | None:
    """Its conjugate, if that comes first in a fixed order."""
    mirrored = kernel.xreplace({I: -I})
    return mirrored if sympy.default_sort_key(str(mirrored)) < sympy.default_sort_key(str(kernel)) else None


def _real_parts(expr: Expr) -> Iterator[tuple[Expr, Expr, Expr]]:
    """The terms as kernel, constant and rational part. Only with a complex kernel is the real part yet to be taken."""
    for term in _spread(expr):
        if term == 0:
            continue
        rational, constant, exponent, other = _sorted_factors(term)
        growth, turn = _exponent(exponent)
        if _is_complex(other):
            kernel = exp(growth + I * turn) * other
            if (mirrored := _preferred_conjugate(kernel)) is not None:
                kernel, constant = mirrored, constant.xreplace({I: -I})
            yield kernel, constant, rational
        elif turn == 0 and not constant.has(I):
            yield exp(growth) * other, constant, rational
        else:
            real, imaginary = _components(constant)
            for weight, wave in ((real, sympy.cos(turn)), (-imaginary, sympy.sin(turn))):
                scale, wave = wave.as_coeff_Mul()
                yield exp(growth) * other * wave, weight * scale, rational


def _groups(expr: Expr) -> Groups:
    gathered: dict[Expr, dict[Expr, list[Expr]]] = defaultdict(lambda: defaultdict(list))
    for kernel, constant, rational in _real_parts(expr):
        scale, constant = constant.as_coeff_Mul()
        gathered[kernel][constant].append(scale * rational)
    totals = {
        kernel: Add(*(constant * _factored(Add(*terms)) for constant, terms in parts.items()))
        for kernel, parts in gathered.items()
    }
    return {kernel: total for kernel, total in totals.items() if total != 0}


def _regathered(coefficient: Expr) -> Expr:
    """A coefficient in the form that `_groups` gives it. A factor i stays, since its kernel may be complex."""
    if coefficient.is_Rational:
        return coefficient
    real = Add(*(k * c for k, c in _groups(coefficient).items()))
    return real + I * Add(*(k * c for k, c in _groups(-I * coefficient).items())) if coefficient.has(I) else real


def _turned(groups: Groups, atom: Expr) -> Groups:
    """The same sum in Φ(−u), for the atom Φ(u)."""
    turned = {kernel: total for kernel, total in groups.items() if not kernel.has(atom)}
    for kernel in groups.keys() - turned.keys():
        rest, factor = kernel.as_independent(atom, as_Add=False)
        base, power = factor.as_base_exp()
        if base != atom or not (power.is_Integer and power > 0):
            return groups
        for k in range(power + 1):
            key = rest * Phi(-atom.args[0]) ** k
            turned[key] = _regathered(turned.get(key, S.Zero) + (-1) ** k * sympy.binomial(power, k) * groups[kernel])
    return {kernel: total for kernel, total in turned.items() if total != 0}


def _is_complex(kernel: Expr) -> bool:
    return any(factor.func is not Re and factor.has(I) for factor in Mul.make_args(kernel))


def _term(kernel: Expr, coefficient: Expr) -> Expr:
    if kernel == 1 and coefficient.is_Add:
        return coefficient
    if coefficient.is_Rational and not _is_complex(kernel):
        return coefficient * kernel
    for root in Mul.make_args(kernel):
        if root.is_Pow and root.exp == S.Half and root.base.is_Add and root.free_symbols and coefficient.is_Mul:
            trials = {power: _factored(coefficient * root.base**power) for power in range(4)}
            power = min(trials, key=lambda k: size(trials[k]))
            kernel, coefficient = kernel / root.base**power, trials[power]
    forms = [coefficient, priced.factor_terms(coefficient)]
    if coefficient.is_polynomial(*coefficient.free_symbols):
        forms.insert(0, priced.expand(coefficient))
        forms += [priced.factor_terms(forms[0])] if coefficient.is_Mul else []
    coefficient = forms[0] if len(set(forms)) == 1 else min(forms, key=lambda form: size(form) + 2 * form.count(Add))
    if not _is_complex(kernel):
        return coefficient * kernel
    real, rest = priced.factor_terms(coefficient * kernel).as_independent(I, as_Add=False)
    return real * Re(rest)


def _total(groups: Groups) -> Expr:
    return Add(*(_term(kernel, coefficient) for kernel, coefficient in groups.items()))


def _atoms(groups: Groups) -> list[Expr]:
    found = {atom for kernel in groups for atom in kernel.atoms(Phi) if not atom.has(I)}
    return sorted(found, key=sympy.default_sort_key)


def gathered(expr: Expr) -> Expr:
    """The real part of an expression in real symbols, with like terms gathered."""
    return _total(_groups(expr))


def in_tails(constant: Expr) -> Expr:
    """The same constant with every Φ at a negative argument, where it is small: what is large has cancelled exactly."""
    groups = _groups(constant)
    for atom in _atoms(groups):
        groups = _turned(groups, atom)
    return _total(groups)


def tidy(expr: Expr) -> Expr:
    """The real part of an expression in real symbols, written briefly."""
    if expr.is_Atom:
        return expr
    groups = _groups(expr)
    for atom in _atoms(groups):
        turned = _turned(groups, atom)
        tie = len(turned) == len(groups) and sum(map(size, turned.values())) < sum(map(size, groups.values()))
        if len(turned) < len(groups) or tie:
            groups = turned
    total = _total(groups)
    if size(total) > _LONGEST_TO_POLISH:
        return total
    candidates = [total]
    if total.is_Add and not total.has(OwenT, Polylog, Re):
        common = [f for f in Mul.make_args(priced.factor_terms(total)) if _is_rational(f) and f.free_symbols]
        candidates.append(Mul(*common) * _total({k: _regathered(c / Mul(*common)) for k, c in groups.items()}))
    if total.has(Phi) and all((atom.args[0] / sympy.sqrt(2)).is_Rational for atom in total.atoms(Phi)):
        candidates.insert(0, priced.expand_mul(total.replace(Phi, lambda u: (1 + sympy.erf(u / sympy.sqrt(2))) / 2)))
    return min(candidates, key=lambda candidate: size(candidate) + _BRACKETS * (candidate.is_Mul and total.is_Add))
