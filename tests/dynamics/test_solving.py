import json
from fractions import Fraction

import pytest
import sympy
from typer.testing import CliRunner

import symsig
from symsig.activation.reading.sources import read
from symsig.arithmetic.engines import engine_named
from symsig.arithmetic.interval import Interval
from symsig.cli.main import app
from symsig.dynamics.design.solving import _Contraction
from symsig.dynamics.design.system import System
from symsig.dynamics.design.targets import read_targets
from symsig.errors import Undecided
from tests.dynamics.test_variance_map import mp
from tests.enclosures import bounds, check_encloses

SELU = ("lam*elu(x, alpha=a)", "m1 == 0", "m2 == 1", "--start", "lam=1", "--start", "a=1.5")


def selu_constants(sigma, mean):
    """From the truncated moments of 1, x, x², eˣ and e²ˣ."""
    up, density = mp.ncdf(mean / sigma), mp.npdf(mean / sigma)

    def left(k):
        return mp.exp(k * mean + (k * sigma) ** 2 / 2) * mp.ncdf(-mean / sigma - k * sigma)

    alpha = (mean * up + sigma * density) / (left(0) - left(1))
    square = (mean**2 + sigma**2) * up + mean * sigma * density + alpha**2 * (left(2) - 2 * left(1) + left(0))
    return 1 / mp.sqrt(square), alpha


def test_the_command_gives_the_published_constants_of_selu():
    result = CliRunner().invoke(app, ["solve", *SELU, "--digits", "32", "--format", "json"])
    found = json.loads(result.stdout)["parameters"]
    assert result.exit_code == 0 and {each["kind"] for each in found.values()} == {"certified"}
    assert found["lam"]["value"] == "1.0507009873554804934193349852946"
    assert found["a"]["value"] == "1.6732632423543772848170429916717"


@pytest.mark.parametrize(("engine", "sigma", "mean"), [("mpmath", "1", "0"), ("flint", "1/2", "-0.25")])
def test_self_normalising_constants_match_their_closed_form(engine, sigma, mean):
    result = symsig.solve("λ*elu(x, alpha=a)", "M1 = 0 and var = 1", {"λ": 1, "a": 1}, sigma, mean, 35, engine)
    expected = selu_constants(*(mp.mpf(float(Fraction(text))) for text in (sigma, mean)))
    for value, number in zip(result.parameters.values(), expected, strict=True):
        check_encloses(value, number, 35)


@pytest.mark.parametrize(
    ("text", "equation", "start", "residual"),
    [
        ("max(x, p)", "m1 == 1", 0, lambda p: p * mp.ncdf(p) + mp.npdf(p) - 1),
        ("x if x > p else 0", "m2 == 1/4", 1, lambda p: mp.ncdf(-p) + p * mp.npdf(p) - 0.25),
        ("clip(x, -p, p)", "g2 == 1/2", 1, lambda p: 2 * mp.ncdf(p) - 1.25),
        ("max(x, p*x)", "g4^4 == 5/8", 1, lambda p: p**4 - 0.25),
        ("erf(p*x)", "eta == 1/2", 1, lambda p: 2 * p / mp.sqrt(mp.pi * (1 + 2 * p**2)) - 0.5),
        ("x*sigmoid(p*x)", "C == 1", 1, lambda p: mp.pi**2 / (12 * p**2) - 1),
        ("p*tanh(x)", "tv == 1 + p/2", 1, lambda p: 3 * p - 2),
    ],
)
def test_a_parameter_may_move_a_kink_or_a_jump_or_sit_inside_a_function(text, equation, start, residual):
    value = symsig.solve(text, equation, {"p": start})["p"]
    check_encloses(value, mp.findroot(residual, float(value)), 15)


def test_a_parameter_that_is_zero_gets_a_narrow_enclosure_of_zero():
    result = symsig.solve("a*clip(x + c, -1, 1)", ["m1 == 0", "m2 == 1"], {"a": 1, "c": "0.3"}, digits=10)
    check_encloses(result["c"], 0, 10)
    check_encloses(result["a"], (1 - 2 * mp.npdf(1)) ** -0.5, 10)


def test_a_default_parameter_and_sigma_can_be_solved_for():
    check_encloses(symsig.solve("leaky_relu", "m2 == 5/8", {"alpha": 1})["alpha"], 0.5, 15)
    check_encloses(symsig.solve("relu", "m1 == 1", {"sigma": 1})["sigma"], mp.sqrt(2 * mp.pi), 15)


def system(text, equations, unknowns):
    targets = tuple(target for equation in equations for target in read_targets(equation, unknowns))
    fixed = {name: sympy.S(number) for name, number in (("mean", 0), ("sigma", 1)) if name not in unknowns}
    return System(read(text), targets, unknowns, fixed, ("mean", "sigma"), engine_named("flint"))


@pytest.mark.parametrize(
    ("text", "unknowns"),
    [("max(x, p*sigmoid(x))", ("p",)), ("exp(p*x) if x < p else x/2", ("p", "mean", "sigma"))],
)
def test_the_jacobian_agrees_with_difference_quotients(text, unknowns):
    """The certificate is only as good as the Jacobian, and a wrong one would still converge."""
    equations = system(text, [f"{name} == 0" for name in ("m1", "g1", "g2", "m2", "eta", "g4", "m2_prime")], unknowns)
    point, step = [Fraction(5 + k, 8) for k in range(len(unknowns))], Fraction(1, 2**40)
    here = equations.at(point, 90)
    for k, column in enumerate(zip(*here.jacobian(48), strict=True)):
        there = equations.at([number + step * (j == k) for j, number in enumerate(point)], 90)
        for entry, before, after in zip(column, here.residuals, there.residuals, strict=True):
            assert max(map(abs, bounds((after - before) / step - entry))) < 1e-9


def test_a_point_that_is_not_near_a_solution_is_not_certified():
    near = system("p*x", ["m2 == 4"], ("p",)).at([Fraction(201, 100)], 64)
    contraction = _Contraction([Fraction(201, 100)], Fraction(1, 1000), [[Interval.of(1) / 4]], [[Interval.within(-6)]])
    with pytest.raises(Undecided):
        contraction.enclosure(near)


@pytest.mark.parametrize(
    ("text", "equations", "start", "verdict"),
    [
        ("a*relu(x)", ["m2 == -1"], {"a": 1}, "impossible"),
        ("x + b", ["m2 == 1/2"], {"b": 1}, "unknown"),
        ("x + b", ["m2 == 1"], {"b": 1}, "singular"),
        ("swish", ["g1 == 1/2"], {"beta": 1}, "singular"),
        ("a*b*relu(x)", ["m2 == 1", "g2 == 1"], {"a": 1, "b": 1}, "singular"),
    ],
)
def test_no_solution_and_a_singular_system_are_reported(text, equations, start, verdict):
    options = [f"--start={name}={value}" for name, value in start.items()]
    result = CliRunner().invoke(app, ["solve", text, *equations, *options, "--format", "json"])
    data = json.loads(result.stdout)
    assert (result.exit_code, data["verdict"]) == (3, verdict) and data["message"] in result.stderr
    assert all(value["kind"] == "unknown" and value["lower"] is None for value in data["parameters"].values())


@pytest.mark.parametrize(
    ("text", "equations", "start", "words"),
    [
        ("a*x + b", ["m2 == 1"], {"a": 1}, "--start b=1"),
        ("a*x + b", ["m2 == 1"], {"a": 1, "b": 1}, "must be equal"),
        ("a*x", ["m2 == 1"], {"k": 1}, "no such parameter"),
        ("a*x", ["m3 == 1"], {"a": 1}, "m3 is no coordinate"),
        ("a*x", ["mean == 1"], {"a": 1}, "mean is no coordinate"),
        ("a*x", ["m2 < 1"], {"a": 1}, "not an equation"),
        ("a*x", ["m2(relu) == 1"], {"a": 1}, "no arguments"),
        ("a*x", ["1 == 1"], {"a": 1}, "no coordinate"),
        ("C*x", ["C == 1"], {"C": 1}, "Rename"),
        ("x/a", ["m2 == 1"], {"a": 0}, "divides by zero"),
        ("a*x", ["m2 == 1"], {}, "Give a start"),
    ],
)
def test_bad_input_is_refused_with_its_cause(text, equations, start, words):
    with pytest.raises(symsig.InputError, match=words):
        symsig.solve(text, equations, start)
