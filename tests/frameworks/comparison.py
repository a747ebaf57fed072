"""Compares a reading with its object at points of its own, by the tests' own evaluation of terms."""

import numpy as np
import pytest

from symsig.activation.reading.sources import read
from tests.activation.float_values import value

POINTS = np.concatenate([np.random.default_rng(1).normal(size=45) * np.repeat([0.1, 1, 4], 15), [0, 1, -3]])


def required(name):
    return pytest.importorskip(name, reason=f"{name} is not installed: it comes with the extra `frameworks`")


def check_reading(act, expected, parameters=None, tolerance=1e-6):
    """`expected` holds the values at `POINTS`."""
    reading = read(act, parameters)
    for term in (reading.term, read(reading.formula).term):
        found = [value(term, float(point)) for point in POINTS]
        assert found == pytest.approx(np.ravel(expected), rel=tolerance, abs=tolerance)
