"""Formulas as a person writes them, in text and LaTeX, and as text that `sympy.sympify` reads."""

from __future__ import annotations

import keyword
from functools import lru_cache
from typing import Any

import sympy
from sympy import Expr, S
from sympy.printing.latex import LatexPrinter, greek_letters_set
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.str import StrPrinter

from symsig.certified.expressions.opaque import Opaque
from symsig.certified.expressions.reals import Given
from symsig.certified.expressions.stable_forms import Sigmoid, Softplus, Switch, x
from symsig.certified.quantities.special import Dawson, OwenT, Phi, Polylog, Re, in_sympy
from symsig.exact.integrals.reduction import Expected
from symsig.report.formats.tables import Formula
from symsig.runtime.precision import own_precision
from symsig.values import expression_text

_Z = sympy.Symbol("Z")


class _Root(sympy.Function):
    """A square root that sympy leaves in one piece."""

    is_number = False  # or sympy would try at length to evaluate whatever holds one, to sort a sum


_NAMES = {
    Phi: ("Phi", r"\Phi"),
    OwenT: ("owens_t", "T"),
    Dawson: ("dawson", "F"),
    sympy.Ei: ("Ei", None),
    Re: ("Re", r"\operatorname{Re}"),
    Sigmoid: ("sigmoid", r"\operatorname{sigmoid}"),
    Softplus: ("softplus", r"\operatorname{softplus}"),
    Switch: ("sign", r"\operatorname{sign}"),
    sympy.Abs: ("abs", None),
    sympy.Max: ("max", None),
    _Root: ("sqrt", None),
}


@own_precision
def shown(expr: sympy.Basic) -> Formula:
    prepared = _prepared(expr)
    return Formula(_Text().doprint(prepared).replace("**", "^"), _Latex({"inv_trig_style": "full"}).doprint(prepared))


def joined(*parts: str) -> Formula:
    """Formulas in a row. A part that is plain text must be a sign that LaTeX reads the same way."""
    latex = (part.latex if isinstance(part, Formula) else part for part in parts)
    return Formula("".join(parts), "".join(part or "" for part in latex))


@own_precision
def readable(expr: sympy.Basic | None) -> str | None:
    """Text for `sympy.sympify`. Python's keywords, such as lambda, are no names to it."""
    if expr is None:
        return None
    spelled = {s: sympy.Symbol(f"Symbol('{s}')") for s in expr.free_symbols if keyword.iskeyword(s.name)}
    return expression_text(in_sympy(expr).xreplace(spelled))


@lru_cache(maxsize=1 << 12)
def _prepared(expr: sympy.Basic) -> sympy.Basic:
    """√2·σ/(2√π) becomes σ/√(2π), and the variable of an expectation is Z."""
    if expr.is_Atom:
        return expr
    arguments = [_prepared(argument) for argument in expr.args]
    if expr.func is Expected:
        arguments[0] = arguments[0].xreplace({x: _Z})
    if expr.is_Mul:
        return _with_one_root(arguments)
    if tuple(arguments) == expr.args:
        return expr
    return expr.func(*arguments, evaluate=False) if expr.is_Pow or expr.is_Relational else expr.func(*arguments)


def _with_one_root(factors: list[Expr]) -> Expr:
    scale = sympy.Mul(*(factor for factor in factors if factor.is_Rational))
    whole = sympy.Mul(*(f.base for f in factors if f.is_Pow and f.exp == S.Half and f.base.is_Integer))
    below = [f.base for f in factors if f.is_Pow and f.exp == -S.Half and not f.base.has(sympy.Function)]
    rest = [f for f in factors if not f.is_Rational and f not in (sympy.sqrt(whole), *(b**-S.Half for b in below))]
    if whole > 1 and scale.q % whole == 0 and sympy.sqrt(sympy.pi) in rest:
        scale, rest = scale * whole, [_Root(f**2 / whole) if f == sympy.sqrt(sympy.pi) else f for f in rest]
    elif whole > 1 and scale.q % whole == 0:
        scale, below = scale * whole, [whole, *below]
    elif whole > 1 and sympy.pi in below:
        below.remove(sympy.pi)
        rest.append(_Root(whole / sympy.pi))
    else:
        rest.append(sympy.sqrt(whole))
    if below:
        rest.append(1 / _Root(sympy.Mul(*below, evaluate=False) if len(below) > 1 else below[0]))
    differences = [f for f in rest if f.is_Add and any(term.could_extract_minus_sign() for term in f.args)]
    if scale < 0 and differences:
        scale, rest = -scale, [-f if f is differences[0] else f for f in rest]
    product = sympy.Mul(*rest)
    return sympy.Mul(scale, product, evaluate=False) if product.is_Add and scale != 1 else scale * product


def _terms(expr: Expr) -> list[Expr]:
    """Those without functions come first, and a sum does not start with a minus sign if it need not."""
    terms = sorted(expr.as_ordered_terms(), key=lambda term: bool(term.atoms(sympy.Function) - term.atoms(_Root)))
    first = next((term for term in terms if not term.could_extract_minus_sign()), terms[0])
    return [first, *(term for term in terms if term is not first)]


def _range(left: Expr, right: Expr, show: Any) -> str:
    if left == -sympy.oo:
        return "" if right == sympy.oo else f"; Z < {show(right)}"
    return f"; Z > {show(left)}" if right == sympy.oo else f"; {show(left)} < Z < {show(right)}"


class _Text(StrPrinter):
    printmethod = "_no_own_method"

    def _as_ordered_terms(self, expr: Expr, order: object = None) -> list[Expr]:
        return _terms(expr)

    def _print_Function(self, expr: Expr) -> str:
        arguments = [self._print(argument) for argument in expr.args]
        if expr.func is Expected:
            return f"E[{arguments[0]}{_range(expr.args[1], expr.args[2], self._print)}]"
        if expr.func is Polylog:
            return f"Li{arguments[0]}({arguments[1]})"
        return f"{_NAMES.get(expr.func, (expr.func.__name__,))[0]}({', '.join(arguments)})"

    _print_Max = _print_Function

    def _print_Opaque(self, expr: Opaque) -> str:
        return self._print(_prepared(expr.content))

    def _print_Given(self, expr: Given) -> str:
        return str(expr.label)

    def _print_Pow(self, expr: Expr, rational: bool = False) -> str:
        if expr.exp.is_Rational and expr.exp < -1:
            return f"1/{self._print(sympy.Pow(expr.base, -expr.exp, evaluate=False))}"
        return super()._print_Pow(expr, rational)

    def _print_Relational(self, expr: sympy.Rel) -> str:
        return f"{self._print(expr.lhs)} {'=' if expr.rel_op == '==' else expr.rel_op} {self._print(expr.rhs)}"

    def _print_And(self, expr: sympy.And) -> str:
        return " and ".join(self.parenthesize(part, PRECEDENCE["Or"]) for part in expr.args)

    def _print_Or(self, expr: sympy.Or) -> str:
        return " or ".join(map(self._print, expr.args))

    def _print_Infinity(self, expr: Expr) -> str:
        return "inf"

    def _print_NegativeInfinity(self, expr: Expr) -> str:
        return "-inf"

    def _print_Exp1(self, expr: Expr) -> str:
        return "e"

    def _print_ImaginaryUnit(self, expr: Expr) -> str:
        return "i"

    def _print_Rational(self, expr: Expr) -> str:
        return expression_text(expr)

    _print_Integer = _print_Rational


class _Latex(LatexPrinter):
    def _as_ordered_terms(self, expr: Expr, order: object = None) -> list[Expr]:
        return _terms(expr)

    def _print_Function(self, expr: Expr, exp: str | None = None) -> str:
        arguments = [self._print(argument) for argument in expr.args]
        if expr.func is Expected:
            text = rf"\mathrm{{E}}\left[{arguments[0]}{_range(expr.args[1], expr.args[2], self._print)}\right]"
        elif expr.func is _Root:
            text = rf"\sqrt{{{arguments[0]}}}"
        elif expr.func is Polylog:
            text = rf"\operatorname{{Li}}_{{{arguments[0]}}}\left({arguments[1]}\right)"
        elif expr.func in _NAMES:
            text = rf"{_NAMES[expr.func][1]}\left({', '.join(arguments)}\right)"
        else:
            return super()._print_Function(expr, exp)
        return text if exp is None else f"{text}^{{{exp}}}"

    def _print_Given(self, expr: Given) -> str:
        return r"\mathtt{" + str(expr.label).replace("_", r"\_").replace("^", r"\mbox{\^{}}") + "}"

    def _print_Symbol(self, expr: sympy.Symbol, style: str = "plain") -> str:
        """sympy would read `beta_hat` as an accent; a name that is not a letter with an index is set as it is."""
        stem = expr.name.rstrip("0123456789")
        if len(stem) == 1 or stem in greek_letters_set:
            return super()._print_Symbol(expr, style)
        return r"\mathit{" + "".join(c if c.isalnum() else r"\_" for c in expr.name) + "}"
