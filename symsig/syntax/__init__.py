"""The language: text to an immutable term, and back. Nothing here evaluates anything."""

from symsig.syntax.parser import parse
from symsig.syntax.printer import to_text

__all__ = ["parse", "to_text"]
