"""The formulas of a proof script in LaTeX, in the order in which they were typed."""

from __future__ import annotations

import re
from collections.abc import Iterable

from pylatexenc.latexencode import unicode_to_latex

from symsig.checker.elaboration.propositions import IsPrimitive, IsTame, IsWhole, Limit, Quantified
from symsig.checker.elaboration.scripts import Assignment, ScriptLine
from symsig.syntax import terms, to_text
from symsig.syntax.terms import Term

_GREEK = re.compile(
    "alpha|beta|gamma|delta|epsilon|zeta|eta|theta|kappa|lambda|mu|nu|xi|pi|rho|sigma|tau|phi|chi|psi|omega|Phi"
)
_SIGNS = {"<=": r"\le", ">=": r"\ge", "==": "=", "!=": r"\ne"}
_WORDS = {"and": r"\wedge", "or": r"\vee", "implies": r"\Rightarrow", "iff": r"\Leftrightarrow"}
_LOOSE = (terms.Logic, Quantified, terms.Conditional)
_ATOMS = (terms.Name, terms.Call, terms.Expectation, terms.Number)


def line(line: ScriptLine) -> str:
    """What stands between the keyword of a line and its reasons."""
    names = ", ".join(map(_name, line.names))
    body = r",\ ".join([*map(_assignment, line.assignments), *map(formula, line.terms)])
    label = rf"\ \ ({_text(line.label)})" if line.label else ""
    return r"\text{ with }".join(filter(None, (names, body))) + label


def _assignment(assignment: Assignment) -> str:
    parameters = ", ".join(_name(parameter.name) for parameter in assignment.parameters)
    return f"{_name(assignment.name)}{f'({parameters})' * bool(parameters)} = {formula(assignment.body)}"


def _text(text: str) -> str:
    return rf"\text{{{unicode_to_latex(text, unknown_char_policy='unihex', unknown_char_warning=False)}}}"


def _name(name: str) -> str:
    bare = name.rstrip("'")
    if indexed := re.fullmatch(r"([A-Za-z]+)_?([0-9]+)", bare):
        shown = f"{_name(indexed[1])}_{{{indexed[2]}}}"
    elif _GREEK.fullmatch(bare) or bare == "oo":
        shown = rf"\{bare}" if bare != "oo" else r"\infty"
    else:
        shown = bare if re.fullmatch("[A-Za-z]", bare) else _text(bare)
    return shown + name[len(bare) :]


def _bracketed(term: Term, *kinds: type[Term]) -> str:
    return f"({formula(term)})" if isinstance(term, (*kinds, *_LOOSE)) else formula(term)


def _listed(arguments: Iterable[Term], keywords: Iterable[tuple[str, Term]]) -> str:
    return ", ".join([*map(formula, arguments), *(f"{_name(name)} = {formula(value)}" for name, value in keywords)])


def formula(term: Term) -> str:
    match term:
        case terms.Number():
            return re.sub(r"e(-?\d+)", r" \\cdot 10^{\1}", to_text(term))
        case terms.Name(name):
            return _name(name)
        case terms.Call("abs" | "sqrt" as name, (argument,), (), 0):
            return rf"\sqrt{{{formula(argument)}}}" if name == "sqrt" else rf"\lvert {formula(argument)} \rvert"
        case terms.Call("sum", (body, terms.Comparison("<") as indices), (), 0):
            return rf"\left(\sum_{{{formula(indices)}}} {_bracketed(body, terms.Sum)}\right)"
        case terms.Call(name, arguments, keywords, primes):
            return _name(name + "'" * primes) + f"({_listed(arguments, keywords)})" * bool(arguments or keywords)
        case terms.Expectation(body):
            return rf"\mathrm{{E}}[{formula(body)}]"
        case terms.Sum((first, *rest)):
            signed = [("-", part.operand) if isinstance(part, terms.Negation) else ("+", part) for part in rest]
            return _bracketed(first) + "".join(f" {s} {_bracketed(t, terms.Sum, terms.Negation)}" for s, t in signed)
        case terms.Negation(operand):
            return f"-{_bracketed(operand, terms.Sum, terms.Negation)}"
        case terms.Product((first, *rest)):
            shown = [_bracketed(factor, terms.Sum, terms.Negation) for factor in rest]
            joined = "".join((r" \cdot " if re.match(r"[0-9(]|\\frac", part) else r"\, ") + part for part in shown)
            return _bracketed(first, terms.Sum) + joined
        case terms.Quotient(numerator, denominator):
            return rf"\frac{{{formula(numerator)}}}{{{formula(denominator)}}}"
        case terms.Power(base, exponent):
            is_atom = isinstance(base, _ATOMS) and "^" not in formula(base)
            return f"{{{formula(base) if is_atom else f'({formula(base)})'}}}^{{{formula(exponent)}}}"
        case terms.Conditional(condition, then, otherwise):
            return rf"{_bracketed(then)} \text{{ if }} {formula(condition)} \text{{ else }} {_bracketed(otherwise)}"
    return _statement(term)


def _statement(term: Term) -> str:
    match term:
        case terms.Comparison(operator, left, right):
            return f"{_bracketed(left)} {_SIGNS.get(operator, operator)} {_bracketed(right)}"
        case terms.Logic("not", (operand,)):
            return rf"\neg {_bracketed(operand, terms.Comparison, IsTame, IsWhole, IsPrimitive, Limit)}"
        case terms.Logic(word, operands) if word in _WORDS:
            return rf" \;{_WORDS[word]}\; ".join(map(_bracketed, operands))
        case Quantified(is_universal, names, of_functions, condition, body):
            sign = (r"\forall " if is_universal else r"\exists ") + r"\text{ functions }" * of_functions
            where = rf" \text{{ with }} {formula(condition)}" if condition else ""
            return rf"{sign}{', '.join(map(_name, names))}{where}\colon {formula(body)}"
        case IsTame(function, rate):
            return rf"{_bracketed(function)} \text{{ is {rate}}}"
        case IsWhole(count):
            return rf"{_bracketed(count)} \text{{ is whole}}"
        case IsPrimitive(function, derivative):
            return rf"{_bracketed(function)} \text{{ is a primitive of }} {_bracketed(derivative)}"
        case Limit(body, value, variable, side):
            end = r"\infty" if side > 0 else r"-\infty"
            return rf"\lim_{{{_name(variable)} \to {end}}} {_bracketed(body, terms.Sum)} = {_bracketed(value)}"
    return _text(to_text(term))
