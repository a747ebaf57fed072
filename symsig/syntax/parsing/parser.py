"""Text to a term. The text is only ever matched against the grammar, never run."""

from __future__ import annotations

import re

from symsig.errors import InputError
from symsig.syntax.lexing import brackets, columns, latex_tokens, lines, ranges, words
from symsig.syntax.lexing.tokens import Token, scan
from symsig.syntax.limits import MAX_DEPTH, MAX_LENGTH
from symsig.syntax.parsing import automaton
from symsig.syntax.parsing.statements import Statements
from symsig.syntax.terms import Term
from symsig.syntax.traversal import Span, check_extent


def parse(source: str, vocabulary: words.Vocabulary = words.plain_vocabulary) -> Term:
    """The term that a text spells, unsimplified. `vocabulary` says which names are functions and which are values."""
    _check_length(source)
    return _term(latex_tokens.without_latex(scan(source), source), source, vocabulary)


def parse_claim(source: str, vocabulary: words.Vocabulary = words.plain_vocabulary) -> Term:
    """As `parse`, for a text that may have a range, such as `for x in [0, ∞)`. That makes it a `Ranged`."""
    _check_length(source)
    tokens = latex_tokens.without_latex(ranges.scan_claim(source), source)
    return _term(ranges.with_range(tokens, source), source, vocabulary)


def _check_length(source: str) -> None:
    if len(source) > MAX_LENGTH:
        message = f"The formula has {len(source):,} characters, and the limit is {MAX_LENGTH:,}. Type a shorter one."
        raise InputError(message, source, (MAX_LENGTH, MAX_LENGTH + 1))


def _term(tokens: list[Token], source: str, vocabulary: words.Vocabulary) -> Term:
    tokens = brackets.matched(tokens, source)
    tokens = brackets.with_bars(lines.with_statement_ends(lines.with_keywords(tokens, source)), source)
    if not tokens:
        raise InputError("The formula is empty. Type a name such as gelu, or a formula in x such as x*sigmoid(x).")
    vocabulary = words.with_own_names(tokens, vocabulary)
    columns.refuse_other_cells(tokens, source)
    tokens = words.with_roles(tokens, vocabulary, source)
    columns.refuse_numbering(tokens, source)
    try:
        branches = automaton.branches(tokens)
    except automaton.Unexpected as failure:
        raise _unexpected(tokens, failure.args[0], source) from None
    term = Statements(source, vocabulary).built(branches)
    if len(tokens) > MAX_DEPTH // 3:  # no token adds three levels
        check_extent(term, source)
    return term


def decimal_comma(source: str, span: Span) -> InputError | None:
    """The error for a comma between two digits inside `span`, if there is one."""
    match = re.compile(r"([0-9]{1,20})\{?,\}?([0-9]{1,20})").search(source, *span) if span else None
    if match is None:
        return None
    message = (
        f"The comma in {match[0]} could be a decimal comma. Type {match[1]}.{match[2]} for a decimal, a number "
        "without separators for thousands, or a space after a comma between two arguments."
    )
    return InputError(message, source, match.span())


def _unexpected(tokens: list[Token], index: int, source: str) -> InputError:
    token = tokens[min(index, len(tokens) - 1)]
    previous = tokens[index - 1] if index else None
    around = (previous.start, tokens[index + 1].end) if previous and index + 1 < len(tokens) else None
    if token.kind == "," and (error := decimal_comma(source, around)):
        return error
    if previous and previous.kind == "METHOD":
        message = (
            f"'.{previous.text[:40]}' is not part of a formula; no code is run. Only calls such as x.tanh() are read."
        )
        return InputError(message, source, previous.span)

    shown = source[token.start : token.end][:40].strip() or "the end of the line"
    kinds = [earlier.kind for earlier in tokens[:index]]
    after_operand = previous is not None and previous.kind in brackets.OPERAND_ENDS
    if token.kind == "=" and previous and previous.kind in ("+", "-", "*", "/", "^") and previous.end == token.start:
        message = f"{previous.text}= updates an array in place, under all its names. Type y = y {previous.text} (...)."
    elif token.kind == "=" and index < len(tokens):
        message = "This = cannot stand here. Type == to compare, and keep one side of a chain of equalities."
    elif after_operand and kinds.count("if") > kinds.count("else") and (index == len(tokens) or token.kind in ");,"):
        message = "The conditional has no other case. Type: a if condition else b."
    elif index == len(tokens):
        message = f"The formula stops after '{shown}'. Complete it, or remove that part."
    else:
        message = {
            "//": "Floor division is typed floor(a/b). Type / to divide, or # to start a comment.",
            "'": "A prime goes on the name of a function, as in gelu'(x).",
            "~": f"'{shown}' negates a condition, and factorials are not supported. Type != for 'not equal'.",
            ",": "A comma separates arguments inside brackets. Give one formula at a time.",
            ":": "A colon follows lambda x, or one of the frameworks torch, jax, keras, keras2, tf and hf.",
        }.get(token.kind) or (
            f"'{shown}' cannot stand here. Type an operator such as + or *, or remove it."
            if after_operand
            else f"A value is missing before '{shown}'. Type a number, x or a bracket there."
        )
    return InputError(message, source, token.span)
