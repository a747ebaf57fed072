"""Checks of enclosures against reference numbers, done in exact or much higher precision."""

import mpmath

mp = mpmath.mp.clone()
mp.dps = 1200


def bounds(enclosure):
    """The ends of a `Value` or an `Interval`."""
    raw = (enclosure.lo, enclosure.hi) if hasattr(enclosure, "lo") else (enclosure.lower._mpf_, enclosure.upper._mpf_)
    return tuple(mp.make_mpf(end) for end in raw)


def check_digits(enclosure, digits):
    """The width is within the promise for that many digits."""
    lower, upper = bounds(enclosure)
    allowed = mp.mpf(10) ** (-2 * digits) if lower <= 0 <= upper else min(abs(lower), abs(upper)) / mp.mpf(10) ** digits
    assert 0 <= upper - lower <= allowed


def check_encloses(enclosure, expected, digits, known_to=None):
    """It is narrow, and holds `expected`, a reference that is itself right to `known_to` digits."""
    assert getattr(enclosure, "kind", "certified") in ("certified", "exact"), enclosure
    check_digits(enclosure, digits)
    lower, upper = bounds(enclosure)
    expected = mp.mpf(expected)
    slack = abs(expected) / mp.mpf(10) ** (known_to or digits + 8)
    assert lower - slack <= expected <= upper + slack, (mp.nstr(lower, digits + 3), mp.nstr(expected, digits + 3))


def check_overlap(first, second):
    (a, b), (c, d) = bounds(first), bounds(second)
    assert a <= d and c <= b
