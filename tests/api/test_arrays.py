"""numpy functions for φ, φ′ and the closed forms, against mpmath at high precision."""

import math
import pickle

import mpmath
import numpy as np
import pytest

import symsig

MP = mpmath.MPContext()
MP.dps = 120
POINTS = [-700.0, -30.0, -1.5, -1e-5, -1e-11, 1e-11, 1e-5, 0.75, 5.0, 30.0, 700.0]
DEFINITIONS = {
    "gelu": lambda x: x * MP.ncdf(x),
    "elu": lambda x: x if x > 0 else MP.expm1(x),
    "tanhshrink": lambda x: x - MP.tanh(x),
    "mish": lambda x: x * MP.tanh(MP.log1p(MP.exp(x))),
    "squareplus": lambda x: (x + MP.sqrt(x * x + 4)) / 2,
    "exp(2*x)/(1 + exp(x))^2": lambda x: MP.exp(2 * x) / (1 + MP.exp(x)) ** 2,
}


def close(expected):
    return pytest.approx([float(each) for each in expected], rel=1e-11, abs=1e-100, nan_ok=True)


@pytest.mark.parametrize("act", DEFINITIONS)
@pytest.mark.parametrize(("order", "name"), [(0, "phi"), (1, "dphi")])
@pytest.mark.filterwarnings("error")
def test_values_are_accurate_where_the_formula_cancels_or_overflows(act, order, name):
    expected = [MP.diff(DEFINITIONS[act], MP.mpf(point), order) for point in POINTS]
    assert list(symsig.to_numpy(act, name)(POINTS)) == close(expected)


def test_breakpoints_infinities_and_shapes():
    points = np.array([[-np.inf, 0], [np.nan, np.inf]])
    np.testing.assert_array_equal(symsig.to_numpy("heaviside(x)")(points), [[0, 0.5], [np.nan, 1]])
    np.testing.assert_array_equal(symsig.to_numpy("relu", "dphi")(points), [[0, 0], [np.nan, 1]])
    np.testing.assert_array_equal(symsig.to_numpy("gelu")(points), [[0, 0], [np.nan, np.inf]])
    assert symsig.to_numpy("x^3", "d2phi")(2) == 12
    assert isinstance(symsig.to_numpy("relu")(1), float)
    assert symsig.to_numpy("relu")([]).shape == (0,)


def test_a_closed_form_stays_accurate_at_extreme_sigma():
    sigmas = [MP.mpf(each) for each in (1e-7, 0.5, 60, 1e5)]
    expected = [s / MP.sqrt(2 * MP.pi) + MP.exp(s * s / 2) * MP.ncdf(-s) - 0.5 for s in sigmas]
    assert list(symsig.to_numpy("elu", "m1")(list(map(float, sigmas)))) == close(expected)


def test_the_mean_is_an_argument_even_where_numpy_lacks_a_function():
    m2 = symsig.to_numpy("Phi(x)", "m2", mean="mu")  # Owen's T
    expected = mpmath.fp.quad(lambda z: mpmath.fp.ncdf(z) ** 2 * mpmath.fp.npdf(z, 1, 2), [-20, -3, 0, 3, 22])
    assert list(m2(2, mu=[1])) == close([expected])


def test_free_parameters_broadcast_and_choose_their_case():
    derived = symsig.derive("x if x > 0 else alpha*x")
    assert symsig.to_numpy(derived, "m2")([[1], [2]], alpha=[0, 3]).tolist() == [[0.5, 5], [2, 20]]
    assert symsig.to_numpy(derived, "g1")([1, 2], 0).tolist() == [0.5, 0.5]
    assert symsig.to_numpy(derived, "lipschitz")([-2, 0.5]).tolist() == [2, 1]
    assert symsig.to_numpy(derived, "phi")([-2, 2], alpha=0.25).tolist() == [-0.5, 2]
    assert math.isnan(symsig.to_numpy(derived, "m1")(-1, 0))
    compensation = symsig.to_numpy("x*sigmoid(beta*x)", "C")
    assert compensation(beta=2) == pytest.approx(math.pi**2 / 48, rel=1e-12)
    assert pickle.loads(pickle.dumps(compensation))(beta=2) == compensation(2)


def test_what_has_no_function_is_refused():
    with pytest.raises(symsig.SymsigError, match="no closed form"):
        symsig.to_numpy("tanh", "m2")
    with pytest.raises(symsig.InputError, match="dphi"):
        symsig.to_numpy("relu", "derivative")
    with pytest.raises(TypeError, match="sigma"):
        symsig.to_numpy("leaky_relu", "m2")(1, alpha=0.2)  # alpha already has its default
