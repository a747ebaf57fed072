"""A claim in Coq's words. Each function that it names becomes a definition, made from that function's formula."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import reduce
from operator import mul
from types import MappingProxyType

from symsig.language import claims
from symsig.language.calls import tables
from symsig.language.names import conventions, mathematical, vocabulary
from symsig.report.coq.cells import fraction
from symsig.report.coq.reals import FUNCTIONS, ONE, PI, TWO, ZERO, Outside, Real, Relation, call, rational, variable
from symsig.syntax import parse_claim, terms, to_text
from symsig.syntax.terms import Term

_LARGEST_EXPONENT = 1000  # Coq counts an exponent in unary
_LONGEST_TERM = 20_000  # characters, once it is unfolded
_PLAIN_NAME = re.compile(r"(?!R$)[A-Za-z]\d*|alpha|beta|gamma|theta|sigma|mu|eps")
_SPELLINGS = MappingProxyType({"log": "ln", "abs": "Rabs", "max": "Rmax", "min": "Rmin", "asinh": "arcsinh"})
_U, _V = variable("u"), variable("v")


def _if(test: str, left: Real, right: Real, then: Real, otherwise: Real) -> Real:
    return call("if", call(test, left, right), then, otherwise)


@dataclass(frozen=True)
class Definition:
    parameters: tuple[Real, ...]
    body: Real


# As Coq's library defines them, but for tanh: `tanh_by_exp` gives it a form with closer enclosures.
_LIBRARY = MappingProxyType(
    {
        "Rabs": Definition((_U,), call("if", call("Rcase_abs", _U), -_U, _U)),
        "Rmax": Definition((_U, _V), _if("Rle_dec", _U, _V, _V, _U)),
        "Rmin": Definition((_U, _V), _if("Rle_dec", _U, _V, _U, _V)),
        "sinh": Definition((_U,), (call("exp", _U) - call("exp", -_U)) / TWO),
        "cosh": Definition((_U,), (call("exp", _U) + call("exp", -_U)) / TWO),
        "tanh": Definition((_U,), ONE - TWO / (call("exp", TWO * _U) + ONE)),
        "tan": Definition((_U,), call("sin", _U) / call("cos", _U)),
        "arcsinh": Definition((_U,), call("ln", _U + call("sqrt", _U**2 + ONE))),
    }
)

# Coq's own Rpower is 1 at a base of 0. At a negative base the exponent is whole, and the cosine is its sign.
_AT_ZERO = _if("Req_EM_T", _V, ZERO, ONE, ZERO)
_BELOW_ZERO = call("cos", PI * _V) * call("exp", _V * call("ln", -_U))
_POWER = _if("Rlt_dec", ZERO, _U, call("exp", _V * call("ln", _U)), _if("Rlt_dec", _U, ZERO, _BELOW_ZERO, _AT_ZERO))
_SIGN = _if("Rlt_dec", ZERO, _U, ONE, _if("Rlt_dec", _U, ZERO, rational(-1), ZERO))
_OWN = MappingProxyType({"power": Definition((_U, _V), _POWER), "sign": Definition((_U,), _SIGN)})


def identifiers(names: Iterable[str]) -> dict[str, str]:
    """A different one for each name. All but the plainest end in _, as no keyword does, and no name in a proof."""
    chosen: dict[str, str] = {}
    for name in names:
        letters = (c if c.isascii() else unicodedata.name(c, "u").split()[-1].lower() for c in name)
        word = re.sub(r"[^A-Za-z0-9_]", "_", "".join(letters))
        word += "" if _PLAIN_NAME.fullmatch(word) else "_"
        while word in chosen.values():
            word += "_"
        chosen[name] = word
    return chosen


class Statement:
    """The `links` hold wherever the `conditions` do. `names` has the identifier of each variable."""

    def __init__(self, text: str) -> None:
        self.definitions: dict[str, Definition] = {}
        self.names = identifiers(claims.read_claim(text).variables)
        scope = {name: variable(word) for name, word in self.names.items()}
        whole = claims.marked(claims.explicit_term(parse_claim(text, claims.role), text, {}))
        claim, ranges = (whole.claim, [whole.condition]) if isinstance(whole, terms.Ranged) else (whole, [])
        self.links = [self._relation(part, scope) for part in claims.conjuncts(claim)]
        self.conditions = [self._relation(part, scope) for each in ranges for part in claims.conjuncts(each)]

    def __str__(self) -> str:
        binder = f"forall {' '.join(self.names.values())} : R, " if self.names else ""
        return binder + " -> ".join([*_chains(self.conditions), " /\\ ".join(_chains(self.links))])

    @property
    def unfolding(self) -> str:
        """The tactic that does what `unfolded` does."""
        bodies = [definition.body for definition in self.definitions.values()]
        sides = [side for relation in self.links + self.conditions for side in (relation.left, relation.right)]
        used = {part.op for term in bodies + sides for part in term.parts()}
        names = [*self.definitions, *(name for name in _LIBRARY if name in used - {"tanh"})]
        tactics = [f"cbv beta delta [{' '.join(names)}]"] * bool(names) + ["rewrite ?tanh_by_exp"] * ("tanh" in used)
        return "; ".join(tactics) or "idtac"

    def unfolded(self, relation: Relation) -> Relation:
        return Relation(self._unfolded(relation.left), relation.operator, self._unfolded(relation.right))

    def _unfolded(self, term: Real) -> Real:
        args = tuple(map(self._unfolded, term.args))
        if definition := self.definitions.get(term.op) or _LIBRARY.get(term.op):
            term = self._unfolded(definition.body).replaced(dict(zip(definition.parameters, args, strict=True)))
        else:
            term = Real(term.op, args, term.datum)
        if len(term.text) > _LONGEST_TERM:
            raise Outside(f"a term that unfolds to more than {_LONGEST_TERM:,} characters")
        return term

    def _relation(self, term: Term, scope: Mapping[str, Real]) -> Relation:
        if not isinstance(term, terms.Comparison):
            raise Outside(f"{to_text(term)}, which is not one comparison")
        operator = {"==": "=", "!=": "<>"}.get(term.operator, term.operator)
        return Relation(self._real(term.left, scope), operator, self._real(term.right, scope))

    def _real(self, term: Term, scope: Mapping[str, Real]) -> Real:
        def of(part: Term) -> Real:
            return self._real(part, scope)

        match term:
            case terms.Number(value):
                return rational(value)
            case terms.Negation(terms.Number(value)):
                return rational(-value)
            case terms.Name(name):
                return scope[name] if name in scope else {"pi": PI, "e": call("exp", ONE)}[name]
            case terms.Negation(operand):
                return -of(operand)
            case terms.Sum((first, *rest)):
                total = of(first)
                for part in rest:
                    total = total - of(part.operand) if isinstance(part, terms.Negation) else total + of(part)
                return total
            case terms.Product(factors):
                return reduce(mul, map(of, factors))
            case terms.Quotient(numerator, denominator):
                return of(numerator) / of(denominator)
            case terms.Power(terms.Name("e"), exponent):
                return call("exp", of(exponent))
            case terms.Power(base, exponent):
                return self._power(of(base), of(exponent))
            case terms.Conditional(condition, then, otherwise):
                return self._branching(condition, of(then), of(otherwise), scope)
            case terms.Comparison() | terms.Logic() if _is_condition(term):
                return self._branching(term, ONE, ZERO, scope)
            case terms.Call(name, primes=0) if name in tables.NAMES:
                return self._real(tables.written_out(term, ""), scope)
            case terms.Call(primes=0):
                return self._call(term, scope)
            case terms.Call() | terms.Derivative():
                raise Outside(f"the derivative {to_text(term)}")
            case terms.Quantity(label=label) | terms.Mean(label=label):
                raise Outside(f"the quantity {label}")
            case terms.Infinity():
                raise Outside("infinity")
        raise Outside(to_text(term))

    def _power(self, base: Real, exponent: Real) -> Real:
        n = fraction(exponent)
        if n is None or n.denominator > 2:
            self.definitions.setdefault("power", _OWN["power"])
            return call("power", base, exponent)
        if abs(n) > _LARGEST_EXPONENT:
            raise Outside(f"an exponent above {_LARGEST_EXPONENT}")
        root = call("sqrt", base) if n.denominator == 2 else base
        size = root if abs(n.numerator) == 1 else root ** abs(n.numerator)
        return ONE / size if n < 0 else size

    def _branching(self, condition: Term, then: Real, otherwise: Real, scope: Mapping[str, Real]) -> Real:
        match condition:
            case terms.Logic("not", (operand,)):
                return self._branching(operand, otherwise, then, scope)
            case terms.Logic("and", operands):
                return reduce(lambda rest, part: self._branching(part, rest, otherwise, scope), operands[::-1], then)
            case terms.Logic("or", operands):
                return reduce(lambda rest, part: self._branching(part, then, rest, scope), operands[::-1], otherwise)
            case terms.Comparison(operator, left, right):
                sides = self._real(left, scope), self._real(right, scope)
                test = {"<": "Rlt_dec", "<=": "Rle_dec"}.get(operator.replace(">", "<"), "Req_EM_T")
                branches = (otherwise, then) if operator == "!=" else (then, otherwise)
                return call("if", call(test, *(sides[::-1] if ">" in operator else sides)), *branches)
        return _if("Req_EM_T", self._real(condition, scope), ZERO, otherwise, then)

    def _call(self, term: terms.Call, scope: Mapping[str, Real]) -> Real:
        name, args = _SPELLINGS.get(term.name, term.name), [self._real(part, scope) for part in term.arguments]
        if name in ("Rmax", "Rmin"):
            return reduce(lambda first, second: call(name, first, second), args)
        if name in _OWN:
            self.definitions.setdefault(name, _OWN[name])
        elif name in FUNCTIONS or name in _LIBRARY:
            pass
        elif name in mathematical.PRIMITIVES:
            raise Outside(f"the function {name}")
        elif name in mathematical.DERIVED:
            function = vocabulary.definition(mathematical.DERIVED[name])
            if isinstance(function, terms.Function):
                self._define(name, dict(function.parameters), function.body)
        else:
            entry = vocabulary.entry_named()[name]
            values = conventions.parameter_values(entry, dict(term.keywords), term.span)
            self._define(name, [*entry.parameters, "x"], vocabulary.definition(entry.formula))
            args = [*(self._real(values[parameter], scope) for parameter in entry.parameters), *args]
        return call(name, *args)

    def _define(self, name: str, parameters: Iterable[str], formula: Term) -> None:
        if name not in self.definitions:
            scope = {parameter: variable(word) for parameter, word in identifiers(parameters).items()}
            self.definitions[name] = Definition(tuple(scope.values()), self._real(formula, scope))


def _is_condition(term: Term) -> bool:
    """Whether its value is 1 or 0. `a or b` of other numbers is one of them."""
    return isinstance(term, terms.Comparison) or (
        isinstance(term, terms.Logic) and all(map(_is_condition, term.operands))
    )


def _chains(relations: list[Relation]) -> list[str]:
    """With a <= b and b < c as a <= b < c, which is Coq's notation for their conjunction."""
    texts: list[str] = []
    middle = None
    for relation in relations:
        is_rising = relation.operator in ("<", "<=")
        if is_rising and relation.left == middle:
            texts[-1] += f" {relation.operator} {relation.right.operand}"
            middle = None
        else:
            texts.append(str(relation))
            middle = relation.right if is_rising else None
    return texts
