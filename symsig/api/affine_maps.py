"""`symsig.affine`."""

from __future__ import annotations

from collections.abc import Mapping

from symsig.activation import Activation
from symsig.activation.function import exact_number
from symsig.api.signatures import Act, Numeric, checked, reading_terms
from symsig.claims import Settings
from symsig.claims.affine import AffineMap
from symsig.coordinates import Request
from symsig.report.networks.predictions import Prediction
from symsig.runtime.precision import own_precision


class Affine:
    """An activation after an affine change. `activation` is the new function, to be used like any other."""

    def __init__(self, change: AffineMap) -> None:
        self._change = change

    def __repr__(self) -> str:
        return f"<affine map to {self.activation.formula}>"

    @property
    def activation(self) -> Activation:
        return self._change.activation

    @reading_terms
    def predicted(
        self,
        sigma: Numeric = 1,
        mean: Numeric = 0,
        digits: int = 15,
        engine: str = "auto",
        *,
        timeout: float | None = None,
    ) -> Prediction:
        """Its nine coordinates, from those of the original by the proved laws."""
        law = Request.of(sigma, mean).law
        values = self._change.predicted(law.sigma, law.mean, Settings.of(digits, engine, timeout))
        return Prediction(self.activation.formula, values)


@own_precision
@reading_terms
def affine(
    act: Act,
    a: Numeric = 1,
    b: Numeric = 0,
    c: Numeric = 1,
    d: Numeric = 0,
    *,
    parameters: Mapping[str, Numeric] | None = None,
) -> Affine:
    """The map of φ to c·φ(a·x + b) + d. The numbers are exact, and neither a nor c is 0."""
    (original,) = checked([act], parameters, [], 0, 15, "auto", None)
    return Affine(AffineMap(original, *map(exact_number, (a, b, c, d), "abcd")))
