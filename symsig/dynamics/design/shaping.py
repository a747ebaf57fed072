"""Deep Kernel Shaping and Tailored Activation Transformations, for a chain of layers.

For ψ(x) = output_scale·(φ(input_scale·x + input_shift) + output_shift) and a standard normal input, a layer has
Q(1) = E[ψ²] and Q′(1) = E[G·ψ·ψ′]; and if Q(1) = 1, then C(0) = E[ψ]², C′(1) = E[ψ′²] and C″(1) = E[ψ″²]. Along the
chain, C′(1) multiplies; if it is 1, C″(1) adds up. So each method is a square system for `Solver`. It is written in the
coordinates of φ under N(input_shift, input_scale²), so that the bounds on φ serve every step.

Which parameters there are depends on the pieces of φ. Two rays are unchanged by a scale about their kink, so they lack
one: a leaky ReLU offers its slope in place of it, and any others do without the condition on Q′(1).
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from itertools import islice
from typing import Literal

import sympy
from sympy import Expr, S

from symsig.activation import Activation
from symsig.activation.reading.closed_terms import role_in
from symsig.activation.reading.sources import read
from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import enclosure_of
from symsig.coordinates.request import Request
from symsig.dynamics.design.contraction import Equations
from symsig.dynamics.design.shaping_starts import LayerTargets
from symsig.dynamics.design.solving import SearchResult, Solver, Verdict
from symsig.dynamics.design.system import System
from symsig.dynamics.design.tailored_relu import TailoredRelu
from symsig.dynamics.design.targets import read_targets
from symsig.errors import InputError, Undecided
from symsig.estimate.vectorised import as_float
from symsig.runtime.budget import Budget
from symsig.syntax import parse, to_text
from symsig.syntax.scoping import substituted
from symsig.syntax.terms import Term
from symsig.values import Value

Method = Literal["dks", "tat"]

PARAMETERS = ("input_scale", "input_shift", "output_shift", "output_scale")
DEFAULTS = {"c_slope": S(3) / 2, "q_slope": S.One, "c_curvature": S(3) / 10, "c_zero": S(9) / 10}
"""C′(1) of the chain and Q′(1) of a layer, for DKS; C″(1) of the chain for TAT, or its C(0) for a leaky ReLU."""

_LAW = ("input_shift", "input_scale")
_Q = "output_scale^2*(m2 + 2*output_shift*m1 + output_shift^2)"
_DRIFT = "eta(phi', input_scale, input_shift) - input_shift*g1"  # E[(Z − mean)·φ′(Z)]
_Q_SLOPE = f"output_scale^2*(input_scale*m2_prime/2 + output_shift*({_DRIFT}))"
_C_SLOPE = "(output_scale*input_scale*g2)^2"
_C_CURVATURE = "(output_scale*input_scale^2*g2(phi', input_scale, input_shift))^2"

_MOST_STARTS = 3
_LEAKY = "leaky_relu(x, negative_slope)"
_NEW_SLOPE = "phi is a leaky ReLU, so its slope for x < 0 is chosen anew, and that for x > 0 is 1."
_FIXED_SHIFT = "phi is two rays, so the input shift is fixed at 1 from their kink, and Q'(1) is left free."
_KINKED = "phi has a kink, where the true C''(1) is infinite. The target is met by the curvature between the kinks."


class _Impossible(Exception):
    """The method cannot reach its targets with this activation."""


@dataclass(frozen=True)
class ShapingRecord:
    """If it is solved, `parameters` enclose a solution, and `formula` is ψ with their values, rounded."""

    verdict: Verdict
    formula: str | None
    parameters: dict[str, Value]
    targets: dict[str, Expr]
    unique_within: Fraction | None
    message: str
    notes: tuple[str, ...]


@dataclass(frozen=True)
class _Problem:
    """`function` is the formula to be shaped. `known` holds the parameters that are not solved for."""

    function: str
    equations: Equations
    starts: Iterable[Sequence[float]]
    targets: tuple[str, ...]
    known: Mapping[str, Expr] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    is_near: bool = True


@dataclass(frozen=True)
class Shaper:
    """`given` holds the targets that are not to take their defaults."""

    activation: Activation
    method: Method
    layers: int
    given: Mapping[str, Expr]
    request: Request

    def shaped(self, progress: Callable[[str, float], None]) -> ShapingRecord:
        """Raises `InputError` for a target that the method has no use for."""
        budget, accuracy = Budget(self.request.seconds), self.request.accuracy
        verdict: Verdict = "unknown"
        message, problem = "No scale and shift were found that meet the targets. There may be none.", None
        try:
            progress("searching", 0)
            problem = budget.attempt(self._problem)
            for name in sorted(self.given.keys() - set(problem.targets)):
                usable = " or ".join(problem.targets)
                raise InputError(f"{name} is no target of this method for this activation. You may give {usable}.")
            starts = islice(problem.starts, _MOST_STARTS)
            while (start := budget.attempt(partial(next, starts, None))) is not None:
                solver = Solver(problem.equations, accuracy, progress)
                found = solver.solve(list(map(Fraction, start)), budget, problem.is_near)
                verdict, message = found.verdict, found.message
                if verdict == "solved":
                    return self._record(problem, found)
        except _Impossible as obstacle:
            verdict, message = "impossible", f"There is no solution: {obstacle}."
        except (Undecided, RecursionError) as failure:
            if verdict == "unknown":
                message = f"No solution was certified: {failure}."
        unknown = dict.fromkeys(PARAMETERS, accuracy.unknown(message))
        return ShapingRecord(verdict, None, unknown, self._targets(problem), None, message, ())

    def _record(self, problem: _Problem, found: SearchResult) -> ShapingRecord:
        values = {name: self.request.accuracy.exact(value) for name, value in problem.known.items()} | found.parameters
        ordered = {name: values[name] for name in (*PARAMETERS, *values)}
        formula, targets = _with_numbers(problem.function, ordered), self._targets(problem)
        return ShapingRecord("solved", formula, ordered, targets, found.unique_within, found.message, problem.notes)

    def _target(self, name: str) -> Expr:
        return self.given.get(name, DEFAULTS[name])

    def _targets(self, problem: _Problem | None) -> dict[str, Expr]:
        return {name: self._target(name) for name in (problem.targets if problem else self.given)}

    def _problem(self) -> _Problem:
        pieces, points = self.activation.pieces, self.activation.breakpoints
        if any(point.is_jump for point in points):
            raise _Impossible("phi is not continuous, and C'(1) is infinite across a jump")
        if any(piece.function.is_rough for piece in pieces):
            raise Undecided("phi may have infinitely many kinks or jumps")
        kinks = [p for p in points if sympy.nan in p.slopes or constants.compare(*p.slopes)]
        is_straight = all(constants.reduces_to_zero(piece.d2phi) for piece in pieces)
        if is_straight and not kinks:
            raise _Impossible("phi is linear, and so is its C map whatever the scales and shifts")
        if is_straight and len(kinks) == 1:
            kink, (before, after) = kinks[0], kinks[0].slopes
            is_centred = not constants.sign(kink.point) and not constants.sign(kink.limits[0])
            if is_centred and constants.sign(before) > 0 and constants.compare(before, after) < 0:
                return self._leaky_dks() if self.method == "dks" else self._leaky_tat()
            if self.method == "dks":
                return self._rays(kink.point)
        if self.method == "dks":
            return self._dks()
        if is_straight:
            raise _Impossible("phi is straight between its kinks, so C''(1) is 0 or infinite. Use leaky_relu, or DKS")
        return self._tat(tuple(as_float(kink.point) for kink in kinks))

    @property
    def _dks_equations(self) -> list[str]:
        """The last is that on Q′(1)."""
        c_slope = f"{_C_SLOPE} == c_slope^(1/{self.layers})"
        return ["m1 + output_shift == 0", f"{_Q} == 1", c_slope, f"{_Q_SLOPE} == q_slope"]

    @property
    def _dks_layer(self) -> LayerTargets:
        c_slope = as_float(self._target("c_slope")) ** (1 / self.layers)
        return LayerTargets(self.activation.structure, as_float(self._target("q_slope")), c_slope)

    def _dks(self) -> _Problem:
        function = self.activation.formula
        system = self._system(function, self._dks_equations, PARAMETERS, {})
        return _Problem(function, system, self._dks_layer.starts(), ("c_slope", "q_slope"))

    def _tat(self, kinks: tuple[float, ...]) -> _Problem:
        function, curvature = self.activation.formula, as_float(self._target("c_curvature")) / self.layers
        equations = [
            f"{_Q} == 1",
            f"{_Q_SLOPE} == 1",
            f"{_C_SLOPE} == 1",
            f"{_C_CURVATURE} == c_curvature/{self.layers}",
        ]
        starts = LayerTargets(self.activation.structure, 1, c_curvature=curvature, avoided=kinks).starts()
        system = self._system(function, equations, PARAMETERS, {})
        return _Problem(function, system, starts, ("c_curvature",), notes=(_KINKED,) if kinks else ())

    def _rays(self, kink: Expr) -> _Problem:
        function, unknowns = self.activation.formula, ("input_scale", "output_shift", "output_scale")
        for shift in (kink + 1, kink - 1):
            if (start := self._dks_layer.start_at(as_float(shift))) is not None:
                known = {"input_shift": shift}
                system = self._system(function, self._dks_equations[:-1], unknowns, known)
                point = [getattr(start, name) for name in unknowns]
                return _Problem(function, system, [point], ("c_slope",), known, (_FIXED_SHIFT,))
        raise Undecided("no input scale was found that gives C'(1) its target")

    def _leaky_dks(self) -> _Problem:
        """Without an input shift, Q′(1) = Q(1) as φ is homogeneous, and C′(1) = 1/(1 − (1 − s)²/(π·(1 + s²)))."""
        share = min(math.pi * (1 - 1 / (self._dks_layer.c_slope or 1)), 1.99)
        slope = (1 - share) / (1 + math.sqrt(share * (2 - share)))
        mean = (1 - slope) / math.sqrt(2 * math.pi)
        start = {"negative_slope": slope, "output_shift": -mean, "output_scale": ((1 + slope**2) / 2 - mean**2) ** -0.5}
        known, equations, is_usual = {"input_scale": S.One}, self._dks_equations, self._target("q_slope") == 1
        if is_usual:
            known, equations = {**known, "input_shift": S.Zero}, equations[:-1]
        else:
            start["input_shift"] = 0
        system, targets = self._system(_LEAKY, equations, tuple(start), known), ("c_slope", "q_slope")
        return _Problem(_LEAKY, system, [list(start.values())], targets, known, (_NEW_SLOPE,), is_near=is_usual)

    def _leaky_tat(self) -> _Problem:
        equations = TailoredRelu(self.layers, self._target("c_zero"))
        known = {"input_scale": S.One, "input_shift": S.Zero, "output_shift": S.Zero}
        return _Problem(_LEAKY, equations, [equations.start()], ("c_zero",), known, (_NEW_SLOPE,))

    def _system(
        self, function: str, equations: Sequence[str], unknowns: tuple[str, ...], known: Mapping[str, Expr]
    ) -> System:
        reading = read(self.activation.reading.readable(function))
        fixed = {**DEFAULTS, **self.given, **known}
        targets = (target for text in equations for target in read_targets(text, {*unknowns, *fixed}, reading))
        return System(reading, tuple(targets), unknowns, fixed, _LAW, self.request.engine)


def _term(text: str) -> Term:
    return parse(text, role_in(text))


def _shaped_text(function: str, numbers: Mapping[str, str]) -> str:
    """ψ with the `numbers` for its parameters. A factor 1 or a term 0 is left out."""

    def times(name: str, text: str) -> str:
        return text if numbers[name] == "1" else f"{numbers[name]}*({text})"

    def plus(text: str, name: str) -> str:
        number = numbers[name]
        return text if number == "0" else f"{text} - {number[1:]}" if number[0] == "-" else f"{text} + {number}"

    values = {name: _term(number) for name, number in numbers.items()}
    inner = substituted(_term(function), {**values, "x": _term(plus(times("input_scale", "x"), "input_shift"))})
    return to_text(substituted(_term(times("output_scale", plus("y", "output_shift"))), {"y": inner}))


def _with_numbers(function: str, values: Mapping[str, Value]) -> str | None:
    if any(value.kind == "unknown" for value in values.values()):
        return None
    return _shaped_text(function, {name: _number(value) for name, value in values.items()})


def _number(value: Value) -> str:
    return value.text if enclosure_of(value).sign else "0"
