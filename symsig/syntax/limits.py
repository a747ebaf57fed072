"""The limits on input. Within them, reading takes time in proportion to the length of the text."""

MAX_LENGTH = 500_000
"""Characters of text."""

MAX_DEPTH = 80
"""Levels of brackets, and levels of operations inside one another. Reading takes eight Python frames for each."""

MAX_SIZE = 10_000
"""Operations, numbers and names in a term, with every name written out. A longer text may have one per character.

A list counts as its largest entry.
"""

MAX_WRITTEN_SIZE = 500_000
"""The same, with every entry of every table."""

MAX_STEPS = 10_000
"""The jumps of one floor."""

MAX_LITERAL_DIGITS = 2_000
"""Digits of a typed number."""

MAX_EXACT_DIGITS = 4_000
"""Digits of the numerator or denominator of a rational constant."""

MAX_MAGNITUDE = 1_000
"""A constant other than zero lies between 10^-MAX_MAGNITUDE and 10^MAX_MAGNITUDE in absolute value."""

MAX_EXPONENT = 1_000
"""A constant exponent of anything but a constant. Powers of powers multiply."""

MAX_ROOT = 1_000_000
"""The denominator of a rational exponent."""

MAX_NUMERIC_ROOT = 10_000
"""The same where the base is a number or has a numeric factor, whose root is taken exactly."""

MAX_PRIMES = 4
"""Primes on one name."""
