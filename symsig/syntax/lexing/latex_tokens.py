"""LaTeX tokens to plain ones: layout is dropped, commands become symbols and names, `cases` becomes `Piecewise`."""

from __future__ import annotations

import re
from types import MappingProxyType

from symsig.errors import InputError
from symsig.syntax.lexing.tokens import Token, kind_at

_SYMBOLS = MappingProxyType(
    {"cdot": "*", "times": "*", "ast": "*", "odot": "*", "div": "/", "le": "<=", "leq": "<=", "leqslant": "<="}
    | {"ge": ">=", "geq": ">=", "geqslant": ">=", "ne": "!=", "neq": "!=", "lt": "<", "gt": ">", "land": "AND"}
    | {"wedge": "AND", "lor": "OR", "vee": "OR", "neg": "~", "lnot": "~", "mapsto": "->", "to": "->", "approx": "="}
    | {"coloneqq": "=", "triangleq": "=", "equiv": "=", "{": "{", "}": "}", "lbrace": "{", "rbrace": "}", "vert": "|"}
    | {"mid": "|", "lvert": "OPEN_BAR", "rvert": "CLOSE_BAR", "lbrack": "[", "rbrack": "]", "prime": "'", "\\": "ROW"}
    | {"cr": "ROW", "frac": "FRACTION", "dfrac": "FRACTION", "tfrac": "FRACTION", "cfrac": "FRACTION", "sqrt": "√"}
    | {"lfloor": "⌊", "rfloor": "⌋", "lceil": "⌈", "rceil": "⌉"}
)
_LAYOUT = frozenset(
    {",", ";", ":", "!", " ", "(", ")", "[", "]", "quad", "qquad", "displaystyle", "textstyle", "nonumber", "notag"}
    | {size + side for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r")}
)
_FONTS = frozenset(
    {"text", "textrm", "textit", "textbf", "texttt", "textsf", "mbox", "operatorname", "mathop", "mathrm", "mathit"}
    | {"mathbf", "mathsf", "mathtt", "mathbb", "mathds", "boldsymbol", "bm"}
)
_UNSUPPORTED = frozenset(
    {"sum", "prod", "int", "lim", "partial", "nabla", "infty", "pm", "mp", "in", "over", "binom"}
    | {"hat", "bar", "tilde", "vec", "dot", "overline", "circ", "mathcal", "ldots", "dots", "cdots"}
)
_CASES = frozenset({"cases", "dcases", "array", "matrix"})
_CASE_WORDS = frozenset({"if", "for", "when", "where"})
_OTHERWISE = frozenset({"otherwise", "else", "elsewhere"})


def without_latex(tokens: list[Token], source: str) -> list[Token]:
    if "$" not in source and {token.kind for token in tokens}.isdisjoint(("COMMAND", "&")):
        return _scripts(tokens, source)
    is_latex = "$" in source or any(token.kind == "COMMAND" and token.end - token.start > 1 for token in tokens)
    if is_latex:
        second = re.search(r"\$\s*\n\s*\$+\s*[^\s$]", source)
        if second and source[: second.start()].strip("$ \r\n"):
            raise InputError("This is a second formula. Give one at a time.", source, (second.end() - 1, second.end()))
        tokens = [token for token in tokens if token.text != "~" and token.kind != "\n"]
    plain = _scripts(_commands(tokens, source), source)
    return _arguments(_environments(plain, source), source)


def _braced(tokens: list[Token], index: int, source: str) -> int:
    """The index of the brace that closes the group at `index`. Groups with further braces inside are refused."""
    if kind_at(tokens, index) == "{":
        for end in range(index + 1, len(tokens)):
            if tokens[end].kind == "}":
                return end
            if tokens[end].kind == "{":
                break
    raise InputError("A plain {...} must follow this command.", source, tokens[index - 1].span)


def _words_end(tokens: list[Token], index: int) -> int | None:
    """The index of the `}` after a run of words, or of one number, that starts at `index`."""
    end = index + 1 if kind_at(tokens, index) == "NUMBER" else index
    while kind_at(tokens, end) in ("NAME", ",", ".") or (kind_at(tokens, end) == "-" and _hyphen(tokens, end)):
        end += 1
    return end if kind_at(tokens, end) == "}" else None


def _hyphen(tokens: list[Token], index: int) -> bool:
    return all(kind_at(tokens, side) == "NAME" and len(tokens[side].text) > 1 for side in (index - 1, index + 1))


def _commands(tokens: list[Token], source: str) -> list[Token]:
    result: list[Token] = []
    index = 0
    while index < len(tokens):
        token = tokens[index]
        index += 1
        if token.kind != "COMMAND":
            result.append(token)
        elif token.text in ("left", "right"):
            if kind_at(tokens, index) == "|" or (kind_at(tokens, index) == "COMMAND" and tokens[index].text == "vert"):
                result.append(tokens[index].becomes("OPEN_BAR" if token.text == "left" else "CLOSE_BAR", "|"))
                index += 1
            elif kind_at(tokens, index) == ".":
                result.append(tokens[index].becomes("}" if token.text == "right" else "{"))
                index += 1
        elif token.text in ("begin", "end", "label", "tag", "hspace"):
            end = _braced(tokens, index, source)
            name = tokens[index + 1].text
            if token.text in ("begin", "end") and name in _CASES:
                result.append(token.becomes(token.text.upper()))
                end = _braced(tokens, end + 1, source) if (token.text, name) == ("begin", "array") else end
            index = end + 1
        elif token.text in _FONTS or token.text in ("rm", "it", "bf"):
            inside = token.text not in _FONTS and kind_at(result, len(result) - 1) == "{"
            first = index if inside else index + 1
            if (inside or kind_at(tokens, index) == "{") and (last := _words_end(tokens, first)) is not None:
                result[len(result) - inside :] = tokens[first:last]
                index = last + 1
        elif token.text in _SYMBOLS:
            result.append(token.becomes(_SYMBOLS[token.text], token.text if token.text in "{}" else "\\" + token.text))
        elif token.text not in _LAYOUT:
            if token.text in _UNSUPPORTED or not token.text.isalpha():
                message = f"The LaTeX command \\{token.text} is not supported. Type the formula without it."
                raise InputError(message, source, token.span)
            result.append(token.becomes("NAME", token.text.removeprefix("var")))
    return result


def _scripts(tokens: list[Token], source: str) -> list[Token]:
    """Subscripts join their name. `x_+` and `x^+` are the positive part, and `1_{x>0}` is an indicator."""
    result: list[Token] = []
    index = 0
    while index < len(tokens):
        token = tokens[index]
        index += 1
        if token.kind not in ("_", "^"):
            result.append(token)
            continue
        braced = kind_at(tokens, index) == "{"
        end = index + braced
        while braced and kind_at(tokens, end + 1) in ("NAME", "NUMBER", "'"):
            end += 1
        content = tokens[index + braced : end + 1] if not braced or kind_at(tokens, end + 1) == "}" else []
        kinds = {part.kind for part in content}
        after = end + 1 + braced
        signs_exponent = token.kind == "^" and not braced and kind_at(tokens, after) in ("NAME", "NUMBER", "(", "{")
        if kinds == {"+"} and not signs_exponent:
            result.append(Token("POSITIVE_PART", "+", token.start, tokens[after - 1].end))
        elif kinds == {"'"}:
            result.extend(content)
        elif token.kind == "^":
            result.append(token)
            continue
        elif kinds and kinds <= {"NAME", "NUMBER"} and kind_at(result, len(result) - 1) == "NAME":
            name = result.pop()
            text = name.text + "_" + "".join(part.text for part in content)
            result.append(Token("NAME", text, name.start, tokens[after - 1].end))
        elif braced and not content and result and result[-1].text in ("1", "I"):
            result[-1] = result[-1].becomes("NAME", "indicator")
            continue
        else:
            raise InputError("This subscript cannot be read. Only a name takes one, as in a_1.", source, token.span)
        index = after
    return result


def _environments(tokens: list[Token], source: str) -> list[Token]:
    result: list[Token] = []
    opened: list[int] = []
    for index, token in enumerate(tokens):
        if token.kind == "BEGIN":
            if opened:
                raise InputError("Cases inside cases are not read. Join the conditions with and.", source, token.span)
            opened.append(len(result))
            result.append(token)
        elif token.kind == "END":
            if not opened:
                raise InputError("This \\end has no \\begin.", source, token.span)
            start = opened.pop()
            result[start:] = _piecewise(result[start], result[start + 1 :], token, source)
        elif opened or not _aligns(tokens, index):
            result.append(token)
    if opened:
        raise InputError("This \\begin is never closed. Add \\end{cases}.", source, result[opened[0]].span)
    return result


def _aligns(tokens: list[Token], index: int) -> bool:
    """Whether a token only lays out an equation: the `&` of `&=`, or a row break at the end."""
    if tokens[index].kind == "ROW":
        return index == len(tokens) - 1
    return tokens[index].kind == "&" and "=" in (kind_at(tokens, index - 1), kind_at(tokens, index + 1))


def _piecewise(begin: Token, body: list[Token], end: Token, source: str) -> list[Token]:
    rows: list[list[Token]] = [[]]
    for token in body:
        if token.kind == "ROW":
            rows.append([])
        else:
            rows[-1].append(token)
    result = [begin.becomes("NAME", "Piecewise"), begin.becomes("(")]
    for row in filter(None, rows):
        split = next((i for i, token in enumerate(row) if token.kind == "&" or _is_case_word(token)), len(row))
        value = _trimmed(row[:split])
        condition = _trimmed([token for token in row[split:] if token.kind != "&" and token.text not in _CASE_WORDS])
        if not value or not condition:
            message = "Each row of the cases needs a value, then &, then a condition or \\text{otherwise}."
            raise InputError(message, source, (row[0].start, row[-1].end))
        if len(condition) == 1 and condition[0].text.lower() in _OTHERWISE:
            condition = [condition[0].becomes("NAME", "True")]
        condition = [token.becomes("==") if token.kind == "=" else token for token in condition]
        first, last = value[0], condition[-1]
        result += [first.becomes("("), *value, first.becomes(","), *condition, last.becomes(")"), last.becomes(",")]
    return [*result, end.becomes(")")]


def _is_case_word(token: Token) -> bool:
    return token.kind == "NAME" and (token.text in _CASE_WORDS or token.text in _OTHERWISE)


def _trimmed(tokens: list[Token]) -> list[Token]:
    content = [index for index, token in enumerate(tokens) if token.kind not in (",", ".", ";", ":")]
    return tokens[content[0] : content[-1] + 1] if content else []


def _arguments(tokens: list[Token], source: str) -> list[Token]:
    """Puts braces around the one-character arguments of `\\frac12`, and marks the `\\sqrt[n]` that has an index."""
    result: list[Token] = []
    pending = tokens[::-1]
    owed: list[int] = []  # for each argument still to come, the depth of braces at which it is due
    depth = 0
    while pending:
        token = pending.pop()
        if owed and owed[-1] == depth:
            owed.pop()
            if token.kind in ("NAME", "NUMBER"):
                if len(token.text) > 1 and source[token.start : token.end] == token.text:
                    rest = token.text[1:]
                    if not (rest.isdigit() or rest.isalpha()):
                        raise InputError("Put this argument of \\frac in braces.", source, token.span)
                    pending.append(Token("NUMBER" if rest.isdigit() else "NAME", rest, token.start + 1, token.end))
                    token = Token(token.kind, token.text[0], token.start, token.start + 1)
                result += [token.becomes("{"), token, token.becomes("}")]
                continue
        depth += (token.kind == "{") - (token.kind == "}")
        if token.kind == "FRACTION":
            owed += [depth, depth]
        indexed = token.text == "\\sqrt" and kind_at(pending, len(pending) - 1) == "["
        result.append(token.becomes("INDEXED_ROOT") if indexed else token)
    return result
