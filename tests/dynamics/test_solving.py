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
from symsig.dynamics.design.contraction import Contraction, linearised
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
    targets = tuple(target for equation in equations for target in read_targets(equation, unknowns, read(text)))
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
    here = linearised(equations, point, 90)
    for k, column in enumerate(zip(*here.jacobian(48), strict=True)):
        there = linearised(equations, [number + step * (j == k) for j, number in enumerate(point)], 90)
        for entry, before, after in zip(column, here.residuals, there.residuals, strict=True):
            assert max(map(abs, bounds((after - before) / step - entry))) < 1e-9


def test_a_point_that_is_not_near_a_solution_is_not_certified():
    near = linearised(system("p*x", ["m2 == 4"], ("p",)), [Fraction(201, 100)], 64)
    contraction = Contraction([Fraction(201, 100)], Fraction(1, 1000), [[Interval.of(1) / 4]], [[Interval.within(-6)]])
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
        ("a*x", ["m2(relu) == 1"], {"a": 1}, "no coordinate and no parameter"),
        ("a*x", ["1 == 1"], {"a": 1}, "no coordinate"),
        ("C*x", ["C == 1"], {"C": 1}, "Rename"),
        ("x/a", ["m2 == 1"], {"a": 0}, "divides by zero"),
        ("a*x", ["m2 == 1"], {}, "Give a start"),
    ],
)
def test_bad_input_is_refused_with_its_cause(text, equations, start, words):
    with pytest.raises(symsig.InputError, match=words):
        symsig.solve(text, equations, start)


DKS = ["m1 == 0", "m2 == 1", "m2_prime == 2", "g2^2 == 1.5^(1/100)"]


def test_a_solution_at_the_end_of_a_narrow_curved_valley_is_found():
    """The figures are those of dks 0.1.2, which meets its targets to 1e-8."""
    found = symsig.solve("g*(softplus(a*x+b)+d)", DKS, {"a": 0.22, "b": 0.4, "g": 7, "d": -0.9})
    values = [float(value) for value in found.parameters.values()]
    assert found.verdict == "solved" and values == pytest.approx([0.22802376, 0.40750958, 7.3032531, -0.92371961], 1e-7)


@pytest.mark.parametrize(
    ("equations", "start", "expected"),
    [
        (["10*(b - a^2) == 0", "a == 1"], {"a": -1.2, "b": 1}, [1, 1]),
        (["10000*a*b == 1", "exp(-a) + exp(-b) == 1.0001"], {"a": 0, "b": 1}, [1.098159329e-5, 9.106146739]),
        (["atan(a) == 0.1"], {"a": 30}, [0.1003346721]),
    ],
)
def test_classic_hard_starts_converge(equations, start, expected):
    """Rosenbrock's valley and Powell's badly scaled system, from Moré, Garbow and Hillstrom, and a flat tail."""
    values = symsig.solve(None, equations, start).parameters.values()
    assert [float(value) for value in values] == pytest.approx(expected, 1e-8)


@pytest.mark.parametrize(
    ("text", "equation", "residual"),
    [
        ("relu(p*x)", "E[phi(G)^4]/m2 == 3", lambda p: p**2 - 1),
        ("sin(x)", "E[f(p*G)^2] = 1/4", lambda p: mp.exp(-2 * p**2) - 0.5),
        (None, "E[relu'(G - p)] == 1/4", lambda p: mp.ncdf(-p) - 0.25),
        (None, "E[(exp(p*G) - E[exp(p*G)])^2] == 2", lambda p: mp.exp(p**2) - 2),
        (None, "m1(relu, sqrt(m2(x, p, p))) == 1", lambda p: p**2 - mp.pi),
        (None, "kernel(relu, p, 2, 1) == 3", lambda p: p - 3),
        (None, "kernel(relu', 1, 2, p) == 1/3", lambda p: 2 * p - 1),
        (None, "sup(p*x*exp(-x), 0, inf) == 1", lambda p: p - mp.e),
    ],
)
def test_any_closed_term_may_stand_in_an_equation(text, equation, residual):
    value = symsig.solve(text, equation, {"p": "0.7"}, digits=10)["p"]
    check_encloses(value, mp.findroot(residual, float(value)), 10)


def test_the_jacobian_of_a_kernel_agrees_with_difference_quotients():
    """The unknowns move a jump, the inside of a piece, a deviation and the correlation."""
    equations = system("x", ["kernel(p*x if x > p else 1/4, s, 3/2, c) == 0"], ("p", "s", "c"))
    point, step = [0.625, 0.75, -0.375], 1e-5
    (row,) = linearised(equations, list(map(Fraction, point)), 24).jacobian(24)
    for k, entry in enumerate(row):
        above, below = (equations.estimate([n + s * (j == k) for j, n in enumerate(point)])[0] for s in (step, -step))
        assert bounds(entry) == pytest.approx([(above - below) / (2 * step)] * 2, abs=1e-5)


def test_the_command_needs_no_activation():
    result = CliRunner().invoke(app, ["solve", "m2(relu, s) = k", "--start", "s=1", "--param", "k=2"])
    assert result.exit_code == 0 and "2.0000000000" in result.stdout and "activation" not in result.stdout


@pytest.mark.parametrize(
    ("equation", "words"),
    [
        ("m2 == a", "needs a function"),
        ("E[m2(relu, 1, G)] == a", "cannot vary"),
        ("a == inf", "finite"),
        ("kernel(relu, 1, 1, 2*a) == 1", "correlation"),
        ("E[log(a*G)] == 1", "not defined"),
    ],
)
def test_a_bad_term_is_refused_with_its_cause(equation, words):
    with pytest.raises(symsig.InputError, match=words):
        symsig.solve(None, equation, {"a": 1})


@pytest.mark.parametrize(("equation", "solution"), [("phi'(0) == 2", "2.00000"), ("phi''(0) + 1 == 7", "3.00000")])
def test_a_derivative_at_a_point_is_not_taken_for_zero(equation, solution):
    assert symsig.solve("tanh(a*x) + a*x^2", equation, {"a": 1}, digits=6)["a"].text == solution


def test_a_parameter_is_not_confused_with_the_variable_of_a_mean():
    assert symsig.solve("relu(G*x)", "m2 == 2", {"G": 1}, digits=6)["G"].text == "2.00000"
    for act, equation in [(None, "G*E[G^2] == 2"), ("relu(G*x)", "Var[phi(G)] == m2")]:
        with pytest.raises(symsig.InputError, match="Rename the parameter"):
            symsig.solve(act, equation, {"G": 1})
