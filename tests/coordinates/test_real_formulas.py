import pytest
import sympy

from symsig.certified.expressions.accuracy import Accuracy
from symsig.certified.expressions.constants import enclose
from symsig.certified.expressions.reals import Real
from symsig.coordinates.real_formulas import formula_value
from symsig.runtime.budget import Budget
from tests.dynamics.test_kernels import mp
from tests.enclosures import check_encloses


def exactly(constant):
    return Real("a", sympy.Dummy(), lambda accuracy: accuracy.exact(constant, "it was made so"))


def enclosed(constant):
    return Real("a", sympy.Dummy(), lambda accuracy: accuracy.certified(enclose(constant, accuracy.bits + 4)))


def value(formula):
    return formula_value(formula, Accuracy(15), Budget(60))


def test_a_formula_is_exact_only_if_all_its_parts_are():
    assert value(exactly(sympy.sqrt(2)) ** 2 + 1).exact == 3
    assert value(enclosed(sympy.sqrt(2)) ** 2 + 1).kind == "certified"


def test_parts_that_cancel_are_computed_to_more_digits():
    found = value(enclosed(sympy.exp(sympy.Rational(1, 10**12))) - 1)
    check_encloses(found, mp.expm1(mp.mpf(10) ** -12), 15, 20)


def test_a_multiple_of_a_part_that_is_no_number_is_none_either():
    assert value(-2 * exactly(sympy.oo)).text == "-inf"
    assert value(sympy.pi * exactly(sympy.nan)).kind == "undefined"


@pytest.mark.parametrize("constant", [sympy.oo, sympy.nan], ids=str)
def test_any_other_formula_with_such_a_part_is_unknown(constant):
    part = exactly(constant)
    assert {value(formula).kind for formula in (1 / part, part - exactly(constant), part * exactly(sympy.S.Zero))} == {
        "unknown"
    }
