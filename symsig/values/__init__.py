"""A real quantity together with what is known about it."""

from symsig.values.operands import NoNumberError
from symsig.values.stored_forms import expression_text
from symsig.values.value import Kind, Value, nearest_float

__all__ = ["Kind", "NoNumberError", "Value", "expression_text", "nearest_float"]
