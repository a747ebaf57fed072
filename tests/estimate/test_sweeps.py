import mpmath
import numpy as np
import pytest

import symsig

SIGMA = np.geomspace(0.01, 100, 500)
CDF = np.vectorize(lambda z: float(mpmath.ncdf(z)))


def close(expected):
    return pytest.approx(expected, rel=1e-10, abs=1e-12)


@pytest.mark.parametrize("mean", [0, -0.25])
def test_an_off_centre_kink_and_jump_have_their_truncated_moments(mean):
    z = (mean - 0.3) / SIGMA
    share, density = CDF(z), np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    m1, m2 = SIGMA * (z * share + density), SIGMA**2 * ((1 + z**2) * share + z * density)
    found = symsig.sweep("max(x - t, 0)", SIGMA, mean, parameters={"t": "0.3"})
    assert (found.m1, found.m2, found.eta) == (close(m1), close(m2), close(m2 + 0.3 * m1))
    assert (found.g1, found.g2**2, found.g4**4, found.m2_prime) == (*[close(share)] * 3, close(2 * SIGMA * share))
    assert symsig.sweep("1 if x > 0.3 else 0", SIGMA, mean).m2 == close(share)


def test_erf_has_its_closed_forms_at_every_scale():
    found = symsig.sweep("erf", SIGMA)
    assert found.m2 == close(2 / np.pi * np.arcsin(2 * SIGMA**2 / (1 + 2 * SIGMA**2)))
    assert found.g2**2 == close(4 / np.pi / np.sqrt(1 + 4 * SIGMA**2))
    assert found.kind == "estimate"


def test_a_kink_at_a_root_agrees_with_mpmath():
    kink = mpmath.findroot(lambda x: x - mpmath.sigmoid(x), 0.6)
    expected = mpmath.quad(lambda x: max(x, mpmath.sigmoid(x)) ** 2 * mpmath.npdf(x, 0, 2), [-30, -5, kink, 5, 30])
    assert symsig.sweep("max(x, sigmoid(x))", 2).m2 == close(float(expected))


def test_a_divergent_integral_is_nan_and_the_shape_is_kept():
    found = symsig.sweep("exp(x^2/4)", [[0.5, 1.1], [3, 0.5]]).m2
    assert np.isnan(found).tolist() == [[False, True], [True, False]]
    assert found[0, 0] == close(0.75**-0.5)
    assert np.isnan(symsig.sweep("sqrt(abs(x))", 1).g2)


@pytest.mark.parametrize("sigma", [[], [1, 0], [-1], [np.nan], 1e13, "wide", [1j], [[1], [1, 2]], None])
def test_a_bad_sigma_is_refused(sigma):
    with pytest.raises(symsig.InputError, match="sigma"):
        symsig.sweep("relu", sigma)
