"""The Python functions behind the commands."""

import math
import pickle

import pytest
import sympy

import symsig


def test_every_public_name_resolves_and_no_other():
    assert all(hasattr(symsig, name) and name in dir(symsig) for name in symsig.__all__)
    assert not hasattr(symsig, "signatur")


def test_a_signature_has_values_prints_and_pickles():
    result = symsig.signature("relu", sigma=2)
    assert isinstance(result, symsig.Signature)
    assert float(result.m1) == pytest.approx(2 / math.sqrt(2 * math.pi), rel=1e-15)
    assert "0.797884560802865" in repr(result)
    assert pickle.loads(pickle.dumps(result)) == result


def test_text_sympy_and_activations_compare_side_by_side():
    fractions = []
    acts = ["a*x", 2 * sympy.Symbol("x"), symsig.Activation("relu")]
    results = symsig.compare(acts, [1, 2], parameters={"a": 3}, progress=lambda _, done: fractions.append(done))
    assert [float(result.m2) for result in results] == pytest.approx([9, 36, 4, 16, 0.5, 2], rel=1e-15)
    assert 0 <= min(fractions) < max(fractions) <= 1


def test_an_activation_takes_no_further_parameters():
    with pytest.raises(symsig.InputError, match="'a'"):
        symsig.signature(symsig.Activation("a*x", {"a": 1}), parameters={"a": 2})
