"""A certificate: a claim as text, and a proof as JSON. docs/certificates.md describes the format.

The statement comes from the text alone. Everything else is a hint, which is only ever matched against the records of
`steps` and rebuilt through the constructors of expressions.
"""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, fields, is_dataclass
from fractions import Fraction
from functools import cache
from types import MappingProxyType, NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

from symsig.errors import InputError, Undecided
from symsig.language.claims import read_claim
from symsig.runtime.budget import spend
from symsig.syntax.limits import MAX_LENGTH
from symsig.verify.algebra import expressions, functions
from symsig.verify.algebra.expressions import BOUND, INTEGRALS, Expr
from symsig.verify.algebra.signs import RELATIONS, Signs
from symsig.verify.bounds.enclosures import isolated
from symsig.verify.judge import Judgement, Rejected, judge
from symsig.verify.rules import steps
from symsig.verify.rules.assumptions import RELATION_OF
from symsig.verify.rules.moves import require
from symsig.verify.rules.steps import Proof

SCHEMA = 1
MAX_BYTES = 8_000_000
NEGATION = "it is false that "
"""A refutation claims this of the claim that it refutes, so whatever is verified is true."""

_KINDS = MappingProxyType(
    {base: {kind.__name__.lower(): kind for kind in base.__subclasses__()} for base in (steps.Step, steps.Lemma)}
)
_RATIONAL = re.compile(
    r"(-?(?:[0-9]{1,4000}|0x[0-9a-f]{1,33000}))(?:/([1-9][0-9]{0,3999}|0x[1-9a-f][0-9a-f]{0,33000}))?"
)
_LONGEST_NAME = 2 * MAX_LENGTH  # the text of a quantity, which may hold a table


@dataclass(frozen=True)
class Certificate:
    claim: str
    proof: Proof

    def to_data(self) -> dict[str, object]:
        writer = _Writer()
        proof = writer.written(self.proof)
        return {"schema": SCHEMA, "claim": self.claim, "expressions": writer.rows, "proof": proof}

    def to_json(self) -> str:
        return json.dumps(self.to_data(), separators=(",", ":")) + "\n"

    def judgement(self) -> Judgement:
        """Raises `Rejected` unless the proof establishes the claim that the text states."""
        try:
            claim = read_claim(self.claim.removeprefix(NEGATION))
        except InputError as error:
            raise Rejected(f"its claim cannot be read: {error.message}") from None
        if self.claim.startswith(NEGATION) != isinstance(self.proof.step, steps.Witness):
            raise Rejected("its proof is for the opposite verdict")
        return judge(claim, self.proof)


def document(content: bytes | str) -> dict[str, Any]:
    """The JSON object of a certificate. Raises `Rejected` for anything else."""
    if len(content) > MAX_BYTES:
        raise Rejected(f"it is larger than the limit of {MAX_BYTES:,} bytes")
    try:
        data = json.loads(content)
    except (ValueError, RecursionError):
        raise Rejected("it is not JSON, or is cut short") from None
    if not isinstance(data, dict) or not isinstance(data.get("claim"), str):
        raise Rejected('it is not a certificate, which is a JSON object with a "claim"')
    if type(data.get("schema")) is not int or data["schema"] != SCHEMA:
        raise Rejected(f'its "schema" is not {SCHEMA}, the only one that this version of symsig reads')
    return data


def read(data: dict[str, Any]) -> Certificate:
    try:
        reader = _Reader()
        for row in reader.read(data["expressions"], list):
            reader.table.append(reader.expression(*reader.read(row, list)))
        return Certificate(data["claim"], reader.read(data["proof"], Proof))
    except (Undecided, LookupError, TypeError, ValueError, RecursionError) as fault:
        raise Rejected("it is damaged" + (f": {fault}" if isinstance(fault, Undecided) else "")) from None


@cache
def _fields(kind: type) -> dict[str, Any]:
    return get_type_hints(kind)


class _Writer:
    def __init__(self) -> None:
        self.rows: list[list[object]] = []
        self._indices: dict[Expr, int] = {}

    def written(self, value: Any) -> Any:
        if isinstance(value, Expr):
            return self._index(value)
        if isinstance(value, frozenset):
            return RELATION_OF[value]
        if isinstance(value, tuple):
            return [self.written(item) for item in value]
        if not is_dataclass(value):
            return value
        kind = {"kind": type(value).__name__.lower()} if isinstance(value, steps.Step | steps.Lemma) else {}
        return kind | {field.name: self.written(getattr(value, field.name)) for field in fields(value)}

    def _index(self, expr: Expr) -> int:
        if expr not in self._indices:
            data = [item if isinstance(item, str) else _rational_text(Fraction(item)) for item in expr.data]
            self.rows.append([expr.op, [self._index(arg) for arg in expr.args], data])
            self._indices[expr] = len(self.rows) - 1
        return self._indices[expr]


def _rational_text(value: Fraction) -> str:
    top, bottom = (str(n) if n.bit_length() < 13_000 else hex(n) for n in value.as_integer_ratio())
    return top if bottom == "1" else f"{top}/{bottom}"


class _Reader:
    def __init__(self) -> None:
        self.table: list[Expr] = []

    def read(self, data: Any, kind: Any) -> Any:
        spend(2)
        if get_origin(kind) is UnionType:
            return None if data is None else self.read(data, next(k for k in get_args(kind) if k is not NoneType))
        if kind == Signs:
            return RELATIONS[self.read(data, str)]
        if get_origin(kind) is tuple:
            return tuple([self.read(item, get_args(kind)[0]) for item in self.read(data, list)])
        if kind is Expr:
            require(self.read(data, int) >= 0, "an index is negative")
            return self.table[data]
        if is_dataclass(kind):
            kind = _KINDS[kind][self.read(data, dict)["kind"]] if kind in _KINDS else kind  # type: ignore[index]
            return kind(**{name: self.read(self.read(data, dict)[name], own) for name, own in _fields(kind).items()})
        require(type(data) is kind, "an entry has the wrong type")
        return data

    def expression(self, op: Any, indices: Any, items: Any) -> Expr:
        args, texts = self.read(indices, tuple[Expr, ...]), self.read(items, tuple[str, ...])
        if op == "named" and len(texts) == len(args) + 1 and len(texts[0]) <= _LONGEST_NAME:
            require(all(map(str.isidentifier, texts[1:])), "a variable has no name")
            return expressions.node(op, *(arg + 0 for arg in args), data=texts)
        is_named = op in ("variable", "given")
        name, data = texts[0] if is_named else "", [_rational(text) for text in texts[is_named:]]
        require(op in INTEGRALS or not any(arg.infinity for arg in args), "an expression holds an infinity")
        match self.read(op, str), args, data:
            case "number", (), [value]:
                return expressions.number(value)
            case "variable", (), [] if name == BOUND or name.isidentifier():
                return expressions.variable(name)
            case "pi", (), []:
                return expressions.PI
            case "infinity", (), [side]:
                return expressions.infinity(int(side))
            case "given", (), [low, high] if low <= high and len(name) <= _LONGEST_NAME:
                return expressions.node("given", data=(name, low, high))
            case "sum" | "product", _, _:
                build = expressions.combination if op == "sum" else expressions.product
                return build(zip(args, data, strict=True))
            case "max", (first, second), []:
                return expressions.node("max", first, second)
            case "root", (equation,), [low, high]:
                return isolated(equation, low, high)
            case "gaussian" | "integral", (body, low, high), []:
                return functions.integral(op, body, low, high)
            case _, (argument,), []:
                return functions.apply(op[:40], argument)
        raise Undecided("an expression is of no known kind")


def _rational(text: str) -> Fraction:
    if not (match := _RATIONAL.fullmatch(text)):
        raise Undecided("a number is not a fraction")
    spend(len(text) ** 2 // 10_000)
    return Fraction(*(int(part, 16 if "x" in part else 10) for part in match.groups("1")))
