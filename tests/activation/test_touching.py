"""A root or an arcsine whose argument touches the edge of its domain has a kink there, even if it does so for ever.

Such a formula is not one analytic piece: asin(sin(x)) is a triangle wave, and equals x only near 0.
"""

import pytest

import symsig


@pytest.mark.parametrize(
    "claim",
    [
        "asin(sin(x)) == x",
        "tv(asin(sin(x))) == 0",
        "sup(asin(sin(x)) - x) == 0",
        "sqrt(1 - cos(x)) == sqrt(2)*sin(x/2)",
        "sqrt(1 - cos(x)^2) == sin(x) for x > 0",
    ],
)
def test_what_holds_up_to_the_first_kink_is_not_proved_beyond_it(claim):
    assert symsig.prove(claim, timeout=5).verdict != "proved"
