"""`critical` for several activations, and the initialisation that it recommends."""

import json
import math

import pytest

import symsig
from tests.cli.test_networks import run


def test_several_activations_and_biases_give_an_entry_each():
    entries = json.loads(run("critical relu 'max(x, a*x)' --param a=0.5 --sigma-b 0 --sigma-b 1 --format json").stdout)
    assert [(each["sigma_b"], [point["sigma_w2"]["value"] for point in each["points"]]) for each in entries] == [
        *(("0", ["2"]), ("1", [])),
        *(("0", ["1.6"]), ("1", [])),
    ]
    assert [each["recommendation"]["code"] is None for each in entries] == [False, True, False, True]


@pytest.mark.parametrize(
    ("act", "options", "reason"),
    [
        ("gelu", {}, "from one side only"),
        ("relu", {"sigma_b": 1}, "there is no critical point"),
        ("relu", {"residual": True}, "residual"),
    ],
)
def test_what_does_not_hold_the_variance_is_not_recommended(act, options, reason):
    advice = symsig.critical(act, digits=6, **options).recommendation
    assert (advice.point, advice.code) == (None, None)
    assert reason in advice.reason


def test_the_output_ends_with_the_code():
    assert run("critical relu").stdout.endswith(f"initialise(model, sigma_w={math.sqrt(2):.15g}, sigma_b=0.0)\n")


def test_the_code_initialises_a_model():
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(100, 4000))
    exec(symsig.critical("tanh", "0.3", 6).recommendation.code, {"model": model})
    assert model[0].weight.std().item() == pytest.approx(0.13956, rel=0.01)
    assert model[0].bias.std().item() == pytest.approx(0.3, rel=0.05)
