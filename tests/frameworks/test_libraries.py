"""Every elementwise activation of torch.nn, torch.nn.functional, transformers and timm is read."""

import importlib
import sys
from importlib.util import find_spec, module_from_spec

import pytest

from symsig import InputError
from symsig.activation.reading.sources import read
from tests.frameworks.comparison import POINTS, check_reading, required

torch = required("torch")
nn, F = torch.nn, torch.nn.functional

MIXING = {"GLU", "Softmax", "Softmin", "Softmax2d", "LogSoftmax"}
ELEMENTWISE = sorted({*nn.modules.activation.__all__} - MIXING - {"MultiheadAttention"})
FUNCTIONS = [name for name in dir(F) if name.replace("_", "") in map(str.lower, ELEMENTWISE) and name[0] != "_"]


def outputs(function):
    with torch.no_grad():
        return function(torch.tensor(POINTS)).numpy()


@pytest.mark.parametrize("name", ELEMENTWISE)
def test_a_module_of_torch_is_read(name):
    act = nn.Threshold(0.5, -2) if name == "Threshold" else getattr(nn, name)
    module = act() if isinstance(act, type) else act
    check_reading(act, outputs(module.double().eval()), tolerance=1e-8)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_of_torch_is_read(name):
    function = getattr(F, name)
    values = {"prelu": {"weight": torch.tensor(0.5).double()}, "threshold": {"threshold": 0.5, "value": -2}}
    given = values.get(name.rstrip("_"), {})
    check_reading(function, outputs(lambda x: function(x, **given)), given, tolerance=1e-8)


def test_each_module_of_torch_has_a_function():
    assert {name.replace("_", "") for name in FUNCTIONS} == {*map(str.lower, ELEMENTWISE)}


@pytest.mark.filterwarnings("ignore:Implicit dimension")
@pytest.mark.parametrize("name", sorted(MIXING))
def test_a_module_of_torch_that_mixes_elements_is_refused(name):
    with pytest.raises(InputError, match="not elementwise"):
        read(getattr(nn, name))


def test_the_activations_of_transformers_are_read_as_objects_and_by_name(subtests):
    activations = required("transformers.activations").ACT2FN
    assert len(activations) >= 24
    for name in activations:
        with subtests.test(name):
            expected = outputs(activations[name].double())
            check_reading(activations[name], expected)
            # xielu keeps its parameters in bfloat16.
            check_reading(f"hf:{name}", expected, tolerance=1e-2 if name == "xielu" else 1e-8)


@pytest.fixture
def timm_activations(monkeypatch):
    """timm's packages import torchvision as they start, which its activations do not need. So they are not started."""
    if find_spec("timm") is None:
        pytest.skip("timm is not installed: pip install --no-deps timm")
    for name in ("timm", "timm.layers"):
        monkeypatch.setitem(sys.modules, name, module_from_spec(find_spec(name)))
    registry = importlib.import_module("timm.layers.create_act")
    tables = [table for name, table in vars(registry).items() if name.startswith("_ACT_") and isinstance(table, dict)]
    classes = {each for each in vars(registry).values() if isinstance(each, type) and issubclass(each, nn.Module)}
    return classes.union(*(table.values() for table in tables))


def test_the_activations_of_timm_are_read(timm_activations, subtests):
    assert len(timm_activations) >= 40
    for act in timm_activations:
        with subtests.test(act.__name__):
            check_reading(act, outputs(act().double() if isinstance(act, type) else act), tolerance=1e-8)
