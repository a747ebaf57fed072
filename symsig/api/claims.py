"""`symsig.evaluate` and `symsig.prove`."""

from __future__ import annotations

from collections.abc import Mapping

from symsig import claims
from symsig.api import certificates
from symsig.api.signatures import Numeric, Progress, reading_terms
from symsig.claims.evaluation import certified
from symsig.report.claims import Decision, Evaluation
from symsig.runtime.precision import own_precision


@own_precision
@reading_terms
def evaluate(
    term: str,
    digits: int = 15,
    engine: str = "auto",
    *,
    against: Numeric | None = None,
    parameters: Mapping[str, Numeric] | None = None,
    timeout: float | None = None,
    certificate: certificates.File | None = None,
) -> Evaluation:
    """The value of a closed term, such as "1/sqrt(m2(silu, 1))", to `digits` significant digits.

    The result is a `Value`. Its `locations` say where an extreme lies, and `against` how many digits of a printed
    constant hold. What is not decided within `timeout` seconds is unknown. Bad input raises `InputError`.

    With `certificate`, the verifier checks the two bounds, and the evidence is saved in that file.
    """
    settings = claims.Settings.of(digits, engine, timeout)
    path = None if certificate is None else certificates.destination(certificate)
    result = claims.evaluate(term, settings, parameters, against, Evaluation)
    result = certified(result, settings) if path else result
    certificates.save(result.certificate, path)
    return result


@own_precision
@reading_terms
def prove(
    claim: str,
    digits: int = 15,
    engine: str = "auto",
    *,
    parameters: Mapping[str, Numeric] | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
    certificate: certificates.File | None = None,
) -> Decision:
    """Decides a claim, such as "tanh(x) < x for x > 0". The result's `verdict` is "proved", "refuted" or "unknown".

    A proof has `steps`. A refutation has a `witness`, and the values `left` and `right` there to `digits` digits or
    more. What is not decided within `timeout` seconds is unknown. Bad input raises `InputError`.

    A verdict rests on the result's `assumed` statements, if it has any. With `certificate`, its evidence is saved in
    that file.
    """
    settings = claims.Settings.of(digits, engine, timeout)
    path = None if certificate is None else certificates.destination(certificate)
    result = claims.decide(claim, settings, parameters, progress, Decision)
    certificates.save(result.certificate, path)
    return result
