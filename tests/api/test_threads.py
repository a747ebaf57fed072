"""Calls from several threads are right, and never touch the caller's mpmath precision."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import flint
import mpmath
import pytest
import sympy

import symsig
from symsig.runtime.precision import own_precision

MP = mpmath.MPContext()
MP.dps = 130


@pytest.fixture
def precisions_set(monkeypatch):
    """Odd precisions of the caller's own, quick switches between threads, and a list of all changes to mpmath's."""
    changes, interval = [], sys.getswitchinterval()
    with mpmath.workprec(23), flint.ctx.workprec(17), monkeypatch.context() as patch:
        for name in ("prec", "dps"):
            usual = getattr(mpmath.MPContext, name)

            def record(context, number, usual=usual):
                changes.extend([number] if context is mpmath.mp else [])
                usual.fset(context, number)

            patch.setattr(mpmath.MPContext, name, property(usual.fget, record), raising=False)
        sys.setswitchinterval(1e-4)
        yield changes
        sys.setswitchinterval(interval)


def encloses(value, expected, digits):
    return value.lower <= expected <= value.upper and MP.mpf(value.upper) - value.lower <= expected / 10**digits


def moment(engine, digits, shift):
    """E[sech² Z + tanh² Z] = 1, and the two are found by quadrature."""
    result = symsig.signature(f"tanh(x + {shift})", digits=digits, engine=engine, timeout=600)
    low, high = (MP.mpf(getattr(result.m2, end)) + getattr(result.g1, end) for end in ("lower", "upper"))
    return low <= 1 <= high < low + MP.mpf(10) ** -digits


def closed(digits):
    result = symsig.signature("x*Phi(x)", 1, Fraction(1, digits), digits, timeout=600)
    mean = MP.mpf(1) / digits
    expected = mean * MP.ncdf(mean / MP.sqrt(2)) + MP.npdf(mean / MP.sqrt(2)) / MP.sqrt(2)
    return encloses(result.m1, expected, digits) and all(map(bool, (result.to_json(), result.to_latex())))


def test_all_functions_are_right_when_called_at_once(precisions_set):
    sigma = sympy.Symbol("sigma")
    calls = [
        lambda: moment("flint", 90, "1/7"),
        lambda: moment("flint", 8, "1/7"),
        lambda: moment("mpmath", 25, "1/7"),
        lambda: closed(11),
        lambda: closed(70),
        lambda: encloses(symsig.evaluate("E[erf(G)^2]", 100, timeout=600), 2 * MP.asin(MP.mpf(2) / 3) / MP.pi, 100),
        lambda: symsig.prove("erf(x) < tanh(1) + 1/4", timeout=600).verdict == "proved",
        lambda: symsig.prove("erf(x) < tanh(1) + 1/5", 40, timeout=600).verdict == "refuted",
        lambda: symsig.derive("cos(x)", timeout=600).m1.exact == sympy.exp(-(sigma**2) / 2),
        lambda: encloses(symsig.propagate("abs(x)", "0.6", 1, 50, timeout=600).fixed_points[0].q, MP.mpf(25) / 16, 50),
    ]
    with ThreadPoolExecutor(len(calls)) as pool:
        assert [future.result() for future in map(pool.submit, calls)] == [True] * len(calls)
    assert (precisions_set, mpmath.mp.prec, flint.ctx.prec) == ([], 23, 17)


def test_a_time_limit_leaves_the_precisions_and_the_engine_as_they_were(precisions_set):
    for seconds in (0.02, 0.05, 0.11):
        assert symsig.signature("mish", seconds, digits=2000, engine="flint", timeout=seconds).m2.kind == "unknown"
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(moment, "flint", 10, "1/7").result()
    assert (precisions_set, mpmath.mp.prec, flint.ctx.prec) == ([], 23, 17)


@pytest.mark.parametrize("text", ["erf(3/7)", "tanh(pi + I/3)", "polylog(2, 3/7)", "Integral(erf(t), (t, 1, 2))"])
def test_sympy_evaluates_to_the_same_digits_at_a_precision_of_its_own(text, precisions_set):
    with own_precision:
        own = sympy.sympify(text).evalf(6)
    assert precisions_set == []
    assert own == sympy.sympify(text).evalf(6)
    assert precisions_set != []


GUEST = """
import sys, mpmath, sympy

def state():
    modules = [module for name, module in list(sys.modules.items()) if name.split(".")[0] in ("sympy", "mpmath")]
    classes = [value for module in modules for value in vars(module).values() if isinstance(value, type)]
    classes = set(classes) - {mpmath.MPContext}  # mpmath wraps its methods afresh for each new context
    return {(owner, name): value for owner in (*modules, *classes) for name, value in vars(owner).items()
            if callable(value) or isinstance(value, (property, type(sys), type(mpmath.mp)))}

def answers():
    sympy.core.cache.clear_cache()
    return (sympy.log(1 + sympy.exp(-200)) - sympy.exp(-200) / 2).is_positive, mpmath.mp.prec

before, answered = state(), answers()
import symsig
symsig.signature("gelu", 1, "1/3").to_latex(), str(symsig.prove("erf(x) < softplus(-200) + 1"))
after = state()
print([key for key, value in before.items() if after.get(key) is not value], answers() == answered)
"""


def test_using_symsig_leaves_the_callers_sympy_and_mpmath_as_they_were():
    finished = subprocess.run([sys.executable, "-c", GUEST], capture_output=True, text=True, check=True)
    assert finished.stdout == "[] True\n"
