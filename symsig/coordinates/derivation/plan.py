"""Putting a derivation together. Each quantity succeeds or fails by itself, within its share of the work."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import count, product
from typing import Any, TypeVar

import sympy
from sympy import Expr

from symsig.activation import Activation
from symsig.activation.reading.sources import Reading, read
from symsig.certified.expressions.opaque import inserted
from symsig.certified.expressions.stable_forms import x
from symsig.certified.integrals.measures import Gaussian
from symsig.certified.quantities.bivariate import Pair
from symsig.certified.zeros.roots import Root
from symsig.coordinates.confirmation import ACCURACY
from symsig.coordinates.derivation.deriving import Deriver
from symsig.coordinates.derivation.record import (
    Answer,
    AsymptoticSeries,
    Definition,
    DerivationRecord,
    LinearIdentity,
    QuantityRecord,
)
from symsig.coordinates.request import Request
from symsig.coordinates.signature.gaussian_values import GAUSSIAN_COORDINATES
from symsig.coordinates.signature.result import COORDINATES
from symsig.coordinates.signature.specimens import KERNELS
from symsig.errors import DomainError, InputError, Undecided
from symsig.exact.algebra import implicit
from symsig.exact.algebra.forms import MU, SIGMA
from symsig.language.names import vocabulary
from symsig.runtime.budget import Budget, limited
from symsig.syntax.lexing.characters import fold
from symsig.syntax.terms import Name

T = TypeVar("T")
Record = TypeVar("Record", bound=DerivationRecord)

FUNCTIONS = ("phi", "dphi", "d2phi")
MOST_TERMS = 12
HIGHEST_DEGREE = 24

SECONDS = 20
_SHARE = 1 / 3  # of the work that is left, the most that one step may take
_WORK_FOR_AN_EQUATION = 2_000_000
_SPELLINGS = {SIGMA: ("sigma", "σ", "\\sigma"), MU: ("mu", "μ", "\\mu", "symbolic")}


def derivation(
    kind: type[Record],
    act: str | Expr | Activation,
    mean: object = 0,
    series: int | None = None,
    *,
    sigma: object = None,
    parameters: Mapping[str, object] | None = None,
    kernel: bool = False,
    hermite: int | None = None,
    engine: str = "auto",
    timeout: float | None = None,
) -> Record:
    """As a record of this kind. Raises `InputError` for bad input, and `Mismatch` if a formula is wrong."""
    if series is not None and (
        isinstance(series, bool) or not isinstance(series, numbers.Integral) or not 0 <= series <= MOST_TERMS
    ):
        raise InputError(f"series is the number of terms. Type a whole number from 1 to {MOST_TERMS}.")
    if hermite is not None and (
        isinstance(hermite, bool) or not isinstance(hermite, numbers.Integral) or not 0 <= hermite <= HIGHEST_DEGREE
    ):
        raise InputError(f"hermite is the highest degree. Type a whole number from 0 to {HIGHEST_DEGREE}.")
    degrees = range(0 if hermite is None else int(hermite) + 1)
    free_sigma, free_mean = sigma is None or is_symbol(sigma, SIGMA), is_symbol(mean, MU)
    if series and not free_sigma:
        raise InputError("A series is in powers of sigma. Leave out either the series or the value of sigma.")
    request = Request.of(1 if free_sigma else sigma, 0 if free_mean else mean, engine=engine, timeout=timeout)
    law = Gaussian(MU if free_mean else request.law.mean, SIGMA if free_sigma else request.law.sigma)
    if kernel and law.mean != 0:
        raise InputError("The kernels are those of inputs with mean zero. Leave out either the kernel or the mean.")
    budget = Budget(SECONDS + 10 * (series or 0) + 2 * len(degrees) if timeout is None else request.seconds)

    if isinstance(act, Activation) and parameters:
        raise InputError("An Activation already has all its values. Leave out the parameters.")
    reading = act.reading if isinstance(act, Activation) else read(act, parameters)
    for symbol in (law.sigma, law.mean):
        if symbol.is_Symbol and symbol.name in reading.free:
            raise InputError(
                f"{symbol} names a parameter of the formula, and also one of the Gaussian input. "
                f"Rename it in the formula, or give it a value with --param {symbol}=1."
            )
    activation = act if isinstance(act, Activation) else None if reading.free else Activation(reading)
    found = _derived(kind, Deriver(reading, activation, law, request.engine), int(series or 0), kernel, degrees, budget)
    if (general := _general_reading(act, parameters, reading)) is None:
        return found
    return replace(
        found, general=_derived(kind, Deriver(general, None, law, request.engine), 0, kernel, degrees, budget)
    )


def is_symbol(given: object, symbol: sympy.Symbol) -> bool:
    spelled = given.name if isinstance(given, sympy.Symbol) else given
    return isinstance(spelled, str) and fold(spelled).strip().lower() in _SPELLINGS[symbol]


def _general_reading(act: object, parameters: Mapping[str, object] | None, reading: Reading) -> Reading | None:
    """The formula of a module in its learned parameters, or of a bare catalogue name that took its defaults."""
    learned = {name: Name(name) for name in reading.learned if name not in (SIGMA.name, MU.name)}
    if learned and callable(act):
        with suppress(InputError):  # it may branch on one of them
            return read(act, {**(parameters or {}), **learned})
    name = vocabulary.function_name(act.strip()) if isinstance(act, str) and not parameters else None
    entry = vocabulary.entry_named().get(name or "")
    return read(entry.formula) if entry and entry.parameters else None


def _derived(
    kind: type[Record], deriver: Deriver, terms: int, wants_kernels: bool, degrees: range, budget: Budget
) -> Record:
    notes = []

    def attempt(work: Callable[[], T], failed: Callable[[str], T]) -> T:
        try:
            return budget.attempt(work, _SHARE)
        except Undecided as failure:
            return failed(str(failure))
        except RecursionError:
            return failed("the formula is nested too deeply")

    def unknown(reason: str) -> tuple[Answer, ...]:
        return (Answer("unknown", reason=reason),)

    def noted(subject: str, fallback: T, reason: str) -> T:
        notes.append(f"{subject} unknown: {reason}.")
        return fallback

    domain = attempt(deriver.domain, partial(noted, "The values that the parameters may take are", sympy.true))
    if domain == sympy.false:
        raise DomainError(
            "Whatever its parameters are, the formula is not defined at every x. Give them values, with --param, to "
            "see where it fails."
        )
    answers = {name: attempt(partial(deriver.function, order), unknown) for order, name in enumerate(FUNCTIONS)}
    answers |= {name: attempt(partial(deriver.quantity, name), unknown) for name in (*COORDINATES, "lipschitz")}
    answers |= {f"hermite_{n}": attempt(partial(deriver.hermite, n), unknown) for n in degrees}
    relations: list[LinearIdentity] = attempt(deriver.relations, partial(noted, "Relations are", []))
    series: list[AsymptoticSeries] = []
    for name, limit in product(GAUSSIAN_COORDINATES if terms else (), (sympy.S.Zero, sympy.oo)):
        series += attempt(partial(deriver.expansions, name, limit, terms), partial(_no_series, name, limit))

    reading, law = deriver.reading, deriver.law
    pair = _pair(law.sigma, reading.free)
    kernels = {
        name: attempt(partial(deriver.kernel, order, pair, wants_kernels), unknown)
        for order, name in enumerate(KERNELS if law.mean == 0 else ())
    }
    shows_kernels = wants_kernels or any(answer.kind == "closed" for answer in kernels.get("kernel", ()))
    answers |= kernels if shows_kernels else {}
    quantities = {name: QuantityRecord(name, found) for name, found in answers.items()}
    record = kind(
        reading.source, reading.formula, law.sigma, law.mean, deriver.parameters, domain, quantities,
        tuple(relations), tuple(series), tuple(deriver.definitions.values()), tuple(notes),
        pair=tuple(pair) if shows_kernels else (),
    )  # fmt: skip
    return published(record, budget)


def _pair(sigma: Expr, taken: Sequence[str]) -> Pair:
    """Symbols that no parameter bears. A value of σ is that of both inputs."""

    def fresh(*names: str, **assumptions: bool) -> sympy.Symbol:
        spellings = (name + "_" * k for k in count() for name in names)
        return sympy.Symbol(next(name for name in spellings if name not in taken), **assumptions)

    first, second = (fresh(f"sigma{k}", positive=True) if sigma.is_Symbol else sigma for k in (1, 2))
    return Pair(first, second, fresh("c", "rho", real=True))


def _no_series(name: str, limit: Expr, reason: str) -> list[AsymptoticSeries]:
    return [AsymptoticSeries(sympy.Symbol(name), limit, reason=reason)]


def _mapped(item: Any, change: Callable[[Any], Any]) -> Any:
    """The same records, with every sympy object in them changed."""
    if isinstance(item, sympy.Basic):
        return change(item)
    if isinstance(item, tuple):
        return tuple(_mapped(part, change) for part in item)
    if isinstance(item, dict):
        return {key: _mapped(part, change) for key, part in item.items()}
    if hasattr(item, "__dataclass_fields__"):
        return replace(item, **{name: _mapped(getattr(item, name), change) for name in item.__dataclass_fields__})
    return item


def _fresh(letter: str, wanted: int, taken: Iterable[str]) -> Iterator[sympy.Symbol]:
    names = (f"{letter}{k or ''}" for k in count(int(wanted > 1)))
    return (sympy.Symbol(name) for name in names if name not in taken)


def published(record: Record, budget: Budget) -> Record:
    """With a name for each root and each unnamed number, and with symbols that carry no assumptions."""
    atoms: dict[Expr, None] = {}

    def seen(expr: sympy.Basic) -> sympy.Basic:
        roots = sorted(expr.atoms(Root), key=lambda root: root.low)
        atoms.update(dict.fromkeys((*roots, *expr.free_symbols)))
        return expr

    _mapped(record, seen)
    symbols = [atom for atom in atoms if atom.is_Symbol and not atom.is_Dummy]
    roots = [atom for atom in atoms if isinstance(atom, Root)]
    numbers = [each.symbol for each in record.definitions if each.symbol.is_Dummy]
    taken = [symbol.name for symbol in symbols]
    names = {symbol: sympy.Symbol(symbol.name) for symbol in symbols}
    names |= dict(zip(roots, _fresh("t", len(roots), taken), strict=False))
    names |= dict(zip(numbers, _fresh("k", 2, taken), strict=False))

    definitions = list(record.definitions)
    for root in roots:
        try:
            sides = budget.attempt(partial(limited, partial(implicit.equation, root), most=_WORK_FOR_AN_EQUATION))
        except Undecided:
            sides = root.equation, sympy.S.Zero
        left, right = (inserted(side, {x: names[root]}) for side in sides)
        definitions.append(Definition(names[root], ACCURACY.exact(root), equation=(left, right)))
    record = _mapped(replace(record, definitions=tuple(definitions)), lambda expr: inserted(expr, names))

    def own(quantity: QuantityRecord) -> QuantityRecord:
        used = {s for answer in quantity.answers if answer.formula is not None for s in answer.formula.free_symbols}
        return replace(quantity, definitions=tuple(each for each in record.definitions if each.symbol in used))

    return replace(record, quantities={name: own(quantity) for name, quantity in record.quantities.items()})
