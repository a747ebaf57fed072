"""The exceptions of symsig. Every one that reaches a caller is a `SymsigError`."""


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
        return self.message


class DomainError(InputError):
    """A formula that has no real value at some point."""


class Undecided(SymsigError):
    """A question that the available arguments, or the budget, did not settle. It becomes `unknown`."""
