"""The range of a claim, however it was spelled, as one RANGE token and a condition after the claim.

`for all x in [a, b), P`, `P for x ∈ [a, b)` and `P if a <= x < b` all become `P RANGE a <= x < b`. This happens before
brackets are paired, since those of a half-open interval do not match.
"""

from __future__ import annotations

from itertools import accumulate
from types import MappingProxyType

from symsig.errors import InputError
from symsig.syntax.lexing.tokens import Token, kind_at, scan

INFINITY = frozenset({"inf", "infinity", "oo"})

_CHARACTERS = MappingProxyType({"∈": "in", "∞": "infinity", "∀": "forall"})
_COMMANDS = MappingProxyType({"in": "in", "infty": "infinity", "forall": "forall"})
_COMPARISONS = frozenset({"<", "<=", "==", "!=", ">=", ">"})
_FILLERS = frozenset({"all", "every", "each", "any", "real"})
_OPENERS = ("for", "forall")


def scan_claim(source: str) -> list[Token]:
    tokens = scan(source, _CHARACTERS)
    return [t.becomes("NAME", _COMMANDS[t.text]) if t.kind == "COMMAND" and t.text in _COMMANDS else t for t in tokens]


def with_range(tokens: list[Token], source: str) -> list[Token]:
    tokens = _trimmed(tokens)
    outer = [index for index in _outer(tokens) if not _is_conditional(tokens, index)]
    start = next((index for index in outer if _opens_range(tokens, index, outer)), None)
    if start is None:
        end = next((index for index in outer if _word(tokens[index]) in ("where", "with")), len(tokens))
        return _comparing(tokens[:end], source) + tokens[end:]
    if start == 0:
        marks = [index for index in outer if tokens[index].kind == ":"] or [i for i in outer if tokens[i].kind == ","]
        if not marks:
            message = "A colon or comma ends a range that comes first. Type: for x > 0: tanh(x) < x."
            raise InputError(message, source, tokens[0].span)
        end = next((i for i in outer if i > marks[-1] and _word(tokens[i]) in ("where", "with")), len(tokens))
        claim, condition = tokens[marks[-1] + 1 : end], tokens[1 : marks[-1]]
    else:
        end = next((index for index in outer if index > start and _ends_range(tokens, index)), len(tokens))
        claim, condition = tokens[:start], tokens[start + 1 : end]
    cut = next((index for index in _outer(claim) if _opens_definitions(claim, index)), len(claim))
    ranged = [tokens[start].becomes("RANGE"), *_condition(condition, tokens[start], source)]
    return _comparing(_trimmed(claim[:cut]), source) + ranged + claim[cut:] + tokens[end:]


def _word(token: Token) -> str:
    return token.text.lower() if token.kind == "NAME" else ""


def _trimmed(tokens: list[Token]) -> list[Token]:
    kept = [index for index, token in enumerate(tokens) if token.kind not in ("\n", ",", ".", ";")]
    return tokens[kept[0] : kept[-1] + 1] if kept else []


def _outer(tokens: list[Token]) -> list[int]:
    """The places that no bracket encloses. A closing bracket is one of them, and an opening one is not."""
    depths = accumulate((token.kind in ("(", "[", "{")) - (token.kind in (")", "]", "}")) for token in tokens)
    return [index for index, depth in enumerate(depths) if depth <= 0]


def _is_conditional(tokens: list[Token], index: int) -> bool:
    """Whether this is the `where` of where(c, a, b), which opens neither a range nor definitions."""
    if _word(tokens[index]) != "where" or kind_at(tokens, index + 1) != "(":
        return False
    depth, commas = 0, 0
    for place in range(index + 1, len(tokens)):
        kind = tokens[place].kind
        depth += (kind in ("(", "[", "{")) - (kind in (")", "]", "}"))
        commas += depth == 1 and kind == ","
        if depth == 0:
            break
    return commas == 2


def _opens_definitions(tokens: list[Token], index: int) -> bool:
    return _word(tokens[index]) in ("where", "with") and not _is_conditional(tokens, index)


def _opens_range(tokens: list[Token], index: int, outer: list[int]) -> bool:
    word = _word(tokens[index])
    if word in ("if", "when"):
        in_cases = any(_word(tokens[other]) in ("else", "otherwise", "return") for other in outer)
        return index > 0 and not in_cases
    return word in _OPENERS or (word in ("where", "with") and not _defines(tokens, index + 1))


def _defines(tokens: list[Token], index: int) -> bool:
    """Whether the first relation from here on is `=`."""
    relations = (t for t in tokens[index:] if t.kind == "=" or t.kind in _COMPARISONS or _word(t) == "in")
    return next((token.kind == "=" for token in relations), True)


def _ends_range(tokens: list[Token], index: int) -> bool:
    is_break = tokens[index].kind in (";", "\n") or _word(tokens[index]) in ("where", "with")
    return is_break and _defines(tokens, index + 1)


def _comparing(claim: list[Token], source: str) -> list[Token]:
    """In a last statement that compares nothing, `=` means `==`."""
    outer = _outer(claim)
    first = max((index + 1 for index in outer if claim[index].kind in (";", "\n")), default=0)
    last = [index for index in outer if index >= first]
    if compared := [index for index in last if claim[index].kind in _COMPARISONS]:
        for index in last:
            if claim[index].kind == "," and compared[0] < index < compared[-1]:
                message = "This comma could mean two things. Type 'for' before a range, or 'and' between two claims."
                raise InputError(message, source, claim[index].span)
        return claim
    return [_equality(token, source) if index in last else token for index, token in enumerate(claim)]


def _equality(token: Token, source: str) -> Token:
    if token.text in ("≈", "\\approx"):
        message = "An approximation needs a tolerance. Type abs(a - b) < 0.001, or use symsig eval --against."
        raise InputError(message, source, token.span)
    return token.becomes("==") if token.kind == "=" else token


def _condition(tokens: list[Token], opener: Token, source: str) -> list[Token]:
    """Commas and further uses of `for` mean `and`."""
    tokens = _trimmed([token for token in tokens if _word(token) not in _FILLERS and token.kind != "\n"])
    outer = _outer(tokens)
    joints = [i for i in outer if tokens[i].kind in (",", ";") or _word(tokens[i]) in (*_OPENERS, "and", "or", "where")]
    parts = [tokens[after + 1 : end] for after, end in zip([-1, *joints], [*joints, len(tokens)], strict=True)]
    if len({_word(tokens[joint]) == "or" for joint in joints if _word(tokens[joint]) != "and"}) > 1:
        raise InputError("It is not clear what this 'or' joins. Bracket its conditions.", source, opener.span)
    result: list[Token] = []
    for index, part in enumerate(parts):
        if index and parts[index - 1]:
            joint = tokens[joints[index - 1]]
            result.append(joint.becomes("or" if _word(joint) == "or" else "and"))
        if len(part) == 1 and part[0].kind == "NAME":
            part = [*part, *_shared_range(parts[index + 1 :], [tokens[joint] for joint in joints[index:]])]
        result += _part(part, source) if part else []
    if not result:
        raise InputError("The range is missing. Type: for x > 0, or for x in [-6, 6].", source, opener.span)
    return result


def _shared_range(parts: list[list[Token]], joints: list[Token]) -> list[Token]:
    """In `x, y > 0` and `x, y in [0, 1]`, the range of the last name is that of each."""
    for joint, part in zip(joints, parts, strict=True):
        if joint.kind != "," or kind_at(part, 0) != "NAME":
            break
        if len(part) > 1:
            return part[1:] if part[1].kind in _COMPARISONS or _word(part[1]) == "in" else []
    return []


def _part(tokens: list[Token], source: str) -> list[Token]:
    name = tokens[0]
    is_member = len(tokens) > 1 and _word(tokens[1]) == "in"
    whole_line = len(tokens) == 1 or (is_member and [_word(token) for token in tokens[2:]] in (["r"], ["reals"]))
    if name.kind == "NAME" and whole_line:
        return [name, name.becomes("=="), name]
    if not is_member:
        return [_equality(token, source) if index in _outer(tokens) else token for index, token in enumerate(tokens)]

    inside = tokens[3:-1]
    commas = [index for index in _outer(inside) if inside[index].kind in (",", ";")]
    is_interval = kind_at(tokens, 2) in ("(", "[") and tokens[-1].kind in (")", "]") and len(commas) == 1
    if name.kind != "NAME" or not is_interval or commas[0] in (0, len(inside) - 1):
        message = "An interval has two ends and a name. Type x in [-6, 6], x in (0, 1] or x in [0, inf)."
        raise InputError(message, source, (name.start, tokens[-1].end))
    low, high = inside[: commas[0]], inside[commas[0] + 1 :]
    above, below = (end.becomes("<=" if end.kind in ("[", "]") else "<") for end in (tokens[2], tokens[-1]))
    return [*low, above, name, below, *high]
