"""A call as it was typed: its library, its arguments, and the array operations that stand for operators."""
