"""Formulas that look as if they oscillate, and do not."""

import pytest

import symsig

ZERO = "(atan(1/2) + atan(1/3) - pi/4)"


@pytest.mark.parametrize(
    ("term", "truth"),
    [
        (f"sup(tanh(x) + sin({ZERO}*x^2))", 1),
        ("sup(tanh(x) + sin(atan(1/2)*x^2 + atan(1/3)*x^2 - pi/4*x^2))", 1),
        (f"alpha_plus(x + x*sin({ZERO}*x^2))", 1),
        ("lipschitz(x + x*sin(x - 1/16) if cos(x - 1/16) >= 1 else x)", 1),
        ("tv(x + x*sin(x - 1/16) if cos(x - 1/16) >= 1 else x)", 0),
        ("C(sqrt(abs(x)) if cos(x - 1/16) >= 1 else 0)", 0),
    ],
)
def test_a_phase_that_stands_still_or_a_value_at_isolated_points_decides_nothing(term, truth):
    value = symsig.evaluate(term, digits=6, timeout=5)
    assert value.kind in ("unknown", "certified", "exact")
    assert value.lower is None or value.lower <= truth <= value.upper
    assert value.kind == "unknown" or value.upper - value.lower <= 1e-6
