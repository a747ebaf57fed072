"""The checked settings of an evaluation or a proof."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from symsig.arithmetic.engines import Engine
from symsig.certified.expressions.accuracy import Accuracy
from symsig.coordinates import Request


@dataclass(frozen=True)
class Settings:
    """`most_bits` is the precision at which a quantity without a closed form stops being refined.

    Unless it `seeks_forms`, tv and C stay enclosures.
    """

    accuracy: Accuracy
    engine: Engine
    seconds: float
    most_bits: int
    seeks_forms: bool = True

    @staticmethod
    def of(digits: int = 15, engine: str = "auto", timeout: float | None = None) -> Settings:
        """Raises `InputError` for a setting outside its limits."""
        request = Request.of(1, 0, digits, engine, timeout)
        return Settings(request.accuracy, request.engine, request.seconds, 256 + 3 * request.accuracy.bits)

    def fitted(self, source: str) -> Settings:
        """With room for the longest number and the largest power of ten that a text spells."""
        lengths = [len(digits) for digits in re.findall(r"[0-9]+", source)]
        powers = [int(digits) for digits in re.findall(r"(?:[0-9.][eE]|10(?:\^|\*\*)[({]?)[-+−]?([0-9]{1,4})", source)]
        return replace(self, most_bits=self.most_bits + 4 * min(2000, max(lengths + powers, default=0)))
