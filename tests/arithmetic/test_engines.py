import numpy as np

from symsig.arithmetic.engines import engine_named
from symsig.arithmetic.interval import Interval


def test_flint_takes_ends_whose_integers_are_not_pythons_own():
    # mpmath uses gmpy2's integers when it finds them; numpy's stand in for those.
    engine, end = engine_named("flint"), (1, np.int64(3), -1, 2)
    with engine.working(64):
        assert engine.interval(engine.number(Interval(end, end, 64)), 64).fractions() == (-1.5, -1.5)
