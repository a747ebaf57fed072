"""Unicode as it arrives from papers, web pages and word processors, folded onto the characters the scanner knows."""

from __future__ import annotations

import unicodedata
from functools import lru_cache
from types import MappingProxyType

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma tau upsilon phi "
    "chi psi omega"
)
_SMALL = dict(zip("αβγδεζηθικλμνξοπρστυφχψω", _GREEK_NAMES.split(), strict=True))
GREEK = MappingProxyType(_SMALL | {letter.upper(): name.capitalize() for letter, name in _SMALL.items()})

_LOOKALIKES = (
    ("-", "\u2212\u2010\u2011\u2012\u2013\u2014\ufe63\u02d7"),
    ("*", "\u00d7\u2217\u22c6\u2a2f\u2715\u2299"),
    ("·", "\u22c5\u2219\u2022\u30fb\u0387"),
    ("/", "\u00f7\u2215\u2044"),
    ("|", "\u2223\u2502"),
    ("^", "\u02c6"),
    ("'", "\u2032\u2018\u2019\u00b4\u02b9"),
    ('"', "\u201c\u201d"),
    ("≤", "\u2a7d\u2266"),
    ("≥", "\u2a7e\u2267"),
    ("\n", "\r\u2028\u2029\u0085"),
    (" ", "\u200b\u200c\u200d\u2060\u2061\u2062\u2063\ufeff\u200e\u200f"),
)


def fold(text: str) -> str:
    """Text of the same length, so that positions carry over, with each variant of a character made plain."""
    if text.isascii() and text.isprintable():
        return text
    return text.translate({ord(character): _plain(character) for character in set(text)})


@lru_cache(maxsize=1 << 10)
def _plain(character: str) -> str:
    if script(character):
        return character
    normal = unicodedata.normalize("NFKC", character)
    for plain, variants in _LOOKALIKES:
        if character in variants or (len(normal) == 1 and normal in variants):
            return plain
    if character.isspace() and character != "\n":
        return " "
    return normal if len(normal) == 1 else character


def script(character: str) -> str | None:
    """`^` for a raised character, `_` for a lowered one."""
    tag = unicodedata.decomposition(character).partition(" ")[0]
    return {"<super>": "^", "<sub>": "_"}.get(tag) if len(unicodedata.normalize("NFKC", character)) == 1 else None


def on_the_line(text: str) -> str:
    """Raised or lowered characters as ordinary ones."""
    return fold(unicodedata.normalize("NFKC", text))


def vulgar_fraction(character: str) -> tuple[str, str] | None:
    """The numerator and denominator of a character such as ½."""
    numerator, _, denominator = unicodedata.normalize("NFKC", character).partition("\u2044")
    return (numerator, denominator) if numerator and denominator else None
