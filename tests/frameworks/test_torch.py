import copy
import math
import pickle
import random

import pytest
import sympy

import symsig
from symsig.activation.reading.sources import read
from tests.frameworks.comparison import POINTS, check_reading, required

torch = required("torch")
nn, F = torch.nn, torch.nn.functional


class Own(nn.Module):
    """Floats and lists become parameters."""

    def __init__(self, forward, **parts):
        super().__init__()
        self.function = forward
        for name, part in parts.items():
            setattr(self, name, nn.Parameter(torch.tensor(part)) if isinstance(part, float | list) else part)

    def forward(self, x):
        return self.function(self, x)


def swish(beta=1.5):
    return Own(lambda self, x: x * torch.sigmoid(self.beta * x), beta=beta)


def polynomial():
    return Own(lambda self, x: (x[..., None] ** torch.arange(3) * self.w).sum(-1), w=[0.5, 1.0, -0.25])


def masked(x):
    y = torch.empty_like(x)
    negative = x < 0
    if negative.any():
        part = x[negative]
        part[part < -1] = -1
        y[negative] = part.expm1()
    y[~negative] = x[~negative]
    return y


def through_a_view(x):
    y = x.clone()
    y.view(-1).mul_(2).clamp_(max=1)
    return y.transpose(0, 1).tanh_().transpose(0, 1) + x


def guarded(x):
    if torch.isnan(x.exp() / 2).any():
        raise ValueError
    return x.relu()


def last_resort(x):
    return x.tanh() if (x > 3).any() else x.clone()


def small_network():
    torch.manual_seed(0)
    inner = nn.Sequential(nn.Linear(1, 3), nn.Tanh(), nn.Linear(3, 1))
    return Own(lambda self, x: self.inner(x.unsqueeze(-1)).squeeze(-1), inner=inner)


READ = {
    "learned": swish(),
    "bound method": swish().forward,
    "methods": lambda x: x.clamp(min=0).pow(2),
    "quantiser": lambda x: x + ((x / 0.5).round().clamp(-8, 7) * 0.5 - x).detach(),
    "fake quantiser": lambda x: torch.fake_quantize_per_tensor_affine(x, 0.25, 3, 0, 15),
    "floors": lambda x: x.clamp(-3, 3).div(2, rounding_mode="trunc") + x.tanh().round(decimals=1) + x.sigmoid() // 0.25,
    "masks": masked,
    "views": through_a_view,
    "guard": guarded,
    "vector": polynomial(),
    "mixture": Own(lambda self, x: torch.stack([x.relu(), x.sin()], -1) @ self.w.softmax(0), w=[0.0, 1.0]),
    "network": small_network(),
    "evaluation mode": nn.Sequential(nn.Dropout(), nn.RReLU(), nn.BatchNorm1d(8)),
    "equal channels": nn.PReLU(8),
    "item": Own(lambda self, x: F.leaky_relu(x, self.a.item()) * math.sqrt(self.a.item()), a=0.3),
    "casts": lambda x: (x.double().tanh() * (x > 0).long()).to(x.dtype) + ((x > 1) + (x > 2)).float(),
    "infinite bound": lambda x: x.clamp(-math.inf, 1),
    "root": lambda x: x.sign() * x.abs() ** (1 / 3),
    "low threshold": nn.Softplus(2, 1),
    "decomposed": lambda x: torch.addcmul(x, x, x.sinc(), value=2),
    "overwritten input": nn.Sequential(nn.ReLU(inplace=True), nn.Hardswish(inplace=True)),
}


@pytest.mark.parametrize("name", READ)
def test_a_reading_agrees_with_the_object(name):
    act = copy.deepcopy(READ[name]).eval() if isinstance(READ[name], nn.Module) else READ[name]
    with torch.no_grad():
        check_reading(READ[name], act(torch.tensor(POINTS).float().reshape(-1, 8)).numpy(), tolerance=1e-5)


def counting(self, x):
    self.calls += 1
    return x * self.calls


def uneven_prelu():
    module = nn.PReLU(8)
    module.weight.data[5] = 0.5
    return module


REFUSED = {
    "random": [lambda x: x + torch.randn_like(x), lambda x: F.dropout(x), lambda x: F.rrelu(x, training=True)],
    "other random numbers": [type("Drawn", (Own,), {"__init__": lambda self: Own.__init__(self, 0, a=torch.rand(()))})],
    "two formulas": [lambda x: x.tanh() / x.shape[-1], lambda x: x.tanh() * random.random()],
    "not (an )?elementwise": [
        nn.LayerNorm(8),
        nn.Linear(4, 4),
        lambda x: x.relu().flip(0),
        lambda x: x.relu().cumsum(0),
    ],
    "each channel": [uneven_prelu(), lambda x: x.relu() * torch.arange(x.shape[-1])],
    "branches on x": [lambda x: x.relu() if x.sum() > 0 else x, lambda x: x.relu() / x.max().item()],
    "but its trace": [last_resort, Own(counting, calls=torch.zeros(()))],
    "lgamma": [torch.lgamma, lambda x: torch.lgamma(x)],
    "converts x": [
        lambda x: x.long().float(),
        lambda x: x.half().float(),
    ],
    "uses view": [lambda x: x.relu().view(torch.int32).float()],
    "out of PyTorch": [lambda x: x * torch.from_numpy(abs(x.numpy() - 0.123) > 1e-4)],
    "computes an index": [lambda x: torch.tensor([0.0, 1.0])[(x > 0).long()]],
    "only some": [lambda x: x.relu()[x > 0].view_as(x)],
    "not one tensor": [Own(lambda self, x: (x, x))],
    "Pass an instance": [nn.Threshold],
    "activation alone": [nn.Linear(200, 200)],
}


@pytest.mark.parametrize(("act", "cause"), [(act, cause) for cause, acts in REFUSED.items() for act in acts])
def test_what_is_no_formula_is_refused_with_the_cause(act, cause):
    with pytest.raises(symsig.InputError, match=cause):
        read(act)


@pytest.mark.filterwarnings("ignore:.*jit.script")
def test_torchscript_is_read():
    assert read(torch.jit.script(nn.PReLU()), {"weight": 3}).formula == "x if x > 0 else 3*x"
    with pytest.raises(symsig.InputError, match="elementwise"):
        read(torch.jit.script(nn.LayerNorm(4)))


def test_an_operator_of_another_library_is_not_taken_for_its_namesake():
    @torch.library.custom_op("namesakes::relu", mutates_args=())
    def relu(x: torch.Tensor) -> torch.Tensor:
        return x.relu().clamp(max=1e9)

    with pytest.raises(symsig.InputError, match="uses relu"):
        read(lambda x: relu(x))


def test_an_element_that_is_never_assigned_has_no_value():
    with pytest.raises(symsig.InputError):
        symsig.Activation(lambda x: torch.empty_like(x).masked_fill(x > 0, 1))


def test_the_object_is_left_as_it_was():
    def forward(self, x):
        self.beta.data.clamp_(max=1)
        self.last = self.norm(x) * self.beta
        return self.last

    module = Own(forward, beta=0.5, norm=nn.BatchNorm1d(4))
    module(torch.randn(3, 4))
    module.norm.reset_running_stats()
    module.half()
    last, before, state = module.last, copy.deepcopy(module.state_dict()), torch.get_rng_state()
    with torch.inference_mode():
        assert "2" in read(module, {"beta": 2}).formula
    with pytest.raises(symsig.InputError, match="keeps between calls"):
        read(lambda x: module.norm(x))
    with pytest.raises(symsig.InputError, match="random"):
        read(lambda x: torch.rand(()) * x)
    torch.testing.assert_close(module.state_dict(), before, rtol=0, atol=0)
    assert module.training and module.norm.training and module.beta.requires_grad and module.last is last
    assert torch.equal(torch.get_rng_state(), state)


@pytest.mark.parametrize(
    ("act", "parameters", "formula"),
    [
        (swish(0.1), {}, "x*sigmoid(0.1*x)"),
        (swish(), {"β": "sqrt(2)"}, "x*sigmoid(sqrt(2)*x)"),
        (swish(), swish(0.3).state_dict(), "x*sigmoid(0.3*x)"),
        ("x*sigmoid(beta*x)", swish(0.3).state_dict(), "x*sigmoid(0.3*x)"),
        (Own(lambda self, x: self.gate(x), gate=swish()), {"gate.beta": 2}, "x*sigmoid(2*x)"),
        (nn.Sequential(swish()), {"0.beta": torch.tensor([2.0], requires_grad=True)}, "x*sigmoid(2*x)"),
        (Own(lambda self, x: self.w[0] * x + self.w[1], w=[1.0, 1.0]), {"w[1]": 3}, "1*x + 3"),
        (Own(lambda self, x: self.w[0] * x + self.w[1], w=[1.0, 1.0]), {"w": [2, 3]}, "2*x + 3"),
        (Own(lambda self, x: self.e * x.exp() + self.max, e=2.0, max=3.0), {"e": 4}, "4*exp(x) + 3"),
        (uneven_prelu(), {"weight": "1/3"}, "x if x > 0 else 1/3*x"),
        (uneven_prelu(), nn.PReLU(8).state_dict(), "x if x > 0 else 0.25*x"),
        (nn.ELU(), {"alpha": "pi"}, "elu(alpha=pi)"),
        (F.softplus, {"beta": 2}, "softplus(beta=2)"),
    ],
)
def test_parameters_go_by_their_own_names(act, parameters, formula):
    assert read(act, parameters).term == read(formula).term


def test_a_softmax_of_coefficients_stays_exact():
    assert symsig.signature(READ["mixture"], parameters={"w": "1/3"}).m1.exact == 1 / sympy.sqrt(8 * sympy.pi)


def test_a_misspelt_parameter_is_refused_with_those_that_there_are():
    with pytest.raises(symsig.InputError, match="It has beta"):
        read(swish(), {"bta": 1})


@pytest.mark.parametrize("act", [nn.PReLU(), nn.PReLU(8)])
def test_derive_gives_formulas_in_the_learned_parameters(act):
    m2 = symsig.derive(act, sigma=1).general.m2.exact
    assert sympy.expand(m2 - (1 + next(iter(m2.free_symbols)) ** 2) / 2) == 0
    assert str(m2.free_symbols) == "{weight}"


@pytest.mark.parametrize(("act", "name"), [(nn.PReLU(8), "weight"), (nn.LeakyReLU(), "negative_slope")])
def test_solve_finds_a_parameter(act, name):
    solution = symsig.solve(act, "m2 == 5/8", {name: torch.tensor(0.4)})
    assert float(solution.parameters[name]) == pytest.approx(0.5, abs=1e-14)


def test_solve_finds_the_entries_of_a_vector_and_sigma():
    found = symsig.solve(polynomial(), ["m1 == 0", "g1 == 2"], {"w[0]": 1, "w[1]": 1}).parameters
    assert {name: float(value) for name, value in found.items()} == pytest.approx({"w_0": 0.25, "w_1": 2})
    assert float(symsig.solve(torch.relu, "m2 == 2", {"sigma": 1}).parameters["sigma"]) == pytest.approx(2)


@pytest.mark.parametrize(
    ("forward", "cause"),
    [
        (lambda self, x: x * math.sqrt(self.a.item()), "uses a outside"),
        (lambda self, x: x * self.a if self.a > 0 else x, "branches on a"),
    ],
)
def test_a_parameter_that_python_computes_with_cannot_be_varied(forward, cause):
    with pytest.raises(symsig.InputError, match=cause):
        symsig.solve(Own(forward, a=2.0), "m2 == 1", {"a": 2})
    assert symsig.derive(Own(forward, a=2.0)).general is None


def test_every_function_that_takes_an_activation_takes_a_module():
    act, two = nn.Sequential(nn.Identity(), nn.ReLU()), torch.tensor(2.0, requires_grad=True)
    assert symsig.signature(act, sigma=two).m2.exact == 2
    assert [each.m2.exact for each in symsig.compare(act, torch.tensor([2.0, 4.0]))] == [2, 8]
    assert symsig.affine(act, c=two).activation.value_at(sympy.Integer(3)) == 6
    assert symsig.to_numpy(act)(-1.0) == 0
    assert pickle.loads(pickle.dumps(symsig.Activation(act))) == symsig.Activation("relu")
    for function, *arguments in [(symsig.critical,), (symsig.propagate, 1), (symsig.gated,)]:
        assert str(function(act, *arguments)).split("\n\n")[1:] == str(function("relu", *arguments)).split("\n\n")[1:]
    assert symsig.sweep(act, torch.tensor([2.0])).m2 == pytest.approx([2])


def test_a_batch_on_processes_takes_modules_and_tensors():
    acts = [nn.PReLU(), "x if x > 0 else weight*x", nn.Softmax(1)]
    given = {"weight": torch.ones(1, requires_grad=True) * 3}
    rows = list(symsig.batch(acts, torch.tensor(2.0), parameters=given, jobs=2, ordered=True))
    assert [row.m2.exact for row in rows[:2]] == [20, 20]
    assert "not elementwise" in str(rows[2].error)
