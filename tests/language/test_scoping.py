"""What each name means under a derivative, a quantity or a mean."""

import re

import pytest

import symsig
from symsig.language.claims import read_claim
from symsig.syntax import parse, to_text
from symsig.syntax.scoping import Captured, free_variables, substituted


@pytest.mark.parametrize(
    ("text", "free"),
    [
        ("derivative(a*x, t)", ["a", "t"]),
        ("derivative(a*x, x) + pi", ["a", "x"]),
        ("E[s*G] + G", ["s", "G"]),
        ("u + b where u = a", ["a", "b"]),
        ("lambda z, k=c: k*z*w", ["c", "w"]),
    ],
)
def test_a_binder_hides_its_variable_in_its_body_only(text, free):
    assert list(free_variables(parse(text))) == free


def test_substitution_skips_bound_names_and_refuses_to_capture():
    term = parse("derivative(a*x, x)")
    assert to_text(substituted(term, {"x": parse("a"), "a": parse("2")})) == "derivative(2*x, a)"
    with pytest.raises(Captured):
        substituted(term, {"a": parse("x + 1")})


@pytest.mark.parametrize(
    ("term", "value"),
    [
        ("derivative(swish(x), 0) + swish(0) where swish(t) = 2*t", 2),
        ("f'(3) where f(t) = t^2", 6),
        ("f''(2) where f(x) = x^3", 12),
        ("f'(2, 5) where f(t, k) = k*t^2", 20),
        ("g'(1) where g(t) = f'(t)*t, f(u) = u^3", 9),
        ("derivative(u*x, 2) where u = x^2", 12),
        ("derivative(a*x^2, a) where a = 3", 18),
        ("derivative(x^2, x) where x = 2", 4),
        ("derivative(t^2, t) where t = 2", 4),
        ("derivative(t^3, 2)", 12),
        ("sup(-t^2 + 2*t)", 1),
        ("sup(u) where u = 1 - t^2", 1),
        ("sup(a - lam^2) where a = 3", 3),
        ("m2(f') where f(t) = t^2", 4),
        ("E[u] where u = G^2", 1),
        ("g(3) where g(a) = derivative(a*x, 1)", 3),
        ("g(2) where g(a) = E[a*G^2]", 2),
        ("inf(relu(t) + 1)", 1),
    ],
)
def test_a_definition_holds_under_a_binder(term, value):
    assert symsig.evaluate(term).exact == value


def test_the_only_argument_of_a_family_is_its_variable():
    assert symsig.evaluate("inf(swish(t))").term == "inf(swish(x))"
    assert read_claim("m2(swish(t)) < 1 for t > 0").text.startswith("m2(swish(x, beta=t), 1)")


@pytest.mark.parametrize(
    "claim",
    [
        "g(x) == x where g(t) = derivative(t*x, 1)",
        "g(x) == x where g(t) = m2(t*x)",
        "f'(2) == x where f(t) = t*x",
        "f'(2) == x where f(t) = t*u, u = x",
        "derivative(u*x, x) == 12 where u = x^2, x = 2",
        "E[g(G)] == 0 where g(t) = E[t*G]",
        "derivative(u*t, t) == 0 where u = x",
        "sup(derivative(t*x, 1)) == 0",
    ],
)
def test_a_name_with_two_meanings_is_refused(claim):
    with pytest.raises(symsig.InputError, match="another meaning"):
        read_claim(claim)


@pytest.mark.parametrize(
    ("formula", "read"),
    [
        ("f(z) = derivative(z^2, z)", "derivative(x^2, x)"),
        ("x*g'(x) where g(t) = t^2", "x*derivative(x^2, x)"),
        ("derivative(u, x) where u = x^3", "derivative(x^3, x)"),
    ],
)
def test_an_activation_may_differentiate_its_own_definitions(formula, read):
    assert symsig.Activation(formula).formula == read


def test_an_activation_may_not_mix_its_variable_with_that_of_a_derivative():
    with pytest.raises(symsig.InputError, match="another meaning"):
        symsig.Activation("f(z) = derivative(z*x, 1)")


def test_a_constant_derivative_in_a_branch_does_not_hide_a_jump():
    assert symsig.signature("derivative(x^2, 1) if x > 1 else 0").continuous is False


@pytest.mark.parametrize(
    "claim",
    [
        "lam*lam >= 0",
        "x1 + x2 >= x1 for x2 > 0",
        "x1^2 + x2^2 >= 0",
        "x2^2 >= 0",
        "width^2 + i^2 >= 0",
        "x^2 + step > 0 for step > 0",
        "ax + x > x for ax > 0",
        "m1 + m2 + m3 >= m1 + m2 + m3",
    ],
)
def test_any_name_is_a_variable(claim):
    assert set(read_claim(claim).variables) == set(re.findall(r"[a-z]\w*", claim)) - {"for"}


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        ("x2 + 1 > x", "power or a product"),
        ("xy <= x^2 + y^2", "run together"),
        ("gelu >= 0", "needs an argument"),
        ("m1(rellu) > 0", "relu"),
        ("m1(a*b) > a + b", "in x"),
        ("derivative(a^2, x) == 0", "formula in x"),
    ],
)
def test_a_likely_slip_is_not_taken_for_a_variable(claim, cause):
    with pytest.raises(symsig.InputError, match=cause):
        read_claim(claim)
