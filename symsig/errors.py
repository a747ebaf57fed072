"""The exceptions of symsig. Every one that reaches a caller is a `SymsigError`."""

import unicodedata

_CONTEXT = 30
_LONGEST_MARK = 40


class SymsigError(Exception):
    """Base class of everything symsig raises on purpose."""


class InputError(SymsigError, ValueError):
    """Input that cannot be used. With `source` and `span`, the message points at the place."""

    def __init__(self, message: str, source: str | None = None, span: tuple[int, int] | None = None) -> None:
        super().__init__(message, source, span)
        self.message = message
        self.source = source
        self.span = span

    def __str__(self) -> str:
        if not self.source or self.span is None:
            return self.message
        return f"{self.message}\n{_excerpt(self.source, *self.span)}"


class DomainError(InputError):
    """A formula that has no real value at some point."""


class WriteError(InputError):
    """A file that could not be written although its name was usable, as on a full disk."""


class Undecided(SymsigError):
    """A question that the available arguments, or the budget, did not settle. It becomes `unknown`."""


def summary(failure: BaseException) -> str:
    """The type and the message of any exception, on one short line."""
    return f"{type(failure).__name__}: {failure}".partition("\n")[0][:200].removesuffix(": ")


class Undefined(Undecided):
    """A term that is shown to have no value."""


def _excerpt(source: str, start: int, end: int) -> str:
    """The part of one source line around a span, with carets under the span."""
    start = max(0, min(start, len(source)))
    line_start = source.rfind("\n", 0, start) + 1
    line = source[line_start:].partition("\n")[0].rstrip("\r")
    first = start - line_start
    last = max(first, min(end - line_start, len(line), first + _LONGEST_MARK))

    label = "  "
    if "\n" in source.strip():
        number = source.count("\n", 0, start) + 1
        label = f"  line {number}: "
    before = label + ("..." if first > _CONTEXT else "") + _visible(line[max(0, first - _CONTEXT) : first])
    marked = _visible(line[first:last])
    after = _visible(line[last : last + _CONTEXT]) + ("..." if len(line) > last + _CONTEXT else "")
    return f"{before}{marked}{after}\n{' ' * _columns(before)}{'^' * max(1, _columns(marked))}"


def _visible(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def _columns(text: str) -> int:
    spacing = (character for character in text if not unicodedata.combining(character))
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in spacing)
