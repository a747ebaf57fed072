"""Refuses pasted code that means something else to its own language than the same text does as a formula."""

from symsig.language.pasted import operators, overwriting, owners
from symsig.syntax.terms import Term


def refuse_other_meanings(typed: Term, source: str) -> None:
    """`typed` is the term as it was parsed. The sign of a cast or of a library is lost once it is resolved."""
    owners.check_attributes(typed, source)
    owners.check_namesakes(typed, source)
    owners.check_globals(typed, source)
    owners.check_imports(typed, source)
    operators.check_operators(typed, source)
    overwriting.check_overwrites(typed, source)
