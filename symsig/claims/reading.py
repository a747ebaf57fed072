"""From text to a closed term or a claim, in core terms with quantities, expectations and infinities among them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from types import MappingProxyType

import sympy

from symsig.activation.pieces.cuts import Known
from symsig.activation.reading.sources import given_values
from symsig.claims.scopes import Mean, Quantity, free_variables
from symsig.errors import InputError
from symsig.language import variables
from symsig.language.calls.arguments import CallSite
from symsig.language.calls.frameworks import Path
from symsig.language.lowering import lower
from symsig.language.magnitudes import check_magnitudes
from symsig.language.names import moments, vocabulary
from symsig.language.resolving import Binding, Resolver, Scope
from symsig.syntax import parse, parse_claim, to_text
from symsig.syntax.lexing.characters import GREEK
from symsig.syntax.lexing.ranges import INFINITY
from symsig.syntax.lexing.words import Role
from symsig.syntax.terms import Call, Comparison, Derivative, Expectation, Function, Logic, Name, Number, Ranged, Term
from symsig.syntax.traversal import check_extent, map_children, mentions, names, walk

MOMENTS = tuple(name for name, row in moments.MOMENTS.items() if not row.rate_of)
EXTREMES = ("sup", "inf", "lipschitz")

# The arguments of each quantity after its function.
_SLOTS = MappingProxyType(
    dict.fromkeys(MOMENTS, ("sigma", "mean|mu"))
    | dict.fromkeys(EXTREMES, ("low", "high"))
    | dict.fromkeys(("tv", "C", "alpha_plus", "alpha_minus"), ())
    | {"kernel": ("sigma1", "sigma2", "c")}
)
_SPELLINGS = MappingProxyType(
    {vocabulary.key(name): name for name in _SLOTS if name != "C"}
    | {"lip": "lipschitz", "supremum": "sup", "infimum": "inf"}
)
_X = Binding(Name("x"), is_outside=True)


@dataclass(frozen=True)
class Link:
    """One comparison of a claim, and its text as it was read."""

    comparison: Comparison
    text: str


@dataclass(frozen=True)
class Claim:
    """Every link holds at all values of the variables at which every condition does."""

    source: str
    text: str
    links: tuple[Link, ...]
    conditions: tuple[Term, ...]
    variables: tuple[str, ...]


class Unsupported(InputError):
    """A well-formed claim of a kind that the prover does not take on."""


def read_term(source: str, parameters: Mapping[str, object] | None = None) -> tuple[str, Term]:
    """The text as it was read, and a core term without a free variable."""
    explicit = _explicit(parse(_text(source, "term", "1/sqrt(m2(silu, 1))"), _role), source, parameters)
    core = _core(explicit, source)
    for name, node in free_variables(core).items():
        advice = f"Add 'where {name} = 1'" + (", or type a quantity such as sup(...)." if name == "x" else ".")
        raise InputError(f"{name} has no value, and a term needs one. {advice}", source, node.span)
    if isinstance(explicit, Comparison | Logic):
        raise InputError("This is a claim, not a term. Use symsig prove.", source, explicit.span)
    return to_text(explicit), core


def read_claim(source: str, parameters: Mapping[str, object] | None = None) -> Claim:
    explicit = _explicit(parse_claim(_text(source, "claim", "tanh(x) < x for x > 0"), _role), source, parameters)
    statement = explicit.claim if isinstance(explicit, Ranged) else explicit
    ranges = list(_conjuncts(explicit.condition)) if isinstance(explicit, Ranged) else []
    for condition in ranges:
        if not isinstance(condition, Comparison | Logic):
            raise InputError("A range is a condition, such as x > 0 or x in [-6, 6].", source, condition.span)
    conditions = tuple(_core(condition, source) for condition in ranges)
    declared = {name: node for condition in conditions for name, node in free_variables(condition).items()}

    links = []
    for part in _conjuncts(statement):
        if isinstance(part, Logic):
            raise Unsupported(f"'{part.operator}' between comparisons is not supported: join them with 'and' only")
        if not isinstance(core := _core(part, source, frozenset(declared)), Comparison):
            message = (
                "A claim compares two terms with <, <=, ==, !=, >= or >. For the value of a term, use symsig eval."
            )
            raise InputError(message, source, part.span)
        links.append(Link(core, to_text(part)))
    free = tuple({name: None for link in links for name in free_variables(link.comparison)})
    for name in sorted(declared.keys() - set(free)):
        advice = "To bound the x of an extreme, type sup(f, low, high)." if name == "x" else "Check its spelling."
        raise InputError(f"{name} has a range, but is not free in the claim. {advice}", source, declared[name].span)
    return Claim(source, to_text(explicit), tuple(links), conditions, free)


def _text(source: object, what: str, example: str) -> str:
    if not isinstance(source, str):
        raise InputError(f"A {what} is text, such as '{example}', and cannot be a {type(source).__name__}.")
    if not source.strip():
        raise InputError(f"The {what} is empty. Type one such as {example}.")
    return source


def _quantity_name(spelling: str) -> str | None:
    return "C" if spelling == "C" else _SPELLINGS.get(vocabulary.key(spelling))


def _role(name: str) -> Role:
    return "unknown" if _quantity_name(name) else vocabulary.role(name)


def _conjuncts(term: Term) -> Iterator[Term]:
    if isinstance(term, Logic) and term.operator == "and":
        yield from (part for operand in term.operands for part in _conjuncts(operand))
    else:
        yield term


def _explicit(typed: Term, source: str, parameters: Mapping[str, object] | None) -> Term:
    outside = {name: Binding(value, is_outside=True) for name, value in given_values(parameters or {}).items()}
    explicit = _Resolver(source).resolve(typed, {**outside, "x": _X})
    for name, binding in outside.items():
        if not binding.is_used:
            raise InputError(f"A value is given for {name}, but the text has no such name. Remove the value.", source)
    check_extent(explicit, source)
    return explicit


class _Resolver(Resolver):
    """Leaves a quantity as a call whose first argument is an explicit term in x."""

    def resolve(self, term: Term, scope: Scope, outermost: bool = False) -> Term:
        if isinstance(term, Expectation):
            self._refuse_capture(term.body, scope, "G")
            return replace(term, body=self.resolve(term.body, {n: b for n, b in scope.items() if n != "G"}))
        if isinstance(term, Name) and term.name.lower() in INFINITY and term.name not in scope:
            return Name("inf", span=term.span)
        if isinstance(term, Call) and term.name not in scope and (name := _quantity_name(term.name)):
            return self._quantity(name, term, scope)
        return super().resolve(term, scope, outermost)

    def _quantity(self, name: str, call: Call, scope: Scope) -> Term:
        site = CallSite(name, Path(name), call.arguments, call.keywords, self.source, call.span)
        if call.primes:
            raise site.error(f"A prime goes on the function, as in {name}(gelu').")
        slots = [slot.partition("|")[0] for slot in _SLOTS[name]]
        values = site.bound(["f", *_SLOTS[name]], 4 if name == "kernel" else 1)
        if name in MOMENTS:
            if not {"sigma", "mean"} - values.keys() and (error := site.comma_error()):
                raise error
            values.setdefault("sigma", Number(Fraction(1), span=call.span))
        elif name in EXTREMES and len(values) == 2:
            raise site.error(f"An interval has two ends. Type {name}(f) or {name}(f, low, high); an end may be inf.")
        self._refuse_capture(values["f"], scope, "x")
        function = self.resolve(variables.named_function(values["f"]), {**scope, "x": _X}, outermost=True)
        if not mentions(function, "x") and (others := variables.parameters_of(function)):
            known = vocabulary.role(others[0].name) == "value"
            advice = f"Type the function of {name} in x." if known else vocabulary.unknown_name(others[0].name)
            raise InputError(advice, self.source, others[0].span)
        arguments = (self.resolve(values[slot], scope) for slot in slots if slot in values)
        return Call(name, (function, *arguments), span=call.span)

    def _refuse_capture(self, body: Term, scope: Scope, bound: str) -> None:
        """The argument of a function that the text defines keeps the meaning that it has at the call."""
        for node in names(body):
            binding = scope.get(node.name)
            is_argument = binding and not (binding.scope or isinstance(binding.value, Function)) and node.name != bound
            if binding and is_argument and mentions(binding.value, bound):
                message = f"{node.name} stands for a term in {bound}, which has another meaning here. Rename one."
                raise InputError(message, self.source, node.span)


def _core(explicit: Term, source: str, declared: frozenset[str] | None = None) -> Term:
    def marked(term: Term) -> Term:
        if term == Name("inf"):
            return Known(sympy.oo, span=term.span)
        inner = map_children(term, marked)
        if isinstance(inner, Expectation):
            return Mean(inner.body, to_text(term), span=term.span)
        if isinstance(inner, Call) and inner.name in _SLOTS:
            return Quantity(inner.name, inner.arguments[0], inner.arguments[1:], to_text(term), span=term.span)
        return inner

    term = marked(explicit)
    variables.check_leftovers(term, source)
    core = lower(term, source)
    check_magnitudes(core, source)
    _check_variables(core, source, declared)
    return core


def _check_variables(core: Term, source: str, declared: frozenset[str] | None) -> None:
    for node in walk(core):
        if isinstance(node, Derivative) and (inside := free_variables(node.function)) and "x" not in inside:
            message = "derivative(formula, point) differentiates a formula in x. Type derivative(x^2, t)."
            raise InputError(message, source, node.span)
        if isinstance(node, Expectation) and (inside := free_variables(node.body)):
            if others := [name for name in inside if name[0] == "G" and name[1:].lstrip("_").isdigit()]:
                message = f"Only one standard normal, G, is supported here, and {others[0]} would be a second."
                raise InputError(message, source, inside[others[0]].span)
            if "G" not in inside:
                message = "E[...] averages over the standard normal G, which is not in it. Type E[tanh(2*G)^2]."
                raise InputError(message, source, node.span)
    for name, node in free_variables(core).items():
        if name == "G":
            raise InputError(
                "G is a standard normal. It stands inside E[...], with square brackets.", source, node.span
            )
        if _quantity_name(name) and name not in ("eta", "C"):
            raise InputError(f"{name} is a quantity of a function. Type {name}(gelu).", source, node.span)
        if declared is not None and name not in declared and _looks_mistyped(name):
            raise InputError(vocabulary.unknown_name(name), source, node.span)


def _looks_mistyped(name: str) -> bool:
    """A variable without a range is a letter, perhaps Greek, and perhaps with an index."""
    letter = re.sub(r"_\w+$|[0-9]+$", "", name)
    return len(letter) > 1 and letter not in (*GREEK.values(), "eps") and vocabulary.role(name) != "value"
