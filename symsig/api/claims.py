"""`symsig.evaluate` and `symsig.prove`."""

from __future__ import annotations

from collections.abc import Mapping

from symsig import claims
from symsig.api.signatures import Numeric, Progress
from symsig.report.claims import Decision, Evaluation
from symsig.runtime.precision import own_precision


@own_precision
def evaluate(
    term: str,
    digits: int = 15,
    engine: str = "auto",
    *,
    against: Numeric | None = None,
    parameters: Mapping[str, Numeric] | None = None,
    timeout: float | None = None,
) -> Evaluation:
    """The value of a closed term, such as "1/sqrt(m2(silu, 1))", to `digits` significant digits.

    The result is a `Value`. Its `locations` say where an extreme lies, and `against` how many digits of a printed
    constant hold. What is not decided within `timeout` seconds is unknown. Bad input raises `InputError`.
    """
    return Evaluation.of(claims.evaluate(term, claims.Settings.of(digits, engine, timeout), parameters, against))


@own_precision
def prove(
    claim: str,
    digits: int = 15,
    engine: str = "auto",
    *,
    parameters: Mapping[str, Numeric] | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Decision:
    """Decides a claim, such as "tanh(x) < x for x > 0". The result's `verdict` is "proved", "refuted" or "unknown".

    A proof has `steps`. A refutation has a `witness`, and the values `left` and `right` there to `digits` digits or
    more. What is not decided within `timeout` seconds is unknown. Bad input raises `InputError`.
    """
    return Decision.of(claims.decide(claim, claims.Settings.of(digits, engine, timeout), parameters, progress))
