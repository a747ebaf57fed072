"""The text of a value never claims more than its enclosure. Expected values come from `Fraction` and `decimal`."""

import decimal
import math
import pickle
import random
from fractions import Fraction

import mpmath
import pytest
import sympy
from mpmath import libmp

from symsig import NoNumberError, SymsigError, Value
from symsig.numerals import decimals


def binary(mantissa, exponent):
    return mpmath.mp.make_mpf(libmp.from_man_exp(mantissa, exponent))


def fraction(text):
    return Fraction(decimal.Decimal(text))


def enclosing(number, kind="certified", digits=15, exact=None):
    ends = (libmp.from_rational(number.numerator, number.denominator, 4 * digits + 20, way) for way in "fc")
    return Value(kind, *map(mpmath.mp.make_mpf, ends), exact=exact, digits=digits)


@pytest.mark.parametrize("seed", range(8))
def test_rounding_agrees_with_the_decimal_module(seed):
    chance = random.Random(seed)
    modes = {"down": decimal.ROUND_FLOOR, "up": decimal.ROUND_CEILING, "nearest": decimal.ROUND_HALF_UP}
    for _ in range(150):
        mantissa = chance.choice([-1, 1]) * chance.choice(
            [chance.getrandbits(chance.randint(1, 300)) + 1, 10 ** chance.randint(1, 60) + chance.randint(-1, 1)]
        )
        exponent, digits = chance.choice([0, chance.randint(-20, 20), chance.randint(-900, 900)]), chance.randint(1, 70)
        number = mantissa * Fraction(2) ** exponent
        for direction, mode in modes.items():
            expected = decimal.Context(prec=digits, rounding=mode).divide(number.numerator, number.denominator)
            numeral = decimals.rounded(libmp.from_man_exp(mantissa, exponent), digits, direction)
            assert decimal.Decimal(str(numeral)) == decimal.Decimal(str(numeral.shortened())) == expected


@pytest.mark.parametrize("digits", [1, 2, 3, 15, 50, 2000])
def test_printed_bounds_enclose_and_keep_the_promised_width(digits):
    chance = random.Random(digits)
    for _ in range(200 if digits < 100 else 5):
        size = chance.choice([chance.getrandbits(4 * digits + 30), 10 ** (digits + 9) - chance.getrandbits(28)])
        sign, exponent = chance.choice([-1, 1]), chance.choice([0, chance.randint(-20000, 300)])
        ends = sorted([sign * size, sign * (size + size // 10 ** (digits + 1))])
        low, high = (end * Fraction(2) ** exponent for end in ends)
        printed = Value("certified", *(binary(end, exponent) for end in ends), digits=digits).to_dict()
        lower, value, upper = (fraction(printed[key]) for key in ("lower", "value", "upper"))
        shown = decimal.Decimal(printed["value"]).as_tuple()
        assert lower <= low <= high <= upper
        assert upper - lower <= abs(value) / 10**digits
        assert len(shown.digits) == digits
        assert max(abs(value - low), abs(value - high)) <= Fraction(10) ** shown.exponent


@pytest.mark.parametrize("exponent", [-721347520444, 721347520444, -(10**30) - 7, 10**200 + 3])
def test_astronomical_exponents_match_their_logarithms(exponent):
    printed = Value("certified", binary(3, exponent), binary(3, exponent)).to_dict()
    with decimal.localcontext(prec=300):
        logarithms = {}
        for key in ("lower", "upper", "value"):
            mantissa, power = printed[key].split("e")
            logarithms[key] = decimal.Decimal(mantissa).log10() + int(power)
        truth = decimal.Decimal(3).log10() + exponent * decimal.Decimal(2).log10()
        assert logarithms["lower"] < truth < logarithms["upper"] < logarithms["lower"] + decimal.Decimal("1e-16")
        assert abs(logarithms["value"] - truth) < decimal.Decimal("1e-14")


def test_bounds_of_very_different_size_are_shown_as_an_interval():
    value = Value("certified", binary(1, -(10**30)), binary(1, 0))
    assert value.to_dict()["value"] is None
    assert value.text.endswith(", 1]")


@pytest.mark.parametrize("text", ["0.5", "0.1", "-0.01", "0", "100", "6", "1e-30", "1.5e+40"])
def test_exact_decimals_stay_short(text):
    value = enclosing(fraction(text), "exact", 50, sympy.Rational(text))
    assert [value.to_dict()[key] for key in ("value", "lower", "upper")] == [text] * 3


def test_an_inexact_value_keeps_its_trailing_zeros():
    assert enclosing(Fraction(1, 10), digits=5).text == "0.10000"


def test_an_exact_value_shows_its_closed_form():
    assert str(enclosing(Fraction(2, 3), "exact", 5, sympy.Rational(2, 3))) == "0.66667 (exact: 2/3)"


@pytest.mark.parametrize(
    "exact",
    [sympy.sqrt(2 / sympy.pi) * sympy.erf(1) - sympy.E, sympy.Rational(-(7**6000), 3**10000), sympy.pi / 7**6000],
    ids=["special", "long-fraction", "long-divisor"],
)
def test_sympy_reads_back_the_exact_form(exact):
    assert sympy.sympify(Value("exact", exact=exact).to_dict()["exact"]) == exact


def test_an_enclosure_of_zero_is_zero_with_its_radius():
    value = Value("certified", binary(-1, -110), binary(1, -112))
    assert (value.to_dict()["value"], float(value)) == ("0", 0.0)
    assert value.text == "0 +/- 7.8e-34"  # 2^-110 = 7.70…e-34
    assert fraction(value.to_dict()["lower"]) <= -Fraction(1, 2**110)


@pytest.mark.parametrize(("end", "text"), [(mpmath.inf, "inf"), (-mpmath.inf, "-inf")])
def test_an_infinite_value_has_its_sign(end, text):
    value = Value("infinite", end, end)
    assert (value.to_dict()["value"], float(value)) == (text, float(text))


@pytest.mark.parametrize(
    ("lower", "upper", "shown"),
    [
        (None, None, "unknown: no time"),
        (binary(1, 0), binary(5, -1), "[1, 2.5] (unknown: no time)"),
        (binary(-1, 0), binary(1, 0), "[-1, 1] (unknown: no time)"),
        (binary(1, 0), mpmath.inf, "[1, inf] (unknown: no time)"),
        (None, binary(1, 0), "[-inf, 1] (unknown: no time)"),
    ],
)
def test_an_unknown_value_gives_its_bounds_and_no_number(lower, upper, shown):
    value = Value("unknown", lower, upper, reason="no time")
    assert (str(value), value.to_dict()["value"]) == (shown, None)
    with pytest.raises(NoNumberError, match="no time"):
        float(value)


def test_an_undefined_value_has_no_float():
    with pytest.raises(SymsigError, match="undefined"):
        float(Value("undefined", reason="no limit"))


def test_float_rounds_as_floats_do():
    assert float(enclosing(Fraction(-1, 3), digits=30)) == -1 / 3
    assert float(Value("certified", binary(1, -(10**30)), binary(1, -(10**30)))) == 0.0
    assert float(Value("certified", binary(1, 10**30), binary(1, 10**30))) == math.inf


def test_text_and_pickles_keep_all_bits_whatever_the_global_precision():
    value = enclosing(Fraction(1, 3), digits=60)
    with mpmath.workprec(5):
        assert pickle.loads(pickle.dumps(value)).text == "0." + "3" * 60
        assert mpmath.mp.prec == 5


def test_a_reason_is_escaped_for_jupyter():
    assert "x &lt;b&gt; 0" in Value("unknown", reason="x <b> 0")._repr_html_()
