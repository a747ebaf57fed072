"""docs/atlas is current, and its numbers hold. docs/using-the-atlas.md has the command that makes it again."""

import json
from itertools import pairwise
from pathlib import Path

import mpmath
import numpy as np
import pytest
import sympy

import symsig
from symsig.api.parallel.cross_check import contradictions, paired
from symsig.language.names.catalogue import entries
from symsig.report.atlas.entries import Atlas, findings, label
from symsig.report.signatures.saved import restored

FOLDER = Path(__file__).parents[1] / "docs" / "atlas"
DATA = json.loads((FOLDER / "atlas.json").read_text(encoding="utf-8"))
ENTRIES = DATA["activations"]
MP = mpmath.MPContext()
MP.dps = 130


def number(value):
    return MP.mpf(value["value"])


def is_close(first, second):
    return abs(first - second) <= MP.mpf("1e-97") * max(abs(first), 1)


def test_the_atlas_is_of_the_present_catalogue_and_was_cross_checked():
    saved = [(name, entry["formula"], entry["parameters"], entry["aliases"]) for name, entry in ENTRIES.items()]
    assert saved == [(each.name, each.formula, each.parameters, list(each.aliases)) for each in entries()]
    assert DATA["cross_check"]["compared"] > 3 * 9 * len(ENTRIES)
    assert Atlas(DATA).unknown == []


def test_the_pages_are_those_of_the_json():
    assert {file.name: file.read_text(encoding="utf-8") for file in FOLDER.iterdir()} == Atlas(DATA).files()


@pytest.mark.parametrize("name", ENTRIES)
def test_each_number_has_100_digits_within_its_bounds(name):
    values = [each.to_dict() for each in findings(ENTRIES[name]).values() if isinstance(each, symsig.Value)]
    numbers = [value for value in values if value["kind"] in ("exact", "certified")]
    assert len(numbers) >= 3 * 5
    for value in numbers:
        lower, upper, unit = MP.mpf(value["lower"]), MP.mpf(value["upper"]), abs(number(value)) / MP.mpf(10) ** 99
        assert 0 <= upper - lower <= (unit / 10 or MP.mpf(10) ** -200)
        assert lower - unit <= number(value) <= upper + unit


@pytest.mark.parametrize("name", ENTRIES)
def test_the_moments_are_those_of_a_plain_rule_in_floats(name):
    phi, dphi = (symsig.to_numpy(name, quantity) for quantity in ("phi", "dphi"))
    nodes, weights = np.polynomial.legendre.leggauss(24)
    for signature in ENTRIES[name]["signatures"]:
        sigma, kinks = float(signature["sigma"]), [float(jump["at"]["value"]) for jump in signature["jumps"]]
        panels = list(pairwise(sorted({*np.arange(-12 * sigma, 13 * sigma, 0.5), *kinks})))
        z = np.concatenate([(a + b + (b - a) * nodes) / 2 for a, b in panels])
        mass = np.concatenate([(b - a) * weights / 2 for a, b in panels]) * np.exp(-((z / sigma) ** 2) / 2)
        f, df, mass = phi(z), dphi(z), mass / mass.sum()
        expected = {
            "m1": mass @ f,
            "g1": mass @ df,
            "g2": (mass @ df**2) ** 0.5,
            "m2": mass @ f**2,
            "eta": mass @ (z * f),
        }
        saved = {key: float(signature["coordinates"][key]["value"]) for key in expected}
        assert saved == pytest.approx(expected, rel=1e-10, abs=1e-12)


@pytest.mark.parametrize("name", ENTRIES)
def test_steins_identity_and_the_gains_hold_to_all_the_digits(name):
    for signature in ENTRIES[name]["signatures"]:
        sigma, coordinates = MP.mpf(signature["sigma"]), signature["coordinates"]
        jumps = sum(number(jump["phi"]) * MP.npdf(number(jump["at"]), 0, sigma) for jump in signature["jumps"])
        assert is_close(number(coordinates["eta"]), sigma**2 * (number(coordinates["g1"]) + jumps))
    m1, m2, g2 = (number(ENTRIES[name]["signatures"][1]["coordinates"][key]) for key in ("m1", "m2", "g2"))
    gains = {gain["name"]: gain["gain"] for gain in ENTRIES[name]["gains"]}
    for key, square in {"1/sqrt(m2)": m2, "1/std": m2 - m1**2, "1/g2": g2**2}.items():
        assert is_close(number(gains[key]) ** 2 * square, 1) if square else gains[key]["kind"] == "undefined"


@pytest.mark.parametrize("name", ENTRIES)
def test_the_closed_forms_give_the_numbers(name):
    entry = ENTRIES[name]
    signature, defaults = entry["signatures"][2], {k: sympy.Rational(v) for k, v in entry["parameters"].items()}
    for key, value in {**signature["coordinates"], **signature["properties"]}.items():
        if text := entry["closed_forms"]["exact"].get(key):
            form = sympy.sympify(text, {"sigma": sympy.Integer(2), **defaults})
            if value["kind"] in ("exact", "certified"):
                assert abs(MP.mpf(form.evalf(30, chop=True)) - number(value)) <= 1e-25 * max(abs(number(value)), 1)
            else:
                assert str(form) == {"inf": "oo", "-inf": "-oo", None: "nan"}[value["value"]]


@pytest.mark.parametrize("name", ["hardswish", "mish", "telu"])
def test_a_sample_is_what_the_product_computes_today(name):
    fresh = symsig.signature(name, 2, digits=100, timeout=600)
    values = {label(key, "2"): value for key, value in fresh.coordinates.items()}
    assert fresh.is_decided
    assert not list(contradictions(paired(values, findings(ENTRIES[name])), ("the product", "the atlas")))


def test_gelus_critical_variance_is_the_root_of_a_quadratic():
    q = restored(ENTRIES["gelu"]["critical"]["points"][0]["q"])
    assert q.lower <= (3 + MP.sqrt(17)) / 2 <= q.upper
