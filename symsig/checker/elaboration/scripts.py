"""The text of a script, as blocks and lines. Nothing here knows what a name means."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from difflib import get_close_matches

from symsig.checker.elaboration.propositions import NAME, outer, plain, read_formula, read_name, split
from symsig.errors import InputError
from symsig.syntax.lexing.characters import fold
from symsig.syntax.terms import Call, Term, Text

FORMAT = 1
MAX_CHARACTERS = 500_000
MAX_BLOCK_LINES = 500
_LONGEST_LINE = 20_000

BLOCKS = ("theorem", "refutation", "cite")
STATEMENT = ("source", "function", "real", "assume", "show")
VALUES = ("example", "witness")
STEPS = ("have", "fix", "suppose", "obtain", "take", "qed")
_KEYWORDS = ("format", "import", "define", "let", *BLOCKS, *STATEMENT, *VALUES, *STEPS)
_PLURALS = {"functions": "function", "reals": "real"}


@dataclass(frozen=True)
class Parameter:
    name: str
    is_function: bool = False


@dataclass(frozen=True)
class Assignment:
    """`name = body`, or `name(parameters) = body`."""

    name: str
    parameters: tuple[Parameter, ...]
    body: Term


@dataclass(frozen=True)
class ScriptLine:
    """One line with its continuations. `text` is what follows the keyword; `reasons` is None without a `by`."""

    number: int
    keyword: str
    text: str
    label: str | None = None
    names: tuple[str, ...] = ()
    terms: tuple[Term, ...] = ()
    assignments: tuple[Assignment, ...] = ()
    reasons: tuple[Call, ...] | None = None
    comment: str = ""
    indent: int = 0

    @property
    def formula(self) -> Term:
        return self.terms[0]


@dataclass(frozen=True, eq=False)
class ScriptBlock:
    """A theorem, a refutation or a citation. `comment` is the comment just above it."""

    kind: str
    name: str
    number: int
    comment: str
    lines: tuple[ScriptLine, ...]

    def lines_with(self, *keywords: str) -> list[ScriptLine]:
        return [line for line in self.lines if line.keyword in keywords]


@dataclass(frozen=True, eq=False)
class Script:
    """`entries` holds the blocks and the `define` lines, in order."""

    path: str
    imports: tuple[ScriptLine, ...]
    entries: tuple[ScriptBlock | ScriptLine, ...] = field(repr=False)

    @property
    def blocks(self) -> list[ScriptBlock]:
        return [entry for entry in self.entries if isinstance(entry, ScriptBlock)]


def read_script(text: str, path: str) -> Script:
    """Raises `InputError`, with the file and line, for a script that is malformed, empty or too large."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{path} passes the limit of {MAX_CHARACTERS:,} characters. Split it, and import the parts.")
    groups: list[list[ScriptLine]] = []
    for line in _joined(text, path):
        try:
            line = _parsed(line, is_first=not groups)
            if line.keyword in ("format", "import", "define", *BLOCKS):
                groups.append([line])
            elif groups and groups[-1][0].keyword in BLOCKS:
                groups[-1].append(line)
            else:
                raise InputError(f"'{line.keyword}' belongs in a block. Start one with: theorem NAME.")
        except InputError as error:
            raise located(path, line.number, error) from None
    heads = [group for group in groups if group[0].keyword in ("define", *BLOCKS)]
    if not heads:
        raise InputError(f"{path} holds no theorem, refutation or definition. A block starts with: theorem NAME.")
    entries = tuple(first if first.keyword == "define" else _block(first, rest, path) for first, *rest in heads)
    return Script(path, tuple(first for first, *_ in groups if first.keyword == "import"), entries)


def located(path: str, number: int, error: InputError | str) -> InputError:
    if isinstance(error, str):
        return InputError(f"{path}:{number}: {error}")
    return InputError(f"{path}:{number}: {error.message}", error.source, error.span)


def _joined(text: str, path: str) -> Iterator[ScriptLine]:
    """A line that starts with no keyword continues the one before it, and is indented further."""
    head: ScriptLine | None = None
    parts, comments = list[str](), list[str]()
    for number, raw in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        code, comment = _without_comment(fold(raw.expandtabs(4)).replace("\n", " "))
        word = match[0] if (match := re.match(r"\w+", code.strip())) else ""
        keyword = _PLURALS.get(word.lower(), word.lower())
        indent = len(code) - len(code.lstrip())
        if keyword in _KEYWORDS:
            yield from [replace(head, text=" ".join(parts))] if head else []
            head = ScriptLine(number, keyword, "", comment=" ".join(comments), indent=indent)
            parts = [code.strip()[len(word) :].strip()]
        elif head and code.strip() and indent > head.indent and head.keyword not in BLOCKS:
            parts.append(code.strip())
        elif code.strip():
            close = get_close_matches(keyword[:40], _KEYWORDS, n=1)
            advice = f"Did you mean {close[0]}?" if close else "To continue a line, indent the next one further."
            if keyword in ("auto", "sorry"):
                advice = f"It is a reason. Type: qed by {keyword}."
            raise located(path, number, f"'{code.strip()[:40]}' starts with no keyword. {advice}")
        if comment and not code.strip():
            comments.append(comment)
        else:
            comments = []
    yield from [replace(head, text=" ".join(parts))] if head else []


def _without_comment(line: str) -> tuple[str, str]:
    marks = (match.start() for match in re.finditer(r'"[^"]*"|#', line) if match[0] == "#")
    cut = next(marks, len(line))
    return line[:cut], line[cut + 1 :].strip()


def _parsed(line: ScriptLine, is_first: bool) -> ScriptLine:
    if len(line.text) > _LONGEST_LINE:
        raise InputError(f"The line passes the limit of {_LONGEST_LINE:,} characters. Name its parts with 'let'.")
    if line.keyword == "source":
        return replace(line, text=_quoted(line.text))
    text = plain(line.text)
    if line.keyword in (*VALUES, "have", "obtain", "qed"):
        text, *reasons = split(text, r"\bby\b")
        if len(reasons) > 1:
            raise InputError("A step has one 'by'. Separate its reasons with commas.")
        line = replace(line, reasons=tuple(map(_reason, split(reasons[0], ","))) if reasons else None)

    match line.keyword:
        case "format":
            _check_format(text, is_first)
        case "import" | "function" | "real" | "fix" | "theorem" | "refutation" | "cite":
            return replace(line, names=_names(text))
        case "define" | "let":
            return replace(line, assignments=(_assignment(text),))
        case "example" | "witness":
            return replace(line, assignments=tuple(map(_assignment, split(text, ",") if text else [])))
        case "take":
            return replace(line, terms=tuple(map(read_formula, split(text, ","))))
        case "show":
            return replace(line, terms=(read_formula(text),))
        case "assume" | "have" | "suppose":
            return _labelled(line, text)
        case "obtain":
            names, *rest = split(text, r"\bwith\b")
            if len(rest) != 1 or line.reasons is None:
                raise InputError("Type, for example: obtain c with root: f(c) == 0 by intermediate(f, 0, 1).")
            return _labelled(replace(line, names=_names(names)), rest[0])
        case "qed" if text:
            raise InputError("Only reasons follow 'qed'. Type: qed by first, second.")
    return line


def _check_format(text: str, is_first: bool) -> None:
    if not is_first or not re.fullmatch(r"[0-9]{1,9}", text):
        raise InputError(f"The version stands once, before all else. Type: format {FORMAT}.")
    if int(text) != FORMAT:
        raise InputError(f"The script has format {text}, and this release of symsig reads format {FORMAT}.")


def _quoted(text: str) -> str:
    if not re.fullmatch(r'"[^"]*\w[^"]*"', text):
        raise InputError('A source stands in double quotes, as in "Tonelli\'s theorem".')
    return text[1:-1]


def _names(text: str) -> tuple[str, ...]:
    if not text:
        raise InputError("A name is missing.")
    return tuple(read_name(part.strip()) for part in text.split(","))


def _labelled(line: ScriptLine, text: str) -> ScriptLine:
    match = re.fullmatch(rf"({NAME}) ?:(.*)", text)
    return replace(line, label=match and read_name(match[1]), terms=(read_formula(match[2] if match else text),))


def _assignment(text: str) -> Assignment:
    match = re.match(rf"({NAME}) ?(\(\0*\))? ?:?=(?!=)", outer(text))
    if not match:
        raise InputError(f"'{text[:40]}' gives no name a value. Type s = 1, or phi(x) = x^2.")
    declared = text[match.start(2) + 1 : match.end(2) - 1].split(",") if match[2] else []
    words = [re.fullmatch(r"(?i) ?(?:(function) |real )?(.*)", part) for part in declared]
    parameters = tuple(Parameter(read_name(word[2].strip()), bool(word[1])) for word in words if word)
    return Assignment(read_name(match[1]), parameters, read_formula(text[match.end() :]))


def _reason(text: str) -> Call:
    """`name`, or `name(arguments)`. An argument may have a name, as in `phi' = 0` or `phi(t) = t^2`."""
    match = re.fullmatch(rf"({NAME}) ?(\(\0*\))?", outer(text))
    if not match:
        raise InputError(f"'{text[:40]}' is no reason. Type a name, such as bound, or an instance, such as bound(0).")
    name, inside = read_name(match[1]), text[match.start(2) + 1 : -1].strip() if match[2] else ""
    if name == "cite":
        return Call(name, (Text(_quoted(inside)),))
    arguments, keywords = [], []
    for part in split(inside, ",") if inside else []:
        if name != "expect" and (named := re.fullmatch(rf"({NAME}) ?=(?!=)(.*)", part)):
            keywords.append((read_name(named[1]), read_formula(named[2])))
        elif keywords:
            raise InputError(f"In {name}(...), an argument without a name follows one with a name. Name both.")
        else:
            arguments.append(read_formula(part))
    return Call(name, tuple(arguments), tuple(keywords))


def _block(head: ScriptLine, lines: list[ScriptLine], path: str) -> ScriptBlock:
    if len(head.names) != 1 or head.names[0].endswith("'"):
        raise located(path, head.number, f"A {head.keyword} has one name, without primes.")
    if len(lines) > MAX_BLOCK_LINES:
        raise located(path, head.number, f"The block passes the limit of {MAX_BLOCK_LINES} lines. Make lemmas of it.")
    block = ScriptBlock(head.keyword, head.names[0], head.number, head.comment, tuple(lines))
    required, allowed = {
        "theorem": (("show",), ("example", *STEPS)),
        "refutation": (("show",), ("witness", *STEPS)),
        "cite": (("source",), ("source", "example")),
    }[block.kind]
    for keyword in required:
        if not block.lines_with(keyword):
            raise located(path, head.number, f"{block.name} has no '{keyword}' line.")
    seen: set[str] = set()
    for line in lines:
        if line.keyword not in ("let", "function", "real", "assume", "show", *allowed):
            raise located(path, line.number, f"'{line.keyword}' does not belong in a {block.kind}.")
        if line.keyword in ("show", "source", *VALUES) and line.keyword in seen:
            raise located(path, line.number, f"{block.name} has a second '{line.keyword}' line. Keep one.")
        if line.keyword in STATEMENT and seen.intersection(STEPS):
            raise located(path, line.number, f"'{line.keyword}' is part of the statement, and comes before the steps.")
        seen.add(line.keyword)
    return block
