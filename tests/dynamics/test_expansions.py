from fractions import Fraction

import pytest

from symsig import Activation
from symsig.arithmetic.engines import engine_named
from symsig.arithmetic.interval import Interval
from symsig.dynamics.variance.neighbourhoods import SQUARE, Neighbourhood
from tests.dynamics.test_variance_map import mp
from tests.enclosures import bounds


@pytest.mark.parametrize("count", [3, 6, 20])
@pytest.mark.parametrize("q", [Fraction(2, 3), Fraction(4, 3)])
def test_a_truncated_series_still_encloses_the_mean_and_what_is_derived_from_it(count, q):
    """For a step at 1, m2 is Φ(−1/√q), which is far from any polynomial."""
    square = Neighbourhood(Activation("1 if x > 1 else 0"), engine_named("flint"), Fraction(1), count, 20)[SQUARE]

    def truth(variance):
        return mp.ncdf(-1 / mp.sqrt(variance))

    point = mp.mpf(q.numerator) / q.denominator
    for expansion, expected in (
        (square, truth(point)),
        (square.times_variance() - square, (point - 1) * truth(point)),
        (square.derivative, mp.diff(truth, point)),
        (square.derivative.derivative, mp.diff(truth, point, 2)),
    ):
        lower, upper = bounds(expansion.over(Interval.of(q)))
        assert lower <= expected <= upper and upper - lower < 100 * count**2 / 3**count
