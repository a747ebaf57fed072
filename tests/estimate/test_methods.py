import json
import math
import random
import tracemalloc

import mpmath
import numpy as np
import pytest

from symsig import Activation, InputError, signature
from symsig.estimate.methods import MonteCarlo
from symsig.estimate.vectorised import Vectorised
from tests.random_formulas import formula

RELU_MEAN = 1 / math.sqrt(2 * math.pi)


@pytest.mark.parametrize(("nodes", "expected"), [(80, 0.401002), (120, 0.400314), (160, 0.399970)])
def test_gauss_hermite_misses_relus_mean_by_what_it_says(nodes, expected):
    m1 = signature("relu", method="gauss-hermite", nodes=nodes).m1
    assert m1.kind == "estimate" and float(m1) == pytest.approx(expected, abs=5e-7)
    assert m1.error == pytest.approx(expected - RELU_MEAN, abs=5e-7)


def test_gauss_hermite_is_exact_on_a_polynomial():
    result = signature("x^2", 2, 1, method="Gauss–Hermite", nodes=5)
    found = [float(getattr(result, name)) for name in ("m1", "g1", "g2", "m2", "eta")]
    assert found == pytest.approx([5, 2, math.sqrt(20), 73, 13], rel=1e-13)


def test_monte_carlo_is_seeded_and_has_the_standard_errors_of_theory():
    first, again, other = (signature("relu", method="monte-carlo", seed=seed) for seed in (1, 1, 2))
    assert first.m1 == again.m1 and float(first.m1) != float(other.m1)
    variances = {"m1": 0.5 - RELU_MEAN**2, "g1": 0.25, "g2": 0.125, "m2": 1.25}
    for name, variance in variances.items():
        value = getattr(first, name)
        assert value.standard_error == pytest.approx(math.sqrt(variance / 300_000), rel=0.02)
        assert 0 < abs(value.error) < 4 * value.standard_error


def test_chunks_merge_to_the_mean_and_error_of_the_whole_sample():
    sample = np.tanh(3 + 2 * np.random.default_rng(5).standard_normal(150_001))
    found = MonteCarlo(len(sample), 5).moments(Activation("tanh"), 3, 2)["m1"]
    assert found.value == pytest.approx(sample.mean(), rel=1e-13)
    assert found.standard_error == pytest.approx(sample.std(ddof=1) / math.sqrt(len(sample)), rel=1e-12)


def test_memory_does_not_grow_with_the_samples():
    activation, peaks = Activation("relu"), []
    for samples in (200_000, 2_000_000):
        tracemalloc.start()
        MonteCarlo(samples).moments(activation, 0, 1)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


def test_an_estimate_has_no_bounds_in_json_and_says_what_it_is():
    result = signature("gelu", method="monte-carlo", samples=1000)
    m2 = json.loads(result.to_json())["coordinates"]["m2"]
    assert (m2["kind"], m2["lower"], m2["upper"]) == ("estimate", None, None) and float(m2["standard_error"]) > 0
    assert all("estimate" in text for text in (result.to_text(), result.to_csv(), result.to_latex()))


def test_a_divergent_moment_is_not_given_a_finite_estimate():
    assert signature("exp(x^2/3)", method="gauss-hermite").m2.kind == "infinite"


@pytest.mark.parametrize(
    "settings",
    [
        {"method": "simpson"},
        {"nodes": 80},
        {"method": "gauss-hermite", "seed": 1},
        {"method": "gauss-hermite", "nodes": 301},
        {"method": "monte-carlo", "samples": 1},
        {"method": "monte-carlo", "seed": -1},
    ],
)
def test_a_bad_setting_is_refused(settings):
    with pytest.raises(InputError):
        signature("relu", **settings)


@pytest.mark.parametrize("seed", range(15))
def test_the_numpy_functions_match_the_formula(seed):
    function = formula(random.Random(seed), jumps=True)
    activation, points = Activation(function.text), np.linspace(-4, 4, 9) + 0.0123
    with mpmath.workdps(30):
        for order in (0, 1):
            expected = [float(mpmath.diff(function.at, mpmath.mpf(point), order)) for point in points]
            assert Vectorised(activation, order)(points) == pytest.approx(expected, rel=1e-10, abs=1e-12)


def test_an_overflow_on_the_way_does_not_spoil_a_moderate_value():
    assert list(Vectorised(Activation("telu"), 1)([-1e6, 800, 1e6])) == [0, 1, 1]


def test_a_breakpoint_has_the_functions_own_value():
    assert Vectorised(Activation("sign(x)"))([[-1, 0, 2]]).tolist() == [[-1, 0, 1]]
