from fractions import Fraction

import pytest
import sympy

from symsig import Activation
from symsig.arithmetic.engines import engine_named
from symsig.arithmetic.interval import Interval
from symsig.coordinates.varying_variance import ScaledMean
from tests.dynamics.test_variance_map import mp
from tests.enclosures import bounds


@pytest.mark.parametrize(("width", "most"), [(0, 1e-15), (Fraction(1, 1000), 0.01), (Fraction(1, 4), 1)])
def test_the_taylor_coefficients_in_the_variance_hold_on_a_whole_box(width, most):
    """For a step at 1 and the mean 1/4, the average is Φ(−3/(4√q))."""
    scaled = ScaledMean(Activation("1 if x > 1 else 0").pieces, sympy.Rational(1, 4), engine_named("auto"))
    series = scaled.series(Interval.between(Fraction(1), 1 + Fraction(width), 128), 4)
    for q in (mp.mpf(1), 1 + mp.mpf(width.numerator) / width.denominator):
        for k, expected in enumerate(mp.taylor(lambda v: mp.ncdf(-0.75 / mp.sqrt(v)), q, 3)):
            lower, upper = bounds(series[k])
            assert lower <= expected <= upper and upper - lower < most
