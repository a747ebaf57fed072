"""The logic of scripts, on top of the common language of terms: quantifiers, implication, and facts about functions.

A text is cut at its outermost logical word, and whatever holds no such word goes to `syntax` as it stands.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache

from symsig.errors import InputError
from symsig.syntax import parse, parse_claim
from symsig.syntax.lexing.characters import fold
from symsig.syntax.limits import MAX_DEPTH
from symsig.syntax.terms import Call, Logic, Name, Ranged, Term
from symsig.syntax.traversal import too_deep, walk

NAME = r"[^\W\d]\w*'*"

_SPELLINGS = (
    (r"∀|\bforall\b|\bfor\s+(?:all|every|each)\b", " for all "),
    (r"∃|\b(?:there\s+)?exists\b", " exists "),
    (r"\bsuch\s+that\b", ":"),
    (r"⇔|⟺|↔|<==?>", " iff "),
    (r"⇒|⟹|==?>", " implies "),
    (r"∧", " and "),
    (r"∨", " or "),
    (r"¬", " not "),
    (r"→|⟶", "->"),
    (r"∈", " in "),
    (r"∞|\binfinity\b", "oo"),
    (r"″", "''"),
    (r"(?<![\w.])((?:\d+\.\d*|\.\d+)(?:e[-+]?\d+)?)(?=f\b)", r"\1 "),  # f is a name, not the suffix of a C float
)
_RESPELLINGS = tuple((re.compile(pattern, re.IGNORECASE), word) for pattern, word in _SPELLINGS)
_MAY_RESPELL = re.compile(r"(?i)[^ -~]|for|exists|such|=>|infinity|[\d.]f")
_LOGICAL = re.compile(r"(?i)\b(?:for|exists|iff|implies|is|tends)\b|->")
_QUANTIFIER = re.compile(r"(?i)\b(?:for(?: +all)?|exists)\b")
_AWAITS_FORMULA = re.compile(r"(?i)(?:^|\b(?:iff|implies|or|and|not))\s*$")
_HEAD = re.compile(rf"(?i)\s*(?:(functions?|whole)\s+|reals?\s+)?({NAME}(?:\s*,\s*{NAME})*)\s*((?:[<>≤≥≠!]|in\b).*)?")
_TAME = re.compile(r"(?i)(.+)\bis\s+(tame|moderate)\s*")
_WHOLE = re.compile(r"(?i)(.+)\bis\s+whole\s*")
_PRIMITIVE = re.compile(r"(?i)(.+)\bis\s+a\s+primitive\s+of\b(.+)")
_LIMIT = re.compile(rf"(?i)(.+?)(?:\btends\s+to\b|->)(.+)\bas\s+({NAME})\s*->\s*([-+]?)\s*(?:oo|inf)\s*")


@dataclass(frozen=True)
class Quantified(Term):
    is_universal: bool
    names: tuple[str, ...]
    of_functions: bool
    condition: Term | None
    body: Term


@dataclass(frozen=True)
class IsTame(Term):
    """`rate` is "tame" for polynomial growth, and "moderate" for exponential growth."""

    function: Term
    rate: str = "tame"


@dataclass(frozen=True)
class IsWhole(Term):
    number: Term


@dataclass(frozen=True)
class IsPrimitive(Term):
    function: Term
    derivative: Term


@dataclass(frozen=True)
class Limit(Term):
    """`body tends to value as variable -> side * oo`."""

    body: Term
    value: Term
    variable: str
    side: int


def plain(text: str) -> str:
    """The text with one spelling of each logical word."""
    text = fold(text)
    for pattern, word in _RESPELLINGS if _MAY_RESPELL.search(text) else ():
        text = pattern.sub(word, text)
    return re.sub(" +", " ", text).replace("( ", "(").strip()


@lru_cache(maxsize=16)
def outer(text: str) -> str:
    """The text with the inside of every bracket and quotation hidden, so that a search finds only outermost words."""
    depth, is_quoted, shown = 0, False, []
    for part in re.split(r"""([][(){}"])""", text):
        is_quoted ^= part == '"'
        depth -= part in (")", "]", "}") and not is_quoted
        shown.append("\0" * len(part) if depth > 0 or is_quoted else part)
        depth += part in ("(", "[", "{") and not is_quoted
    return "".join(shown)


def split(text: str, separator: str, end: int | None = None) -> list[str]:
    """The parts between the outermost matches of a pattern that come before `end`."""
    if not re.search(separator, text, flags=re.IGNORECASE):
        return [text.strip()]
    cuts = [match.span() for match in re.finditer(separator, outer(text)[:end], flags=re.IGNORECASE)]
    starts, stops = [0, *(stop for _, stop in cuts)], [*(start for start, _ in cuts), len(text)]
    return [text[start:stop].strip() for start, stop in zip(starts, stops, strict=True)]


@lru_cache(maxsize=1 << 12)
def read_name(text: str) -> str:
    """A name in its plain spelling, with its primes: φ′ is phi'."""
    match parse(text) if re.fullmatch(NAME, text.strip()) else None:
        case Name(name):
            return name
        case Call(name, (), (), primes):
            return name + "'" * primes
    raise InputError(f"'{text[:40]}' is not a name. A name has letters, digits and underscores.")


@lru_cache(maxsize=1 << 12)
def read_formula(text: str, depth: int = 0) -> Term:
    """The term or formula that a `plain` text spells."""
    text = text.strip()
    if not text:
        raise InputError("A formula is missing.")
    if depth > MAX_DEPTH:
        raise too_deep(text, (0, 1))
    if not _LOGICAL.search(text):
        return parse_claim(text)
    visible = outer(text)
    if re.fullmatch(r"\(\0*\)", visible):
        return read_formula(text[1:-1], depth + 1)

    quantifier = _QUANTIFIER.search(visible)
    before = text[: quantifier.start()] if quantifier else text
    if quantifier and not before:
        return _quantified(quantifier[0], *_head_and_body(text[quantifier.end() :]), depth)
    if quantifier and not _AWAITS_FORMULA.search(before):
        return _quantified(quantifier[0], text[quantifier.end() :], before.rstrip(", "), depth)
    return _connected(text, len(before), depth) or _property(text, visible)


def _connected(text: str, end: int, depth: int) -> Term | None:
    """A quantifier reaches to the end of the text, so only the words before `end` count."""
    for word in ("iff", "implies", "or", "and"):
        first, *rest = parts = split(text, rf"\b{word}\b", end)
        if len(rest) > 1 and word == "iff":
            raise InputError("A chain of 'iff' could mean two things. Bracket it, or join the parts with 'and'.")
        if rest:
            operands = [first, " implies ".join(rest)] if word == "implies" else parts
            return Logic(word, tuple(read_formula(part, depth + 1) for part in operands))
    if negated := re.fullmatch(r"(?i)not\b(.*)", text):
        return Logic("not", (read_formula(negated[1], depth + 1),))
    return None


def _head_and_body(text: str) -> tuple[str, str]:
    visible = outer(text)
    following = _QUANTIFIER.search(visible)
    visible = visible[: following.start()] if following else visible
    cut = visible.find(":") if ":" in visible else visible.rfind(",")
    if cut < 0:
        raise InputError("A colon ends the variables of a quantifier. Type, for example, for all x > 0: phi(x) < x.")
    return text[:cut], text[cut + 1 :]


def _quantified(word: str, head: str, body: str, depth: int) -> Quantified:
    match = _HEAD.fullmatch(head)
    if not match:
        raise InputError(f"Cannot read the variables '{head.strip()[:40]}'. Type x, or x, y > 0, or x in [0, 1].")
    ranged = parse_claim(f"0 == 0 for {match[2]} {match[3]}") if match[3] else None
    condition = ranged.condition if isinstance(ranged, Ranged) else None
    bound = tuple(read_name(name) for name in match[2].split(","))
    if condition and ("," in outer(match[3]) or not _limits_only(condition, bound)):
        raise InputError(
            f"The range '{head.strip()[:40]}' goes on past its variables. Give each variable a quantifier of its own, "
            "as in for all x > 0: for all y > x: ..., or bracket the part that the quantifier belongs to."
        )
    kind = (match[1] or "").lower()
    if kind == "whole":
        limits = (*(IsWhole(Name(name)) for name in bound), *([condition] if condition else []))
        condition = Logic("and", limits) if len(limits) > 1 else limits[0]
    return Quantified(
        word.lower() != "exists", bound, kind.startswith("function"), condition, read_formula(body, depth + 1)
    )


def _limits_only(condition: Term, bound: tuple[str, ...]) -> bool:
    """Whether each comparison in a range speaks of one of its variables."""
    if isinstance(condition, Logic):
        return all(_limits_only(operand, bound) for operand in condition.operands)
    return any(isinstance(part, Name | Call) and part.name in bound for part in walk(condition))


def _property(text: str, visible: str) -> Term:
    def part(match: re.Match[str], group: int) -> Term:
        return parse(text[slice(*match.span(group))])

    if match := _TAME.fullmatch(visible):
        return IsTame(part(match, 1), match[2].lower())
    if match := _WHOLE.fullmatch(visible):
        return IsWhole(part(match, 1))
    if match := _PRIMITIVE.fullmatch(visible):
        return IsPrimitive(part(match, 1), part(match, 2))
    if re.search(r"(?i)\bas\b[^>]*>\s*[-+]?\s*(?:oo|inf)\s*$", visible) and (match := _LIMIT.fullmatch(visible)):
        return Limit(part(match, 1), part(match, 2), read_name(match[3]), -1 if match[4] == "-" else 1)
    raise InputError(
        f"Cannot read '{text[:80]}'. The facts about functions are 'f is tame', 'f is moderate', "
        "'F is a primitive of f' and 'f(x) tends to L as x -> oo'. They, 'n is whole' and quantifiers "
        "cannot stand inside a term."
    )
