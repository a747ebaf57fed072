"""The ways to type an integral: with its ends alone, or with its variable before them, as sympy and Maxima have it."""

from __future__ import annotations

from dataclasses import replace

from symsig.language.calls.arguments import CallSite
from symsig.syntax.scoping import CONSTANTS, substituted
from symsig.syntax.terms import Items, Name, Term

_USAGE = "Type integrate(f, low, high) or integrate(f, (t, low, high)); an end may be inf."
_LIBRARIES = ("np", "numpy", "jnp", "torch", "math", "mp", "mpmath", "sp", "sympy")
_INFINITIES = {f"{library}.{name}": Name("inf") for library in _LIBRARIES for name in ("inf", "oo")}


def parts(site: CallSite) -> tuple[Term, str | None, tuple[Term, Term]]:
    """The function as it was typed, its variable if that is named, and the two ends."""
    rest, variable = site.arguments[1:], None
    if len(rest) > 1 and all(isinstance(part, Items) for part in rest):
        raise site.error(f"An integral has one variable. {_USAGE}")
    if len(rest) == 1 and isinstance(rest[0], Items):
        rest = rest[0].items
    if len(rest) == 3:
        first, *ends = rest
        if not isinstance(first, Name) or first.name in CONSTANTS or not first.name.isidentifier():
            raise site.comma_error() or site.error(f"This is not the name of a variable. {_USAGE}", first)
        rest, variable = tuple(ends), first.name
    values = replace(site, arguments=(*site.arguments[:1], *rest)).bound(["f", "low|a", "high|b"], 1)
    if len(values) < 3:
        raise site.error(f"An integral needs its two ends. {_USAGE}")
    return values["f"], variable, (substituted(values["low"], _INFINITIES), substituted(values["high"], _INFINITIES))
