"""Text to tokens. Every token keeps its place in the text as it was typed."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from symsig.errors import InputError
from symsig.syntax.lexing import characters


class Token(NamedTuple):
    """`kind` is a symbol or keyword as the grammar spells it, or a class in capitals such as NUMBER."""

    kind: str
    text: str
    start: int
    end: int

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end

    def becomes(self, kind: str, text: str | None = None) -> Token:
        return Token(kind, self.text if text is None else text, self.start, self.end)


def kind_at(tokens: Sequence[Token], index: int) -> str:
    """The kind of a token, or "" beyond either end."""
    return tokens[index].kind if 0 <= index < len(tokens) else ""


_IGNORED = re.compile(
    r"""
      [ ]+ | \\[ ]*\n+ | \#[^\n]* | /\*(?s:.*?)\*/ | (?:^|(?<=;))[ ]*//[^\n]*
    | ```[a-z]*(?=\n) | [`$] | [rRuU]?\"\"\"(?s:.*?)\"\"\" | (?<![\w'])(?:[rRuU](?!'+\())?'''(?s:.*?)'''
    """,
    re.VERBOSE | re.MULTILINE,
)
_HARMLESS_DECORATORS = (
    "jit|script|compile|function|method|vectorize|vmap|compact|export|register|dispatch|custom_|no_grad|inference_mode"
    "|cache|wraps|override|autocast|type|deprecated"
)
# Lines that cannot change what a name means. `from jax.nn import gelu` and `@jax.grad` can, and are left to be refused.
_PREAMBLE = re.compile(
    rf"^[ ]*(?:>>>|@(?:[\w.]*partial\()?[\w.]*?(?:{_HARMLESS_DECORATORS})[^\n]*|import[ ][\w., ]+$"
    r"|from[ ](?:math|numpy|scipy|sympy|torch|typing)[\w.]*[ ]import[ ]"
    r"(?![^\n]*(?:[ ]as[ ](?!F\b)|\b(?:max|min|logsumexp)\b))[\w,* ]+$)",
    re.MULTILINE,
)
_NUMBER = re.compile(
    r"(?:[0-9]+(?:_[0-9]+)*(?:\.(?![A-DF-Za-df-z]{2}|exp)[0-9]*(?:_[0-9]+)*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
)
_FLOAT_SUFFIX = re.compile(r"f(?![\w(])")
_WORD = r"(?:[A-Za-z]|_+[A-Za-z])(?:[A-Za-z0-9]|\\?_(?![{+\\]))*"
_NAME = re.compile(rf"(?:(?i:torch|pytorch|jax|flax|keras[23]?|hf|tf):[ ]*)?{_WORD}(?:(?:\.|::){_WORD})*")
_METHOD = re.compile(rf"\.({_WORD})")
_COMMAND = re.compile(r"\\([A-Za-z]+|.)")
_ESCAPED_COMMAND = re.compile(r"\\\\([A-Za-z]{2,}|[,;!])")
_TEXT = re.compile(r"""(?:"([^"\n]*)"|'([^'\n]*)')""")
_SYMBOL = re.compile(r"\*\*|\.[*/^]|//|[<>=!~:]=|=[<>]|<>|->|&&|[-+*/^<>=()\[\]{},;:?&|~!'_.\n·]")

_SYNONYMS = MappingProxyType(
    {"**": "^", ".^": "^", ".*": "*", "·": "*", "./": "/", "≤": "<=", "=<": "<=", "≥": ">=", "≠": "!=", "<>": "!="}
    | {"~=": "!=", ":=": "=", "≔": "=", "≈": "=", "≜": "=", "=>": "->", "→": "->", "↦": "->", "&&": "&", "∧": "&"}
    | {"∨": "OR", "¬": "~", "!": "~", "√": "√", "∛": "∛", "⌊": "⌊", "⌋": "⌋", "⌈": "⌈", "⌉": "⌉"}
)
_ADVICE = MappingProxyType(
    {
        "%": "Remainders and percentages are not supported. Type a decimal such as 0.05 for 5%.",
        "@": "A matrix product is not elementwise, and a decorator may change a function. Type *, or remove it.",
        "∞": "A formula takes finite numbers only. For a one-sided bound, type min or max.",
        "±": "Choose + or -.",
        "∈": "Type an interval as -1 <= x <= 1.",
        '"': "Close the quotation, or remove the mark.",
    }
)


def scan(source: str, words: Mapping[str, str] = MappingProxyType({})) -> list[Token]:
    """`words` gives names to characters that have no meaning in a formula."""
    text = characters.fold(source)
    tokens: list[Token] = []
    has_latex = re.search(r"\$|\\[A-Za-z]", text) is not None
    position = 0
    while position < len(text):
        if (mark := text[position]) in "(),+^":  # nothing longer starts with one of these
            tokens.append(Token(mark, mark, position, position := position + 1))
        elif skipped := _PREAMBLE.match(text, position) or _IGNORED.match(text, position):
            position = skipped.end()
        elif text[position] in words:
            tokens.append(Token("NAME", words[text[position]], position, position + 1))
            position += 1
        elif text[position] == "%" and has_latex:
            position += len(text[position:].partition("\n")[0])
        else:
            tokens.extend(_tokens_at(source, text, position, tokens[-1] if tokens else None))
            position = tokens[-1].end
    return tokens


def _tokens_at(source: str, text: str, start: int, previous: Token | None) -> Iterator[Token]:
    character = text[start]
    attached = previous is not None and previous.end == start and previous.kind in ("NAME", "COMMAND", "'", ")", "}")
    if match := _NUMBER.match(text, start):
        suffix = "." in match[0] and _FLOAT_SUFFIX.match(text, match.end())
        yield Token("NUMBER", match[0].replace("_", ""), start, match.end() + bool(suffix))
    elif not (attached and character == "_") and (match := _NAME.match(text, start)):
        yield Token("NAME", match[0].replace("\\", "").replace(" ", "").replace("::", "."), start, match.end())
    elif match := _METHOD.match(text, start):
        yield Token("METHOD", match[1], start, match.end())
    elif character == "\\" and (match := _command_at(text, start)):
        yield Token("COMMAND", match[1], start, match.end())
    elif not attached and (match := _TEXT.match(text, start)):
        yield Token("TEXT", match[0][1:-1], start, match.end())
    elif match := _SYMBOL.match(text, start):
        yield Token(_SYNONYMS.get(match[0], match[0]), match[0], start, match.end())
    else:
        yield from _unicode_tokens(source, text, start)


def _command_at(text: str, start: int) -> re.Match[str] | None:
    """Outside an environment `\\\\frac` is `\\frac` copied from a string literal, not a row break."""
    escaped = _ESCAPED_COMMAND.match(text, start)
    return escaped if escaped and "\\begin" not in text else _COMMAND.match(text, start)


def _unicode_tokens(source: str, text: str, start: int) -> Iterator[Token]:
    character = text[start]
    here = Token("", character, start, start + 1)
    if character in _SYNONYMS:
        yield here.becomes(_SYNONYMS[character])
    elif character in characters.GREEK:
        yield here.becomes("NAME", characters.GREEK[character])
    elif character in "″‴":
        yield from [here.becomes("'")] * (2 + "″‴".index(character))
    elif characters.script(character):
        yield from _script_tokens(source, text, start)
    elif fraction := characters.vulgar_fraction(character):
        yield here.becomes("COMMAND", "frac")
        for part in fraction:
            yield from (here.becomes("{"), here.becomes("NUMBER", part), here.becomes("}"))
    else:
        name = unicodedata.name(character, "a control character").lower()
        advice = _ADVICE.get(character, "Remove it, or type it in plain letters.")
        message = f"{source[start]!r} ({name}) has no meaning in a formula. {advice}"
        raise InputError(message, source, here.span)


def _script_tokens(source: str, text: str, start: int) -> Iterator[Token]:
    """A run of raised or lowered characters, as LaTeX would spell it: `⁻ˣ` is `^{-x}`."""
    level = characters.script(text[start]) or ""
    end = start
    while end < len(text) and characters.script(text[end]) == level:
        end += 1
    plain = characters.on_the_line(text[start:end])
    yield from (Token(level, level, start, start), Token("{", "{", start, start))
    for match in re.finditer(r"[0-9]+|.", plain):
        part = Token(match[0], match[0], start + match.start(), start + match.end())
        if match[0].isdigit():
            yield part.becomes("NUMBER")
        elif match[0] in characters.GREEK or (match[0].isascii() and match[0].isalpha()):
            yield part.becomes("NAME", characters.GREEK.get(match[0]))
        elif match[0] in "+-()":
            yield part
        else:
            raise InputError("This raised or lowered character cannot be read. Type ^(...).", source, part.span)
    yield Token("}", "}", end, end)
