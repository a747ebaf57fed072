"""Correctly rounded floats. Python's own conversions and mpmath give the expected values."""

import json
import math
import random
import struct
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from typer.testing import CliRunner

import symsig
from symsig.cli.main import app
from symsig.numerals import floats


@pytest.mark.parametrize(("name", "reach"), [("float64", 1090), ("float32", 160), ("float16", 30)])
def test_rounding_agrees_with_the_hardware_at_ties_subnormals_and_overflow(name, reach):
    target, chance = floats.format_named(name), random.Random(0)
    for _ in range(3000):
        bits = chance.choice([1, 3, target.bits + 1, target.bits + 2, 53])
        mantissa = chance.choice([chance.getrandbits(bits), 2**bits - 1]) * chance.choice([-1, 1])
        exponent = chance.randint(-reach, reach) - bits
        number = mantissa * Fraction(2) ** exponent
        with np.errstate(over="ignore"):
            is_past = abs(number) >= 2**1024 - 2**970
            expected = float(getattr(np, name)(math.copysign(math.inf, mantissa) if is_past else float(number)))
        assert target.nearest(mpmath.libmp.from_man_exp(mantissa, exponent)) == expected
        assert getattr(np, name)(float(target.literal(expected))) == expected


def test_a_float32_is_rounded_once_and_not_through_a_float64():
    just_above_a_tie = "1 + 2^-24 + 2^-80*pi"
    assert np.float32(float(symsig.evaluate(just_above_a_tie))) == 1
    assert np.float32(symsig.literal(just_above_a_tie, np.float32)) == 1 + 2.0**-23


def test_digits_are_raised_until_the_rounding_is_settled():
    assert float(symsig.literal("1 + 2^-53 + m2(tanh, 1)/10^40")) == 1 + 2.0**-52
    assert float(symsig.literal("1 + 2^-53 - m2(tanh, 1)/10^40")) == 1
    assert symsig.literal("1 + 2^-53") == "1.0"


def test_published_constants_come_out_as_published():
    assert symsig.literal("sqrt(2/pi)") == "0.7978845608028654"
    assert symsig.literal("pi", "float32") == "3.1415927"
    assert struct.pack(">f", symsig.evaluate("pi").rounded("bfloat16")).hex() == "40490000"
    assert [symsig.literal(term) for term in ("exp(-800)", "-exp(800)", "tv(x^2)")] == ["0.0", "-inf", "inf"]


def test_a_value_is_sharpened_by_its_closed_form_and_otherwise_refuses_to_guess():
    assert symsig.literal(symsig.signature("relu", digits=2).m1) == "0.3989422804014327"
    coarse = symsig.Value("certified", mpmath.mpf(0.3), mpmath.mpf(0.30000001), digits=7)
    assert symsig.literal(coarse, "float16") == "0.3"
    estimate = symsig.Value("estimate", mpmath.mpf(1), mpmath.mpf(1))
    for value, cause in ((coarse, "more digits"), (estimate, "estimate"), (symsig.Value("unknown"), "unknown")):
        with pytest.raises(symsig.NoNumberError, match=cause):
            symsig.literal(value)
    with pytest.raises(symsig.InputError, match="float8"):
        symsig.literal("1", "float8")


def test_the_command_prints_every_format_and_exits_3_without_a_value():
    run = CliRunner().invoke(app, ["literal", "-1/10", "--format", "json"])
    found = json.loads(run.stdout)["literals"]
    assert (run.exit_code, found["float64"]["hexadecimal"]) == (0, (-0.1).hex())
    assert (found["float32"]["literal"], found["float32"]["hexadecimal"]) == ("-0.1", "-0x1.99999ap-4")
    run = CliRunner().invoke(app, ["literal", "m2(mish, 1.5)", "--timeout", "1e-9"])
    assert run.exit_code == 3
    assert "unknown" in run.stdout
