"""The language: text to an immutable term, and back. Nothing here evaluates anything."""

from symsig.syntax.parsing.parser import parse, parse_claim
from symsig.syntax.printer import to_text

__all__ = ["parse", "parse_claim", "to_text"]
