import itertools
from fractions import Fraction

import pytest
import sympy

from symsig import Activation
from symsig.arithmetic.engines import engine_named
from symsig.arithmetic.interval import Indeterminate, Interval
from symsig.arithmetic.models import Model
from symsig.coordinates import hermite_models
from symsig.coordinates.varying_variance import ScaledMean
from tests.dynamics.test_variance_map import mp
from tests.enclosures import bounds

STEP = ScaledMean(Activation("1 if x > 1 else 0").pieces, sympy.S.Zero, engine_named("auto"))


def law(radius):
    """Around the mean 1/4 and σ = 1."""
    return (Model.of(Interval.between(c - radius, c + radius), 6, k) for k, c in enumerate((Fraction(1, 4), 1)))


@pytest.mark.parametrize(("radius", "most"), [(Fraction(0), 1e-10), (Fraction(1, 64), 1e-7), (Fraction(1, 8), 0.01)])
def test_the_coefficients_of_a_step_hold_on_a_whole_box(radius, most):
    """Beyond t, the mean of Heₙ(G) is Heₙ₋₁(t) times the density at t."""
    models = hermite_models.coefficients(STEP, *law(radius), 4)
    for u, w in itertools.product((-1, 0, 1), repeat=2):
        t = (0.75 - u * mp.mpf(float(radius))) / (1 + w * mp.mpf(float(radius)))
        density = mp.npdf(t)
        expected = [mp.ncdf(-t), density, t * density / mp.sqrt(2), (t**2 - 1) * density / mp.sqrt(6)]
        for model, value in zip(models, expected, strict=True):
            lower, upper = bounds(model.at([Fraction(u), Fraction(w)]))
            assert lower <= value <= upper and upper - lower < most


def test_a_law_that_varies_too_widely_has_no_model():
    with pytest.raises(Indeterminate):
        hermite_models.coefficients(STEP, *law(Fraction(1, 2)), 1)
