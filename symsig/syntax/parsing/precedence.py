"""Python binds `&`, `|` and `^` more tightly than a comparison, and C binds `^` more loosely. The grammar does neither.

Text is refused where it is valid code too, with other brackets than it gets here. `x > 0 & x < 1` is not: no language
takes `0 & x` of a float.
"""

from __future__ import annotations

from itertools import pairwise
from typing import Any

from symsig.errors import InputError
from symsig.syntax.parsing.adjacency import Group
from symsig.syntax.terms import Comparison, Logic, Negation, Number, Power, Term


def check_junction(parts: list[Any], source: str) -> None:
    """`parts` are operands and the tokens between them. An operand in brackets is still a group."""
    for left, mark, right in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
        if source[slice(*mark.span)] not in ("&", "|"):
            continue
        has_word = _has_word(left, ("and", "not")) or _has_word(right, ("and",))
        neighbours = (
            left.right if isinstance(left, Comparison) else left,
            right.left if isinstance(right, Comparison) else right,
        )
        has_comparison = isinstance(left, Comparison) or isinstance(right, Comparison)
        has_brackets = any(isinstance(side, Group) for side in neighbours)
        if has_word or (has_comparison and has_brackets and all(map(_is_whole, neighbours))):
            message = (
                f"Python binds this {mark} first, and mathematics last. Bracket each side: (x > 0) {mark} (x < 1)."
            )
            raise InputError(message, source, mark.span)


def _has_word(side: Term, words: tuple[str, ...]) -> bool:
    """Whether an operand is made by one of the words. The links of a chain such as 0 < x < 1 have its own span."""
    return isinstance(side, Logic) and side.operator in words and side.operands[0].span != side.span


def _is_whole(side: Term) -> bool:
    """Whether a term is an integer or a truth value, so that Python can take its bits."""
    inner = side.arguments if isinstance(side, Group) else ()
    if len(inner) == 1 or isinstance(side, Negation):
        return _is_whole(side.operand if isinstance(side, Negation) else inner[0])
    return isinstance(side, Comparison | Logic) or (isinstance(side, Number) and side.value.denominator == 1)


def check_chain(sides: list[Term], source: str) -> None:
    """In C, `x > 1 ^ x > 2` joins two comparisons."""
    for before, side in pairwise(sides[:-1]):
        if isinstance(side, Power) and side.exponent == before and side.span and " ^ " in source[slice(*side.span)]:
            message = "This ^ is 'exclusive or' in C and a power here. Type (x > 1) != (x > 2), or 2^x without spaces."
            raise InputError(message, source, side.span)
