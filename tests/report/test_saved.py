"""Results come back whole from JSON and from a pickle."""

import io
import json
import pickle
import random
from fractions import Fraction
from pathlib import Path

import mpmath
import pytest
import sympy

import symsig
from symsig import Comparison, InputError, Value
from symsig.numerals import decimals
from symsig.report.signatures.exact_text import read_exact
from symsig.values import expression_text
from tests.report.records import certified, relu

WRITERS = ["to_text", "to_json", "to_csv", "to_markdown"]
TINY = mpmath.mp.make_mpf((0, 3, -(10**12), 2))


def fraction(raw):
    return Fraction(*map(int, mpmath.libmp.to_rational(raw)))


def every_kind():
    return relu(
        40,
        sigma=sympy.Rational(1, 3),
        mean=sympy.Rational(-1, 10),
        g1=Value("estimate", mpmath.mpf(0.49), mpmath.mpf(0.49), None, "Monte Carlo", 15, 0.002, -0.01),
        m2=Value("certified", TINY, TINY, digits=40),
        eta=Value("certified", mpmath.mpf(-1e-90), mpmath.mpf(2e-90), digits=40),
        alpha_minus=Value("infinite", -mpmath.inf, -mpmath.inf),
        tv=Value("unknown", mpmath.mpf(1) / 3, mpmath.inf, reason="out of time"),
        C=Value("undefined", reason="no slope"),
        g4=Value("unknown", reason="no bounds"),
        m2_prime=certified("-pi", 40),
        taxonomy=None,
        monotone=None,
        notes=("φ has a kink",),
    )


@pytest.mark.parametrize("writer", WRITERS)
def test_every_kind_of_value_is_written_the_same_after_loading(writer):
    original = Comparison([every_kind(), relu(sigma=sympy.sqrt(2))])
    loaded = symsig.loads(original.to_json())
    assert getattr(loaded, writer)() == getattr(original, writer)()
    assert pickle.loads(pickle.dumps(loaded)) == loaded == symsig.loads(loaded.to_json())


def test_loaded_values_compute_as_the_originals_do():
    original = every_kind()
    loaded = symsig.loads(original.to_json())
    assert isinstance(loaded, symsig.Signature)
    assert (loaded.sigma, loaded.mean, loaded.m1.exact) == (original.sigma, original.mean, original.m1.exact)
    assert (loaded.g1.standard_error, loaded.g1.error, loaded.unknown) == (0.002, -0.01, original.unknown)
    for name in ("m1", "g2", "m2", "eta", "tv", "m2_prime", "alpha_minus"):
        before, after = getattr(original, name), getattr(loaded, name)
        assert after.lower <= before.lower <= before.upper <= after.upper
        assert name == "tv" or float(after) == float(before)
    assert fraction(loaded.g2.upper._mpf_) - fraction(loaded.g2.lower._mpf_) < Fraction(1, 10**40)


def test_a_decimal_lies_between_its_two_binary_bounds():
    chance = random.Random(0)
    for _ in range(300):
        numeral = decimals.Numeral(chance.randint(-(10**20), 10**20), chance.randint(-60, 60))
        number, again = Fraction(str(numeral)), decimals.Numeral.read(str(numeral))
        low, high = fraction(again.binary("down")), fraction(again.binary("up"))
        assert low <= number <= high <= low + abs(number) / 10**30


@pytest.mark.parametrize(
    ("act", "mean"), [("gelu", 1), ("selu", 0), ("mish", 0), ("relu6", "sqrt(2)"), ("max(x, 0)*sin(x)", 0)]
)
def test_real_closed_forms_survive_json_and_pickling(act, mean):
    original = symsig.signature(act, 1, mean)
    assert pickle.loads(pickle.dumps(original)) == original
    loaded = symsig.loads(original.to_json())
    assert loaded.to_json() == original.to_json()
    forms = [(value, getattr(loaded, name)) for name, value in original.coordinates.items() if value.exact is not None]
    assert forms
    for before, after in forms:
        assert complex(after.exact.evalf(17)) == pytest.approx(float(before), rel=1e-13)


def test_other_results_load_with_their_values_and_pickle():
    third = symsig.evaluate("m2(x, 1)/3")
    assert symsig.loads(third.to_json()).exact == sympy.Rational(1, 3)
    fixed = symsig.propagate("relu", 1, 1)
    assert float(symsig.loads(fixed.to_json())["fixed_points"][0]["q"]) == 2
    for result in (third, fixed, symsig.prove("x^2 > 0"), symsig.derive("relu"), symsig.critical("relu")):
        assert pickle.loads(pickle.dumps(result)).to_json() == result.to_json()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_loads_as_a_shell_may_have_saved_it(encoding, tmp_path):
    text = relu().to_json()
    (tmp_path / "f").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert symsig.load(tmp_path / "f").to_json() == symsig.load(io.StringIO(text)).to_json() == text


@pytest.mark.parametrize(
    "text",
    [
        "-2*(1 + pi)/(3*sqrt(5))",
        "exp(-1/2)*erfc(sqrt(2))**2 - E",
        "re(polylog(2, I/2))",
        "2**(1/3) - zeta(3)/EulerGamma",
    ],
)
def test_a_closed_form_reads_as_sympy_reads_it(text):
    assert complex(read_exact(text).evalf()) == pytest.approx(complex(sympy.sympify(text).evalf()), rel=1e-14)


def test_very_long_closed_forms_read_back():
    for number in (sympy.Rational(3**20000, 7), sympy.Add(*(sympy.exp(k) for k in range(2, 400)))):
        assert read_exact(expression_text(number)) == number


@pytest.mark.parametrize("text", ["print(1)", "pi.evalf()", "[1]", "1.5", "x", "exp(1, 2)", "1 +", "'1'", "(" * 999])
def test_text_that_is_no_closed_form_is_refused_and_not_run(text, capsys):
    with pytest.raises(ValueError, match="closed form"):
        read_exact(text)
    assert capsys.readouterr().out == ""


def test_a_huge_power_is_not_multiplied_out():
    assert read_exact("9**9**9").is_Pow


@pytest.mark.parametrize(
    ("path", "spoiled", "cause"),
    [
        (["schema"], 2, "schema 2"),
        (["class"], "A7", "A7"),
        (["digits"], "15", "digits"),
        (["properties"], [], "properties"),
        (["coordinates"], {}, "m1"),
        (["coordinates", "g2", "kind"], "guessed", "guessed"),
        (["coordinates", "g2", "lower"], "0.8", "above"),
        (["coordinates", "g2", "lower"], None, "bounds"),
        (["coordinates", "g2", "lower"], 0.7, "lower"),
        (["coordinates", "g2", "value"], "=1+1", "decimal"),
        (["coordinates", "m1", "exact"], "open('f')", "closed form"),
    ],
)
def test_a_spoiled_entry_is_refused_with_its_place(path, spoiled, cause):
    entry = part = relu().to_data()
    for key in path[:-1]:
        part = part[key]
    part[path[-1]] = spoiled
    with pytest.raises(InputError, match=f"entry 2.*{cause}"):
        symsig.loads(json.dumps([relu().to_data(), entry]))


def test_later_keys_and_a_missing_schema_do_no_harm():
    entry = {**relu().to_data(), "added later": 1}
    del entry["schema"]
    assert symsig.loads(json.dumps(entry)).to_json() == relu().to_json()


def test_a_property_that_is_newer_than_the_file_is_unknown():
    entry = relu().to_data()
    del entry["properties"]["g4"], entry["properties"]["monotone"]
    assert symsig.loads(json.dumps(entry)).unknown == ("g4", "monotone")


def test_a_file_of_schema_1_still_opens():
    """The file is never written again: it stands for those that users have saved."""
    kinked, refused, growing = symsig.load(Path(__file__).with_name("schema_1.json"))
    assert (kinked.line, kinked.taxonomy, kinked.sigma, kinked.monotone) == (1, "A1", sympy.Rational(1, 2), True)
    assert (kinked.m2.exact, float(kinked.jumps[0].dphi)) == (sympy.Rational(1, 8), 1)
    assert "log" in refused.error
    assert (growing.tv.kind, growing.C.kind) == ("infinite", "undefined")


def test_what_is_no_json_is_bad_input(tmp_path):
    for attempt in (lambda: symsig.loads("[{"), lambda: symsig.loads(b"\xff"), lambda: symsig.load(tmp_path / "none")):
        with pytest.raises(InputError):
            attempt()
