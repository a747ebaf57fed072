"""`symsig.solve`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

import sympy

from symsig.activation import Activation
from symsig.activation.reading.parameter_names import one_by_one
from symsig.activation.reading.sources import given_values, read
from symsig.api.networks.fixed_points import moderate
from symsig.api.signatures import Act, Numeric, Progress, reading_terms, several
from symsig.certified.expressions.constants import enclose
from symsig.coordinates.request import Request
from symsig.dynamics.design.solving import Solver
from symsig.dynamics.design.system import System
from symsig.dynamics.design.targets import is_equation, read_targets
from symsig.errors import InputError
from symsig.language.variables import UnusedValue
from symsig.report.networks.solutions import Solution
from symsig.runtime.budget import Budget
from symsig.runtime.precision import own_precision
from symsig.syntax.terms import Name

MOST_UNKNOWNS = 12


@own_precision
@reading_terms
def solve(
    act: Act | None,
    equations: str | Iterable[str],
    start: Mapping[str, Numeric],
    sigma: Numeric | None = None,
    mean: Numeric | None = None,
    digits: int = 15,
    engine: str = "auto",
    *,
    parameters: Mapping[str, Numeric] | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Solution:
    """Values of the parameters in `start` at which equations such as "m1 == 0" hold, certified to be locally unique.

    Each side is a closed term, in which `act` is called phi. It may be None if no equation needs it. A coordinate that
    stands alone is that of `act` under N(mean, sigma²), by default N(0, 1); `start` may name sigma or mean, to solve
    for it. The result's `verdict` and `message` say why, if no solution is certified.
    """
    request = Request.of(1 if sigma is None else sigma, 0 if mean is None else mean, digits, engine, timeout)
    if not isinstance(start, Mapping) or not 1 <= len(one_by_one(start)) <= MOST_UNKNOWNS:
        raise InputError(f"Give a start for each parameter to find, such as --start a=1, for up to {MOST_UNKNOWNS}.")
    first, fixed = _numbers(start), _numbers(parameters or {})
    for name in sorted(first.keys() & fixed.keys()):
        raise InputError(f"{name} has both a start and a fixed value. Keep one.")
    values: dict[str, object] = dict(zip(fixed, one_by_one(parameters or {}).values(), strict=True))
    values |= {name: Name(name) for name in first}
    own = {name: value for name, value in values.items() if has_parameter(act, name)}
    reading = None if act is None else act.reading if isinstance(act, Activation) else read(act, own)

    law = []
    for name, given, value in (("mean", mean, request.law.mean), ("sigma", sigma, request.law.sigma)):
        law.append(f"the input's {name}" if name in own or name in fixed else name)
        if law[-1] not in first:
            fixed[law[-1]] = value
        elif given is not None:
            raise InputError(f"{name} has both a start and a fixed value. Keep one.")

    # `mean == 0` could mean m1, so the input's mean has a name in equations only when it is to be found.
    usable = {*first, *fixed, *(reading.free if reading else ())} - ({"mean"} - values.keys())
    targets = tuple(target for text in several(equations) for target in read_targets(text, usable, reading))
    used = {*own, *(law if reading else ()), *(name for target in targets for name in target.names)}
    for name in (name for name in values if name not in used):
        if act is not None and not isinstance(act, Activation):
            read(act, {**own, name: values[name]})  # its refusal names the parameters that there are
        raise InputError(f"A value is given for {name}, but the equations have no such parameter. Remove the value.")
    for name in (name for name in (reading.free if reading else ()) if name not in first):
        raise InputError(f"The parameter {name} has no value. Add --start {name}=1 to find it, or --param {name}=1.")
    if len(targets) != len(first):
        raise InputError(
            f"The number of equations is {len(targets)}, and that of parameters to find is {len(first)} "
            f"({', '.join(first)}). They must be equal: --param NAME=VALUE holds a parameter fixed."
        )
    system = System(reading, targets, tuple(first), fixed, (law[0], law[1]), request.engine)
    solver = Solver(system, request.accuracy, progress or (lambda stage, fraction: None))
    point = [enclose(number).middle.fractions()[0] for number in first.values()]
    return Solution(
        activation=reading.source if reading else "",
        formula=reading.formula if reading else "",
        equations=tuple(target.text for target in targets),
        sigma=fixed.get(law[1]),
        mean=fixed.get(law[0]),
        digits=request.accuracy.digits,
        engine=request.engine.name,
        **solver.solve(point, Budget(request.seconds))._asdict(),
    )


def activation_and_equations(texts: Sequence[str]) -> tuple[str | None, Sequence[str]]:
    """The arguments of the command, of which the first is the activation unless it is an equation."""
    return (None, texts) if is_equation(texts[0]) else (texts[0], texts[1:])


def has_parameter(act: Act | None, name: str) -> bool:
    """Whether the activation takes a value under this name, be it one that has a default."""
    if act is None or isinstance(act, Activation):
        return False
    try:
        read(act, {name: 1})
    except InputError as refusal:
        return not isinstance(refusal, UnusedValue)
    return True


def _numbers(values: Mapping[str, Numeric]) -> dict[str, sympy.Expr]:
    """Under the plain spelling of each name."""
    pairs = zip(given_values(values), one_by_one(values).values(), strict=True)
    return {name: moderate(value, f"the value of {name}") for name, value in pairs}
