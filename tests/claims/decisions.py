"""Each claim is decided once, however many tests look at its decision."""

from functools import cache

import symsig


@cache
def decided(claim):
    return symsig.prove(claim, timeout=600)
