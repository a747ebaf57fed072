"""From text to a closed term or a claim, in core terms with quantities, expectations and infinities among them."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from types import MappingProxyType

from symsig.errors import InputError
from symsig.language import integrals, statistics, variables
from symsig.language.calls.arguments import CallSite
from symsig.language.calls.frameworks import Path
from symsig.language.calls.saturation import has_steps
from symsig.language.lowering import lower
from symsig.language.magnitudes import check_magnitudes
from symsig.language.names import moments, vocabulary
from symsig.language.pasted import refuse_other_meanings
from symsig.language.resolving import Binding, Resolver, Scope
from symsig.syntax import parse, parse_claim, to_text
from symsig.syntax.lexing.ranges import INFINITY
from symsig.syntax.lexing.words import Role
from symsig.syntax.scoping import free_variables
from symsig.syntax.terms import (
    Call,
    Comparison,
    Derivative,
    Expectation,
    Infinity,
    Let,
    Logic,
    Mean,
    Name,
    Number,
    Product,
    Quantity,
    Ranged,
    Sum,
    Term,
)
from symsig.syntax.traversal import check_extent, children, map_children, names, walk

MOMENTS = tuple(name for name, row in moments.MOMENTS.items() if not row.rate_of)
EXTREMES = ("sup", "inf", "lipschitz")
WITH_ENDS = (*EXTREMES, "integrate")

# The arguments of each quantity after its function.
_SLOTS = MappingProxyType(
    dict.fromkeys(MOMENTS, ("sigma", "mean|mu"))
    | dict.fromkeys(WITH_ENDS, ("low", "high"))
    | dict.fromkeys(("tv", "C", "alpha_plus", "alpha_minus"), ())
    | {"kernel": ("sigma1", "sigma2", "c")}
)
_SPELLINGS = MappingProxyType(
    {vocabulary.key(name): name for name in _SLOTS if name != "C"}
    | {"lip": "lipschitz", "supremum": "sup", "infimum": "inf", "integral": "integrate"}
    | {vocabulary.key(f"{library}.integrate"): "integrate" for library in ("sp", "sympy")}
)
_USUAL = vocabulary.VARIABLE_NAMES - {"s", "h"}  # those two are more often a standard deviation and a step
_NOT_NUMBERS = frozenset({"nan", "NaN", "None", "True", "False", "true", "false"})


@dataclass(frozen=True)
class Link:
    """One comparison of a claim, and its text as it was read.

    A rounding in the `comparison` may be clipped, which keeps its truth. The `sides` have the values that were typed.
    """

    comparison: Comparison
    text: str
    sides: tuple[Term, ...]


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


def read_term(source: str | Term, given: Mapping[str, Term] | None = None) -> tuple[str, Term]:
    """The text as it was read, and a core term without a free variable. `given` holds explicit terms."""
    if isinstance(source, Term):
        typed, source = source, ""
    else:
        typed = parse(_text(source, "term", "1/sqrt(m2(silu, 1))"), role)
    explicit = explicit_term(typed, source, given or {})
    core = core_term(explicit, source, _variables(explicit, source))
    for name, node in free_variables(core).items():
        advice = f"Add 'where {name} = 1'" + (", or type a quantity such as sup(...)." if name == "x" else ".")
        if close := vocabulary.suggestions(name) if len(name) > 2 else None:
            advice += f" For the function, type {close[0]}(...)."
        raise InputError(f"{name} has no value, and a term needs one. {advice}", source, node.span)
    if isinstance(explicit, Comparison | Logic):
        raise InputError("This is a claim, not a term. Use symsig prove.", source, explicit.span)
    return to_text(explicit), core


def read_claim(source: str | Term, given: Mapping[str, Term] | None = None) -> Claim:
    if isinstance(source, Term):
        typed, source = source, ""
    else:
        typed = parse_claim(_text(source, "claim", "tanh(x) < x for x > 0"), role)
    explicit = explicit_term(typed, source, given or {})
    statement = explicit.claim if isinstance(explicit, Ranged) else explicit
    ranges = list(conjuncts(explicit.condition)) if isinstance(explicit, Ranged) else []
    for condition in ranges:
        if not isinstance(condition, Comparison | Logic):
            raise InputError("A range is a condition, such as x > 0 or x in [-6, 6].", source, condition.span)
    usable = _variables(explicit, source)
    conditions = tuple(core_term(condition, source, usable) for condition in ranges)
    declared = {name: node for condition in conditions for name, node in free_variables(condition).items()}

    links = []
    for part in conjuncts(statement):
        if isinstance(part, Logic):
            raise Unsupported(f"'{part.operator}' between comparisons is not supported: join them with 'and' only")
        if not isinstance(core := core_term(part, source, usable), Comparison):
            message = (
                "A claim compares two terms with <, <=, ==, !=, >= or >. For the value of a term, use symsig eval."
            )
            raise InputError(message, source, part.span)
        sides = [core_term(side, source, usable) for side in children(part)] if has_steps(part) else children(core)
        links.append(Link(core, to_text(part), tuple(sides)))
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


def role(name: str) -> Role:
    return "unknown" if _quantity_name(name) else vocabulary.role(name)


def _statistic_name(spelling: str) -> str | None:
    return "P" if spelling == "P" else {"var": "Var", "std": "std", "hermite": "hermite"}.get(spelling.lower())


def mentions_quantity(text: str) -> bool:
    """Whether the name of a quantity, a statistic or a mean stands before a bracket."""
    heads = re.findall(r"(?<![A-Za-z_])([A-Za-z_]\w{0,15})\}?\s?[(\[]", unicodedata.normalize("NFKC", text))
    return any(head == "E" or _quantity_name(head) or _statistic_name(head) for head in heads)


def is_quantity(explicit: Term) -> bool:
    return isinstance(explicit, Expectation) or (isinstance(explicit, Call) and explicit.name in _SLOTS)


def conjuncts(term: Term) -> Iterator[Term]:
    if isinstance(term, Logic) and term.operator == "and":
        yield from (part for operand in term.operands for part in conjuncts(operand))
    else:
        yield term


def explicit_term(typed: Term, source: str, given: Mapping[str, Term], optional: bool = False) -> Term:
    """Unless they are `optional`, every given value must be used."""
    refuse_other_meanings(typed, source)
    outside = {name: Binding(value, is_outside=True) for name, value in given.items()}
    explicit = QuantityResolver(source, typed).resolve(typed, {**outside, "x": Binding(Name("x"), is_outside=True)})
    for name, binding in outside.items():
        if not (binding.is_used or optional):
            raise InputError(f"A value is given for {name}, but the text has no such name. Remove the value.", source)
    check_extent(explicit, source)
    return explicit


class QuantityResolver(Resolver):
    """Leaves a quantity as a call whose first argument is an explicit term in x."""

    def __init__(self, source: str, whole: Term) -> None:
        super().__init__(source)
        self._outer_names = set(_outside_functions(whole))

    def resolve(self, term: Term, scope: Scope, outermost: bool = False) -> Term:
        if isinstance(term, Expectation):
            return replace(term, body=self._bound(term.body, scope, "G", "G")[0])
        if isinstance(term, Name) and term.name.lower() in INFINITY and term.name not in scope:
            return Name("inf", span=term.span)
        if isinstance(term, Call) and term.name not in scope and (name := _quantity_name(term.name)):
            return self._quantity(name, term, scope)
        if isinstance(term, Call) and term.name not in scope and (name := _statistic_name(term.name)):
            return self._statistic(name, term, scope)
        return super().resolve(term, scope, outermost)

    def _statistic(self, name: str, call: Call, scope: Scope) -> Term:
        site = CallSite(name, Path(name), call.arguments, call.keywords, self.source, call.span)
        if call.primes:
            raise site.error(f"{name} takes no prime.")
        if name in ("P", "Var"):
            body = self._bound(site.bound(["term"], 1)["term"], scope, "G", "G")[0]
            return statistics.probability(site, body) if name == "P" else statistics.variance(site, body)
        if name == "std":
            moment = self._quantity("m1", call, scope)
            return statistics.deviation(site, moment.arguments[0], moment.arguments[1:])
        values = site.bound(["f", "n", "sigma"], 2)
        function = self._function(name, variables.named_function(values["f"]), scope)
        sigma = self.resolve(values.get("sigma", Number(Fraction(1), span=call.span)), scope)
        return statistics.hermite(site, function, self.resolve(values["n"], scope), sigma)

    def _quantity(self, name: str, call: Call, scope: Scope) -> Call:
        site = CallSite(name, Path(name), call.arguments, call.keywords, self.source, call.span)
        if call.primes:
            raise site.error(f"A prime goes on the function, as in {name}(gelu').")
        if name == "integrate":
            return self._integral(site, scope)
        slots = [slot.partition("|")[0] for slot in _SLOTS[name]]
        values = site.bound(["f", *_SLOTS[name]], 4 if name == "kernel" else 1)
        if name in MOMENTS:
            if not {"sigma", "mean"} - values.keys() and (error := site.comma_error()):
                raise error
            values.setdefault("sigma", Number(Fraction(1), span=call.span))
        elif name in EXTREMES and len(values) == 2:
            raise site.error(f"An interval has two ends. Type {name}(f) or {name}(f, low, high); an end may be inf.")
        function = self._function(name, variables.named_function(values["f"]), scope)
        arguments = (self.resolve(values[slot], scope) for slot in slots if slot in values)
        return Call(name, (function, *arguments), span=call.span)

    def _integral(self, site: CallSite, scope: Scope) -> Call:
        typed, variable, ends = integrals.parts(site)
        typed = variables.named_function(typed)
        if variable:
            function = self._bound(typed, scope, variable, outermost=True)[0]
            if (free := free_variables(marked(function))) and "x" not in free:  # so that its text is read alike
                function = Sum((function, Product((Number(Fraction(0)), Name("x")))), span=function.span)
        else:
            function = self._function("integrate", typed, scope)
            free = free_variables(marked(function))
            others = (free.keys() & _USUAL) - self._outer_names - {"x"}
            if "x" in self._outer_names and "x" in free and others:
                message = f"Either x or {min(others)} could be the variable of this integral. Rename the x outside it."
                raise site.error(message)
        return Call("integrate", (function, *(self.resolve(end, scope) for end in ends)), span=site.span)

    def _function(self, quantity: str, typed: Term, scope: Scope) -> Term:
        """A usual name for a variable that stands nowhere else is the variable, even as the t of swish(t)."""
        free = free_variables(typed)
        usual = [name for name in free if name in _USUAL and name not in scope and name not in self._outer_names]
        variable = usual[0] if len(usual) == 1 and "x" not in free and _is_only_argument(typed, usual[0]) else "x"
        function, pinned = self._bound(typed, scope, variable, outermost=True)
        if isinstance(function, Name) and len(function.name) > 2 and vocabulary.role(function.name) == "unknown":
            raise InputError(vocabulary.unknown_name(function.name), self.source, function.span)
        return self._in_x(function, pinned, f"Type the function of {quantity} in x.")

    def _differentiated(self, term: Derivative, scope: Scope) -> Term:
        function = super()._differentiated(term, scope)
        advice = "derivative(formula, point) differentiates a formula in x. Type derivative(x^2, t)."
        # At a point that has a variable, a formula in another name may as well be meant as a constant.
        is_clear = not free_variables(term.argument) and all(
            name not in scope for name in free_variables(term.function)
        )
        return self._in_x(function, frozenset(() if is_clear else free_variables(marked(function))), advice)

    def _in_x(self, function: Term, pinned: frozenset[str], advice: str) -> Term:
        """A function without an x is one of the only name that can be its variable."""
        free = free_variables(marked(function))
        if "x" in free or not free:
            return function
        own = [name for name in free if name not in pinned and name != "G"]
        unshared = [name for name in own if name not in self._outer_names]
        for candidates in (unshared, [name for name in own if name in _USUAL]):
            if len(candidates) == 1:
                return self._renamed(function, candidates[0], "x")
        raise InputError(advice, self.source, next(iter(free.values())).span)


def _is_only_argument(function: Term, name: str) -> bool:
    return isinstance(function, Call) and function.arguments[:1] == (Name(name),) and len(function.arguments) == 1


def _outside_functions(term: Term) -> Iterator[str]:
    """The names of a typed term that are in no function of a quantity or derivative, and in no definition."""
    if isinstance(term, Name):
        yield term.name
    name = term.name if isinstance(term, Call) else ""
    has_function = isinstance(term, Derivative | Let) or _quantity_name(name) or name.lower() in ("std", "hermite")
    for child in children(term)[bool(has_function) :]:
        yield from _outside_functions(child)


def marked(term: Term) -> Term:
    """An explicit term with a node of its own for each quantity, mean and infinity."""
    if term == Name("inf"):
        return Infinity(span=term.span)
    inner = map_children(term, marked)
    if isinstance(inner, Expectation):
        return Mean(inner.body, to_text(term), span=term.span)
    if isinstance(inner, Call) and inner.name in _SLOTS:
        return Quantity(inner.name, inner.arguments[0], inner.arguments[1:], to_text(term), span=term.span)
    return inner


def core_term(explicit: Term, source: str, usable: frozenset[str]) -> Term:
    term = marked(explicit)
    variables.check_leftovers(term, source, usable)
    core = lower(term, source)
    check_magnitudes(core, source)
    for node in walk(core):
        if isinstance(node, Expectation) and (inside := free_variables(node.body)):
            if others := [name for name in inside if name[0] == "G" and name[1:].lstrip("_").isdigit()]:
                message = f"Only one standard normal, G, is supported here, and {others[0]} would be a second."
                raise InputError(message, source, inside[others[0]].span)
            if "G" not in inside:
                message = "E[...] averages over the standard normal G, which is not in it. Type E[tanh(2*G)^2]."
                raise InputError(message, source, node.span)
    return core


def _variables(explicit: Term, source: str) -> frozenset[str]:
    """The free names that may be variables. Any may that has a range; without one, a likely slip is refused."""
    free = free_variables(marked(explicit))
    declared = free_variables(marked(explicit.condition)) if isinstance(explicit, Ranged) else {}
    numbered = _numbered(free)
    for name in free.keys() - declared.keys():
        if name == "G":
            message = "G is a standard normal. It stands inside E[...], with square brackets."
            raise InputError(message, source, free[name].span)
        if _quantity_name(name) and name not in ("eta", "C") and name not in numbered:
            raise InputError(f"{name} is a quantity of a function. Type {name}(gelu).", source, free[name].span)
    has_x = any(node.name == "x" for node in names(explicit))

    def is_usable(name: str) -> bool:
        if not name.isidentifier() or name.startswith("_") or name in _NOT_NUMBERS:
            return False
        if name in declared or name in numbered:
            return True
        # Beside an x, the names x2 and ax may have lost a ^ or a *.
        return not vocabulary.is_only_a_function(name) and not (has_x and "x" in name and name != "x")

    return frozenset(filter(is_usable, free))


def _numbered(names: Iterable[str]) -> set[str]:
    """Those in a row such as x1, x2 and x3, some member of which is no quantity."""
    rows = defaultdict(list)
    for name in names:
        if (stem := name.rstrip("0123456789")) != name:
            rows[stem].append(name)
    return {name for row in rows.values() if len(row) > 1 and not all(map(_quantity_name, row)) for name in row}
