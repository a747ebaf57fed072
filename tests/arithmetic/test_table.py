"""Each row of the function table has every operation, and says what is true by mpmath's own functions."""

from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy

from symsig.arithmetic import doubles, elementary, taylor
from symsig.arithmetic.engines import engine_named
from symsig.arithmetic.float_table import FLOAT_TABLE
from symsig.arithmetic.interval import ENTIRE, ONE, Indeterminate, Interval
from symsig.arithmetic.table import TABLE, TYPED
from symsig.certified.expressions import boxes
from symsig.certified.expressions.program import NAMES
from symsig.certified.tails import expansion
from symsig.certified.tails.ends import End
from tests.enclosures import check_encloses

mp = mpmath.MPContext()
mp.dps = 50

OURS = {"inverse": lambda u: 1 / u, "softplus": lambda u: mp.log1p(mp.exp(u)), "switch": mp.sign}
INSIDE = {
    "all": lambda u: True,
    "nonzero": lambda u: u != 0,
    "positive": lambda u: u > 0,
    "nonnegative": lambda u: u >= 0,
    "from -1 to 1": lambda u: abs(u) <= 1,
}
rows = pytest.mark.parametrize("row", TABLE.values(), ids=list(TABLE))


def reference(row):
    return OURS.get(row.name) or getattr(mp, row.name)


def test_every_layer_has_exactly_the_functions_of_the_table():
    layers = {
        "intervals": elementary.FUNCTIONS.keys() - {"size"},
        "doubles": doubles.FUNCTIONS.keys() - {"size"},
        "balls": engine_named("flint").functions.keys(),
        "floats": FLOAT_TABLE.keys(),
        "boxes": boxes.FUNCTIONS.keys(),
        "sympy": {*NAMES.values(), "inverse", "sqrt"},
    }
    assert {layer: set(names) for layer, names in layers.items()} == {layer: set(TABLE) for layer in layers}
    assert {row.domain for row in TYPED} <= {"all", "positive", "from -1 to 1"}  # those that pieces are checked for


@rows
def test_the_taylor_coefficients_are_those_of_the_function(row):
    rules = taylor.Rules(elementary.FUNCTIONS, elementary.pi(128).sqrt().inverse() * 2)
    series = rules.apply(row.name, taylor.Series([Interval.of(Fraction(3, 8), 128), ONE], 6))
    for k, coefficient in enumerate(mp.taylor(reference(row), mp.mpf(3) / 8, 5)):
        check_encloses(series[k], coefficient, 30)


@rows
def test_the_domain_parity_sign_and_floats_are_those_of_the_function(row):
    for point in (-3, -1, Fraction(-1, 2), 0, Fraction(1, 2), 1, 3):
        if not INSIDE[row.domain](point):
            with pytest.raises(Indeterminate):
                row.interval(Interval.of(point))
            continue
        value = reference(row)(mp.mpf(float(point)))
        check_encloses(row.interval(Interval.of(point, 128)), value, 15)
        assert FLOAT_TABLE[row.name].value(np.float64(point)) == pytest.approx(float(value), rel=1e-14)
        assert not row.parity or reference(row)(mp.mpf(float(-point))) == row.parity * value
        assert mp.sign(value) == {None: mp.sign(value), "positive": 1, "of its argument": mp.sign(point)}[row.sign]
    assert row.domain != "all" or row.interval(ENTIRE).finite == row.is_bounded


@rows
@pytest.mark.parametrize("side", [1, -1])
def test_an_envelope_holds_the_function_far_out(row, side):
    argument = End(side * sympy.oo, side).variable(2)
    if not INSIDE[row.domain](side * 64):
        with pytest.raises(expansion.Undecided):
            expansion.apply(row.name, argument)
        return
    envelope = expansion.apply(row.name, argument)
    start = max(64, envelope.settled)
    bounds = envelope.range(start)
    assert mp.make_mpf(bounds.lo) - 1e-40 <= reference(row)(mp.mpf(side * start)) <= mp.make_mpf(bounds.hi) + 1e-40
