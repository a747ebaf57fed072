"""Real terms exactly as Coq holds them. Nothing is simplified, so that what a tactic will do can be foreseen."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from types import MappingProxyType

from symsig.errors import Undecided

FUNCTIONS = frozenset({"exp", "ln", "sqrt", "sin", "cos", "atan"})
"""Those that CoqInterval encloses."""

_LEVELS = MappingProxyType({"+": 50, "-": 50, "*": 40, "/": 40})  # of Coq's notations; a lower one binds tighter
_SIGN, _POWER, _CALL, _IF = 35, 30, 10, 200


class Outside(Undecided):
    """A claim, or a step of its proof, that cannot be written for Coq."""

    def __init__(self, what: str) -> None:
        super().__init__(f"outside the Coq fragment: {what}")


@dataclass(frozen=True)
class Real:
    """`op` is an operator, `neg`, `if`, the name of a function, or `integer` or `variable` with its `datum`.

    The datum of `^` is the exponent. An `if` has a call that decides a comparison, and two branches.
    """

    op: str
    args: tuple[Real, ...] = ()
    datum: int | str = 0

    def __hash__(self) -> int:
        return hash(self.text)

    def __add__(self, other: Real) -> Real:
        return Real("+", (self, other))

    def __sub__(self, other: Real) -> Real:
        return Real("-", (self, other))

    def __mul__(self, other: Real) -> Real:
        return Real("*", (self, other))

    def __truediv__(self, other: Real) -> Real:
        return Real("/", (self, other))

    def __neg__(self) -> Real:
        return Real("neg", (self,))

    def __pow__(self, exponent: int) -> Real:
        return Real("^", (self,), exponent)

    def __str__(self) -> str:
        return self.text

    @cached_property
    def variables(self) -> frozenset[str]:
        own = [str(self.datum)] if self.op == "variable" else []
        return frozenset(own).union(*(arg.variables for arg in self.args))

    @cached_property
    def text(self) -> str:
        match self.op, self.args:
            case "integer" | "variable", _:
                return str(self.datum)
            case "neg", (operand,):  # Coq reads -5 as one numeral, which is another term than -(5)
                return f"-({operand})" if operand.op == "integer" else f"- {operand.within(_CALL)}"
            case "^", (base,):
                return f"{base.within(_CALL)} ^ {self.datum}"
            case "if", (test, then, otherwise):
                return f"if {test} then {then.operand} else {otherwise}"
            case op, (left, right) if op in _LEVELS:
                return f"{left.within(_LEVELS[op])} {op} {right.within(_LEVELS[op] - 1)}"
        return " ".join([self.op, *(arg.within(0) for arg in self.args)])

    def within(self, level: int) -> str:
        """The text, in brackets if it binds less tightly than this."""
        if self.args:
            own = {**_LEVELS, "neg": _SIGN, "^": _POWER, "if": _IF}.get(self.op, _CALL)
        else:
            own = _SIGN if self.text.startswith("-") else 0
        return self.text if own <= level else f"({self.text})"

    @property
    def operand(self) -> str:
        """As one side of a comparison."""
        return self.within(_LEVELS["+"])

    def parts(self) -> Iterator[Real]:
        """The inner ones first."""
        for arg in self.args:
            yield from arg.parts()
        yield self

    def replaced(self, values: Mapping[Real, Real]) -> Real:
        if self in values or not self.args:
            return values.get(self, self)
        return Real(self.op, tuple(arg.replaced(values) for arg in self.args), self.datum)


def rational(value: Fraction | int) -> Real:
    top = Real("integer", datum=value.numerator)
    return top if value.denominator == 1 else top / rational(value.denominator)


def variable(name: str) -> Real:
    return Real("variable", datum=name)


def call(name: str, *args: Real) -> Real:
    return Real(name, args)


ZERO, ONE, TWO, PI = rational(0), rational(1), rational(2), Real("PI")


@dataclass(frozen=True)
class Relation:
    """`operator` is one of `<  <=  =  <>  >=  >`."""

    left: Real
    operator: str
    right: Real

    def __str__(self) -> str:
        return f"{self.left.operand} {self.operator} {self.right.operand}"

    def replaced(self, values: Mapping[Real, Real]) -> Relation:
        return Relation(self.left.replaced(values), self.operator, self.right.replaced(values))

    @property
    def opposite(self) -> Relation:
        operator = {"<": ">=", "<=": ">", "=": "<>", "<>": "=", ">=": "<", ">": "<="}[self.operator]
        return Relation(self.left, operator, self.right)

    @property
    def signs(self) -> list[Sign]:
        """An equation says both of its two, and `<>` says one of them."""
        is_strict = "=" not in self.operator
        pairs = {"<": (self.right, self.left), ">": (self.left, self.right)}
        return [Sign(a - b, is_strict) for way, (a, b) in pairs.items() if way in self.operator or self.operator == "="]


@dataclass(frozen=True)
class Sign:
    """That the term is positive or, unless `is_strict`, zero."""

    term: Real
    is_strict: bool

    def __str__(self) -> str:
        return f"0 {'<' if self.is_strict else '<='} {self.term.operand}"

    @property
    def opposite(self) -> Sign:
        return Sign(-self.term, not self.is_strict)
