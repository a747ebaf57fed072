"""Putting a signature together. Each quantity succeeds or fails by itself, within its share of the work."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import sympy
from sympy import Expr

from symsig.activation import Activation
from symsig.certified.expressions.accuracy import Accuracy
from symsig.coordinates.request import Request
from symsig.coordinates.signature import asymptotics, closed_forms, estimates, gaussian_values, shape
from symsig.coordinates.signature.compensation import compensation
from symsig.coordinates.signature.result import (
    COORDINATES,
    NOT_ASKED,
    NUMERIC_PROPERTIES,
    Jump,
    Only,
    SignatureRecord,
    asked,
    blanks,
)
from symsig.errors import Undecided
from symsig.language.names.moments import MOMENTS
from symsig.runtime.budget import Budget, with_room
from symsig.values import Value

if TYPE_CHECKING:
    from symsig.estimate.methods import Method

Record = TypeVar("Record", bound=SignatureRecord)
Progress = Callable[[str, float], None]
_Step = tuple[str, Sequence[str], Callable[[], None]]

_SHARE = 0.7  # of the work that is left, the most that one step may take
_CLOSED_FORMS = "closed forms"
_CLOSED_FORMS_SHARE = 0.25  # the signature has its enclosures without them


@dataclass
class _Findings:
    """What is known so far. A step that is cut short leaves what it had found."""

    activation: Activation
    request: Request
    found: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def derive(self, names: Sequence[str]) -> None:
        for name, value in closed_forms.exact_moments(self.activation, names, self.request):
            self.found[name] = value

    def integrate(self, names: Sequence[str]) -> None:
        """Those that have no closed form."""
        remaining = [name for name in names if name not in self.found]
        for name, value in gaussian_values.moments(self.activation, remaining, self.request):
            self.found[name] = value

    def make_exact(self, name: str) -> None:
        self.found[name] = closed_forms.exact_shape(self.activation, name, self.found[name])

    def estimate(self, method: Method, names: Sequence[str]) -> None:
        found = estimates.estimates(self.activation, self.request, method)
        self.found |= {name: found[name] for name in names}

    def judge_estimates(self, names: Sequence[str]) -> None:
        """Adds the true errors, as far as certified values are found in time."""
        finer = replace(self.request, accuracy=Accuracy(estimates.FLOAT_DIGITS + 5))
        for name, truth in gaussian_values.moments(self.activation, names, finer):
            self.found[name] = estimates.judged(self.found[name], truth)

    def record(self, name: str, work: Callable[[], object]) -> None:
        self.found[name] = work()

    def give_up(self, name: str, reason: str) -> None:
        earlier = self.found.get(name)
        if name not in (*COORDINATES, *NUMERIC_PROPERTIES):
            self.found.setdefault(name, () if name == "jumps" else None)
            self.notes.append(f"{'class' if name == 'taxonomy' else name} unknown: {reason}")
        elif earlier is None:
            self.found[name] = self.request.accuracy.unknown(reason)
        elif earlier.kind == "unknown":
            self.found[name] = Value("unknown", earlier.lower, earlier.upper, reason=reason, digits=earlier.digits)

    def slope(self, side: int) -> Value:
        alpha = asymptotics.slope(self.activation, side)
        reason = "φ(x)/x keeps oscillating, so it has no limit" if alpha is sympy.nan else None
        return self.request.accuracy.exact(alpha, reason)

    def monotone(self) -> bool:
        directions = shape.directions(self.activation, self.request.accuracy)
        if len(directions) == 1:
            self.notes.append(f"φ is {'nondecreasing' if 1 in directions else 'nonincreasing'}.")
        return len(directions) < 2

    def jumps(self) -> tuple[Jump, ...]:
        def described(work: Callable[[], Expr]) -> Value:
            try:
                constant = work()
                return self.request.accuracy.exact(
                    constant, "no one-sided limits to subtract" if constant is sympy.nan else None
                )
            except Undecided as failure:
                return self.request.accuracy.unknown(str(failure))

        jumps = tuple(
            Jump(
                described(partial(getattr, point, "point")),
                described(partial(getattr, point, "jump") if self.activation.may_jump else partial(sympy.Integer, 0)),
                described(partial(getattr, point, "slope_jump")),
            )
            for point in self.activation.breakpoints
        )
        if any(jump.phi.kind in ("exact", "certified", "infinite") and jump.phi.exact != 0 for jump in jumps):
            self.notes.append("φ jumps. φ′ and TV(φ′) leave the jumps out, and Stein's identity gains a term for each.")
        if any(piece.function.is_rough for piece in self.activation.pieces):
            self.notes.append("φ may have infinitely many further kinks or jumps, which are not listed.")
        return jumps

    def steps(self, method: Method | None, only: Only) -> Iterator[_Step]:
        """A label, the names that the step finds, and the work. Quick steps come first, then coordinates."""
        activation, request, accuracy = self.activation, self.request, self.request.accuracy

        def singles(label: str, **jobs: Callable[[], object]) -> Iterator[_Step]:
            for name, work in jobs.items():
                if asked(["class" if name == "taxonomy" else name], only):
                    yield label, (name,), partial(self.record, name, work)

        integrals = asked(MOMENTS, only)
        yield from singles("slopes", alpha_plus=partial(self.slope, 1), alpha_minus=partial(self.slope, -1))
        if integrals and method:
            yield "Gaussian integrals", integrals, partial(self.estimate, method, integrals)
        elif integrals:
            yield _CLOSED_FORMS, (), partial(self.derive, integrals)
            yield "Gaussian integrals", integrals, partial(self.integrate, integrals)
        yield from singles("TV(φ′)", tv=partial(shape.slope_variation, activation, accuracy))
        yield from singles("C(φ)", C=partial(compensation, activation, accuracy, request.engine))
        yield from singles(
            "class",
            taxonomy=partial(asymptotics.taxonomy, activation),
            growth_exponent=lambda: accuracy.exact(asymptotics.growth_exponent(activation)),
        )
        yield from singles(
            "properties",
            continuous=partial(shape.is_continuous, activation),
            jumps=self.jumps,
            dead_share=partial(gaussian_values.dead_share, activation, request),
            lipschitz=partial(shape.lipschitz, activation, accuracy),
            infimum=partial(shape.extreme, activation, -1, accuracy),
            supremum=partial(shape.extreme, activation, 1, accuracy),
            monotone=self.monotone,
            polynomial=partial(asymptotics.is_polynomial, activation),
        )
        if integrals and method:
            yield "true errors", (), partial(self.judge_estimates, integrals)
        yield from ((_CLOSED_FORMS, (), partial(self.make_exact, name)) for name in asked(closed_forms.SHAPES, only))


def compute(
    act: str | Expr | Activation,
    sigma: object = 1,
    mean: object = 0,
    digits: int = 15,
    engine: str = "auto",
    *,
    timeout: float | None = None,
    progress: Progress | None = None,
    method: Method | None = None,
    only: Only = None,
    kind: type[Record] = SignatureRecord,  # type: ignore[assignment]
) -> Record:
    """The signature under N(mean, sigma²). Raises `InputError` for bad input; what is undecided is unknown.

    With a `method`, the Gaussian quantities are its estimates. `only` is a `selection`. `kind` is the result's class.
    """
    request = Request.of(sigma, mean, digits, engine, timeout)
    activation = act if isinstance(act, Activation) else Activation(act)
    findings = _Findings(activation, request)
    budget = Budget(request.seconds)

    def failure_of(work: Callable[[], object], share: float) -> str | None:
        try:
            budget.attempt(work, share)
        except Undecided as failure:
            return str(failure)
        except RecursionError:
            return "the formula's derivatives are nested too deeply"
        return None

    def take_steps() -> None:
        unreadable = failure_of(lambda: activation.structure, 1)
        steps = list(findings.steps(method, only))
        for done, (label, names, work) in enumerate(steps):
            if progress:
                progress(label, done / len(steps))
            if reason := unreadable or failure_of(work, _CLOSED_FORMS_SHARE if label == _CLOSED_FORMS else _SHARE):
                for name in names:
                    findings.give_up(name, reason)

    with budget:
        with_room(take_steps)
    return kind(
        activation=activation.source,
        formula=activation.formula,
        sigma=request.law.sigma,
        mean=request.law.mean,
        digits=request.accuracy.digits,
        engine=request.engine.name,
        notes=tuple(findings.notes),
        only=only,
        **blanks(NOT_ASKED, request.accuracy.digits) | findings.found,
    )
