import numpy as np
import pytest

import symsig
from symsig.estimate.layers import RandomNetworks


def deviations(sampled, predicted):
    """In standard errors, which must themselves be small."""
    assert all(each.standard_error < 0.06 * abs(each.value) for each in sampled)
    return [
        abs(each.value - float(value)) / each.standard_error for each, value in zip(sampled, predicted, strict=True)
    ]


@pytest.mark.parametrize("text", ["x*tanh(exp(x))", "relu", "clip(x, -1/2, 2)"])
def test_sampled_wide_layers_follow_the_predicted_variance_and_mean(text):
    predicted = symsig.propagate(text, "1.2", "0.4", start=3, layers=5).layers
    sampled = RandomNetworks(symsig.Activation(text), 1.2, 0.4, count=24).layers(5, start=3)
    assert max(deviations([layer.q for layer in sampled], [layer.q for layer in predicted])) < 4
    assert max(deviations([layer.mean for layer in sampled], [layer.mean for layer in predicted])) < 4


def test_sampled_layers_settle_at_the_fixed_point_and_not_at_another_networks():
    last = RandomNetworks(symsig.Activation("tanh"), 1.5, 0.3, count=12).layers(8, start=0.1)[-1]
    (right,), (wrong,) = (symsig.propagate("tanh", weight, "0.3").fixed_points for weight in ("1.5", "1.7"))
    assert max(deviations([last.q, last.chi], [right.q, right.chi])) < 4
    assert min(deviations([last.q, last.chi], [wrong.q, wrong.chi])) > 6


def test_the_seed_decides_the_sample():
    first, again, other = (next(RandomNetworks(symsig.Activation("relu"), 1, seed=s).inputs()) for s in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)
