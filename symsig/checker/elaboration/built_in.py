"""The functions that a script may call without defining them. This module is trusted.

One that is made of arithmetic and conditionals is written out. Any other stays a name, with its formula behind it.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache, reduce
from types import MappingProxyType

from symsig.checker.elaboration.reminders import bare, evaluating
from symsig.checker.kernel.nodes import EXP, FLOOR, LOG, ONE, ZERO, Node, Refused, X, curve, equal, make, number
from symsig.checker.kernel.normal import normal
from symsig.language.names import vocabulary
from symsig.syntax import terms, to_text
from symsig.syntax.terms import Term
from symsig.syntax.traversal import names, walk

MAX_POWER = 64

_QUANTITIES = ("tv", "C", "lipschitz", "sup", "inf", "alpha_plus", "alpha_minus")
_FUNCTIONS = MappingProxyType(
    {
        "abs": curve(abs(X)),
        "sqrt": curve(make("root", X)),
        "sign": curve(make("if", make("<", X, ZERO), number(-1), make("if", make("<", ZERO, X), ONE, ZERO))),
        "exp": curve(EXP(X)),
        "floor": curve(FLOOR(X)),
        "log": curve(LOG(X)),
        "ln": curve(LOG(X)),
    }
)


class Undeclared(Refused):
    """A name has no meaning."""

    def __init__(self, name: str, advice: str) -> None:
        super().__init__(f"{name} is not declared{advice}")
        self.name = name


@dataclass(frozen=True)
class WrittenOut:
    """A function as a `formula` in x and in the names of its `settings`, whose values the script gives."""

    formula: Term
    settings: Mapping[str, Term]


def is_built_in(name: str) -> bool:
    return name in _QUANTITIES or name in _FUNCTIONS or vocabulary.function_name(name) is not None


def power(base: Node, exponent: Node) -> Node:
    return evaluating([base, exponent], _power(base, bare(exponent)))


def _power(base: Node, exponent: Node) -> Node:
    """Whole and half powers are products. Any other is exp(r log t), which leaves negative t undefined."""
    value = normal(exponent).data
    if bare(base) == EXP(ONE):
        return EXP(exponent)
    if exponent.variables or not isinstance(value, Fraction) or value.denominator > 2:
        at_zero = make("if", equal(exponent, ZERO), ONE, make("if", make("<", ZERO, exponent), ZERO, ONE / ZERO))
        at_zero = ZERO if not exponent.variables and isinstance(value, Fraction) and value > 0 else at_zero
        return make("if", equal(base, ZERO), at_zero, EXP(exponent * LOG(base)))
    if any(part.op not in ("number", "add", "multiply", "inverse") for part in exponent.walk()) or _hides_zero(
        exponent
    ):
        raise Refused("an exponent is a plain number, or a term with a variable")
    if bare(base) == number(10) and value.denominator == 1 and abs(value) <= 1000:
        return number(Fraction(10) ** int(value))
    if abs(value) > MAX_POWER:
        raise Refused(f"a power passes the limit of {MAX_POWER}")
    factor = make("root", base) if value.denominator == 2 else base
    product = make("multiply", *[factor] * abs(value.numerator)) if value else ONE + ZERO * base
    return ONE / product if value < 0 else product


def _hides_zero(exponent: Node) -> bool:
    return any(part.op == "inverse" and normal(part.args[0]) == ZERO for part in exponent.walk())


def is_extreme(call: terms.Call) -> bool:
    return call.name in ("min", "max") and len(call.arguments) > 1 and not (call.keywords or call.primes)


def extreme(name: str, values: Sequence[Node]) -> Node:
    return reduce(lambda u, v: _chosen(name, u, v), values)


def is_quantity(call: terms.Call) -> bool:
    return call.name in _QUANTITIES and bool(call.arguments)


def quantity(call: terms.Call, declared: Collection[str]) -> Node:
    """A number of a concrete function, such as tv(gelu)."""
    from symsig.checker.elaboration import concrete

    _require_concrete(call, declared)
    return concrete.constant(call)


def function(call: terms.Call, declared: Collection[str]) -> Node | WrittenOut:
    """The function of its first argument that a call names, without its primes."""
    if call.name == "E":
        raise Refused("a mean has square brackets, as in E[phi(G)]")
    if not call.arguments:
        raise Undeclared(to_text(call).removesuffix("()"), ", or lacks its argument")
    is_simple = call.name in _FUNCTIONS and len(call.arguments) == 1 and not call.keywords
    return _FUNCTIONS[call.name] if is_simple else _from_the_catalogue(call, declared)


def _chosen(name: str, u: Node, v: Node) -> Node:
    return make("if", make("<", v, u), *((u, v) if name == "max" else (v, u)))


def _require_concrete(call: terms.Call, declared: Collection[str]) -> None:
    called_names = [part.name for part in walk(call) if isinstance(part, terms.Call)]
    for name in [*called_names, *(part.name for part in names(call))]:
        if name != "x" and name in declared:
            raise Refused(f"{call.name} is computed from numbers and catalogue names alone, so it cannot take {name}")


@lru_cache(maxsize=256)
def _written_out(call: str) -> Term:
    from symsig.activation.reading.sources import read

    return read(call).term


def _from_the_catalogue(call: terms.Call, declared: Collection[str]) -> Node | WrittenOut:
    from symsig.checker.elaboration import concrete

    if not vocabulary.function_name(call.name):
        raise Undeclared(call.name, f"; check its spelling, or add 'function {call.name}'")
    if call.name not in _FUNCTIONS and vocabulary.function_name(call.name) in vocabulary.STEPS_AND_TABLES:
        raise Refused(f"a script has no {call.name}; write it with floor(t) or with conditionals")
    settings = [*call.arguments[1:], *(value for _, value in call.keywords)]
    named = {f"p_{index}": setting for index, setting in enumerate(settings) if not isinstance(setting, terms.Text)}
    places = [terms.Name(f"p_{index}") if f"p_{index}" in named else setting for index, setting in enumerate(settings)]
    keywords = tuple(
        (name, place) for (name, _), place in zip(call.keywords, places[len(call.arguments) - 1 :], strict=True)
    )
    generic = terms.Call(call.name, (terms.Name("x"), *places[: len(call.arguments) - 1]), keywords)
    core = _written_out(to_text(generic))
    if all(part.name in ("min", "max", "abs", "sign") for part in walk(core) if isinstance(part, terms.Call)):
        return WrittenOut(core, named)
    for setting in settings:
        _require_concrete(replace(call, arguments=(setting,), keywords=()), declared)
        if any(part.name == "x" for part in names(setting)):
            raise Refused(f"the parameters of {call.name} are numbers")
    return curve(
        concrete.function(to_text(replace(call, arguments=(terms.Name("x"), *call.arguments[1:]), primes=0)))(X)
    )
