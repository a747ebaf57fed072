"""Finds the keywords and the ends of statements, and drops what carries no meaning: annotations and punctuation."""

from __future__ import annotations

from types import MappingProxyType

from symsig.errors import InputError
from symsig.syntax.lexing.brackets import OPERAND_ENDS, closing
from symsig.syntax.lexing.tokens import Token, kind_at

_KEYWORDS = MappingProxyType(
    {word: word for word in ("if", "then", "elif", "else", "otherwise", "and", "or", "not", "def", "return")}
    | {"for": "if", "when": "if", "with": "where", "where": "where"}
)
_CONTINUES = frozenset({"+", "-", "*", "/", "^", "=", "?", ":", "&", "and", "or", "METHOD", "where", ";", ","})
_DOCSTRING = (":", "TEXT", "\n")


def with_keywords(tokens: list[Token], source: str) -> list[Token]:
    result: list[Token] = []
    for index, token in enumerate(tokens):
        if token.kind == "NAME" and token.text == "class":
            message = (
                "'class' is not part of a formula. In Python, pass the object itself: symsig.signature(MyModule()). "
                "Or paste its forward function alone."
            )
            raise InputError(message, source, token.span)
        if token.kind == "NAME" and token.text in ("from", "import"):
            message = (
                f"'{token.text}' is not part of a formula. Paste the function alone, with names such as jax.nn.gelu."
            )
            raise InputError(message, source, token.span)
        if token.kind == "NAME" and token.text.lower() in _KEYWORDS:
            called = kind_at(tokens, index + 1) == "(" and (token.text.lower() == "where" or token.text.istitle())
            token = token if called else token.becomes(_KEYWORDS[token.text.lower()])
        elif token.kind == "NAME" and token.text == "lambda" and _starts_lambda(tokens, index):
            token = token.becomes("lambda")
        result.append(token)
    return _without_annotations(result)


def _starts_lambda(tokens: list[Token], index: int) -> bool:
    """`lambda` is also the name of a letter. It is the keyword where a list of names and a colon follow."""
    if kind_at(tokens, index - 1) not in ("", "=", "\n", ";", "(") or kind_at(tokens, index + 1) != "NAME":
        return False
    return kind_at(tokens, index + 2) in (":", ",", "=") and any(token.kind == ":" for token in tokens[index:])


def _without_annotations(tokens: list[Token]) -> list[Token]:
    result: list[Token] = []
    index = 0
    while index < len(tokens):
        result.append(tokens[index])
        index += 1
        if result[-1].kind != "def" or kind_at(tokens, index + 1) != "(":
            continue
        end = closing(tokens, index + 1)
        in_annotation = False
        while index < end:
            token = tokens[index]
            in_annotation = token.kind == ":" or (in_annotation and token.kind not in (",", "="))
            if in_annotation:
                index = closing(tokens, index) if token.kind == "(" else index
            elif token.kind in ("*", "/") and result[-1].kind == "," and kind_at(tokens, index + 1) in (",", ")"):
                result.pop()
            else:
                result.append(token)
            index += 1
        if kind_at(tokens, end + 1) == "->":
            result.append(tokens[end])
            index = next((i for i in range(end, len(tokens)) if tokens[i].kind == ":"), end + 1)
    return result


def with_statement_ends(tokens: list[Token]) -> list[Token]:
    """Puts `;` between statements. A `where`, or a comma before `name =`, starts one."""
    if {token.kind for token in tokens}.isdisjoint(("\n", ";", ",", ".", "where")):
        return tokens
    result: list[Token] = []
    depth = 0
    in_lambda_header = in_where = False
    for index, token in enumerate(tokens):
        depth += (token.kind == "(") - (token.kind == ")")
        previous, following = kind_at(result, len(result) - 1), kind_at(tokens, index + 1)
        in_lambda_header = token.kind == "lambda" or (in_lambda_header and token.kind != ":")
        if token.kind == "\n":
            wrapped = following in _CONTINUES or (following == "else" and kind_at(tokens, index + 2) != ":")
            if following != "\n" and not wrapped and (previous in OPERAND_ENDS or previous in ("|", "otherwise")):
                result.append(token.becomes(";"))
        elif _is_punctuation(tokens, index) or (previous, token.kind, following) == _DOCSTRING:
            continue
        elif token.kind == ";":
            result += [token] if previous not in ("", ";") else []
        elif depth == 0 and not in_lambda_header and _starts_where(tokens, index, in_where):
            result += [token.becomes(";")] if previous not in ("", ";") else []
            result.append(token.becomes("where"))
            in_where = True
        else:
            result.append(token)
    while result and result[-1].kind in (";", ",", "."):
        result.pop()
    return result


def _is_punctuation(tokens: list[Token], index: int) -> bool:
    """Whether a mark only sets off a word, as the commas of `x, if x > 0; 0, otherwise` do."""
    if (kind := tokens[index].kind) not in (",", ";"):
        return False
    following, after = kind_at(tokens, index + 1), kind_at(tokens, index + 2)
    if following == "else":
        return after != ":"
    ends_cases = following == "otherwise" and after in ("", ")", ".", "\n")
    return kind == "," and (following in ("where", "if") or ends_cases)


def _starts_where(tokens: list[Token], index: int, in_where: bool) -> bool:
    kind = tokens[index].kind
    if kind == "," or (kind == "and" and in_where):
        return assigns(tokens, index + 1)
    return kind == "where"


def assigns(tokens: list[Token], index: int) -> bool:
    """Whether `name =` or `name(...) =` starts at `index`."""
    if kind_at(tokens, index) != "NAME":
        return False
    after = closing(tokens, index + 1) + 1 if kind_at(tokens, index + 1) == "(" else index + 1
    return kind_at(tokens, after) == "="
