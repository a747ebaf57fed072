"""What each name stands for, and what to say about a name that stands for nothing."""

from __future__ import annotations

import difflib
import re
from collections.abc import Mapping
from functools import cache
from types import MappingProxyType

from symsig.language.calls import operations
from symsig.language.calls.frameworks import split_path
from symsig.language.names import catalogue, mathematical
from symsig.syntax import parse
from symsig.syntax.lexing.characters import GREEK
from symsig.syntax.lexing.words import Role
from symsig.syntax.terms import Term

VARIABLE_NAMES = frozenset(
    {"z", "t", "u", "v", "w", "y", "s", "h", "X", "Z", "input", "inputs", "features", "x_i", "z_i", "input_tensor"}
)
"""Names that are taken as the variable of a formula that has no x."""

_FUNCTION_LETTERS = frozenset({"f", "g", "F", "H", "K", "sigma", "phi", "psi", "theta", "gamma", "delta", "zeta"})
STEPS_AND_TABLES = ("floor", "ceil", "round", "trunc", "interp", "polyval", "linspace")
_NOT_ELEMENTWISE = "softmax logsoftmax softmin softmax2d sparsemax entmax maxout crelu layernorm sum mean norm cumsum"
GATED = MappingProxyType({"glu": "sigmoid", "reglu": "relu", "geglu": "gelu", "swiglu": "swish"})
_REFUSALS = MappingProxyType(
    dict.fromkeys(
        _NOT_ELEMENTWISE.split(),
        "is not elementwise: each output depends on several inputs. Type a function of one number, such as sigmoid.",
    )
    | {
        name: f"is a gated unit, with two inputs. Run `symsig gated {name}`, or for its gate alone, type {gate}."
        for name, gate in GATED.items()
    }
    | dict.fromkeys(
        ("frac", "mod", "fmod"),
        "has a sign that differs between libraries. Type it with floor, as in u - floor(u), for a bounded u.",
    )
    | dict.fromkeys(
        ("detach", "stopgradient"), "changes the gradient but not the value. Type the function that you mean."
    )
    | {
        "rrelu": "is random in training. For its evaluation mode in PyTorch, type leaky_relu(alpha=11/48).",
        "phi": "could be the normal density or the normal CDF. Type normal_pdf(x) or Phi(x), or phi*(...) to multiply.",
        "sinc": "is sin(x)/x in some libraries and sin(pi*x)/(pi*x) in others. Type the formula.",
    }
)


def key(name: str) -> str:
    return name.replace("_", "").lower()


@cache
def entry_named() -> Mapping[str, catalogue.Entry]:
    return MappingProxyType({entry.name: entry for entry in catalogue.entries()})


@cache
def _spellings() -> Mapping[str, str]:
    """From each way to write a function to its own name."""
    own = [*mathematical.PRIMITIVES, *mathematical.DERIVED, *operations.NAMES, *entry_named()]
    aliases = {alias: entry.name for entry in catalogue.entries() for alias in entry.aliases}
    return MappingProxyType({name: name for name in sorted(own)} | aliases | dict(mathematical.ALIASES))


@cache
def _keys() -> Mapping[str, str]:
    return MappingProxyType({key(spelling): name for spelling, name in _spellings().items()})


def function_name(spelling: str) -> str | None:
    """The function that a spelling stands for. Only Phi depends on letter case, since φ is not Φ."""
    path = split_path(spelling)
    if path is None or path.name == "phi":
        return None
    return _keys().get(key(path.name))


def is_only_a_function(name: str) -> bool:
    """A bound is often called floor or ceiling, and a weight interp. Without an argument, such a name is a number."""
    return function_name(name) not in (None, *STEPS_AND_TABLES)


def constant(spelling: str) -> Term | None:
    path = split_path(spelling)
    formula = mathematical.CONSTANTS.get(path.name) if path else None
    return None if formula is None else definition(formula)


def role(name: str) -> Role:
    path = split_path(name)
    if function := function_name(name):
        entry = entry_named().get(function)
        return "family" if entry and (entry.parameters or (path and path.is_layer)) else "function"
    if path and path.name in mathematical.CONSTANTS:
        return "value"
    letter = re.sub(r"_\w+$|[0-9]+$", "", name)
    is_letter = len(letter) == 1 or (letter in GREEK.values() and letter.islower()) or letter == "lambd"
    is_attribute = name.startswith("self.") and name.count(".") == 1 and role(name.removeprefix("self.")) == "value"
    return (
        "value"
        if name in VARIABLE_NAMES or is_attribute or (is_letter and letter not in _FUNCTION_LETTERS)
        else "unknown"
    )


@cache
def definition(formula: str) -> Term:
    """The term of one of the project's own formulas."""
    return parse(formula)


def refusal(spelling: str) -> str | None:
    """Why a well-known name is not accepted."""
    reason = _REFUSALS.get(key(re.split(r"[.:]", spelling)[-1]))
    return reason and f"{spelling.lstrip('.')[:60]} {reason}"


def unknown_name(spelling: str) -> str:
    """The message for a name that is no function."""
    if reason := refusal(spelling):
        return reason
    shown = spelling.lstrip(".")[:60]
    last = re.split(r"[.:]", spelling)[-1][:60]
    if split_path(spelling) is None and function_name(last):
        return (
            f"The conventions of the library in '{shown}' are not known. Type {last} alone for PyTorch's, or "
            "start with torch:, jax:, keras:, keras2:, tf: or hf:."
        )
    close = suggestions(last)
    advice = f"Did you mean {' or '.join(close)}?" if close else "Type * to multiply, or a formula in x."
    return f"Unknown name '{shown}'. {advice} `symsig list` shows the catalogue."


def suggestions(name: str) -> list[str]:
    """Known names that are close, with those that have the same letters first."""
    spellings = {key(spelling): spelling for spelling in _spellings()}
    typed = key(name)
    close = difflib.get_close_matches(typed, spellings, n=8, cutoff=0.7)
    close.sort(key=lambda candidate: sorted(candidate) != sorted(typed))
    return [spellings[candidate] for candidate in close[:3]]


def unusable_parameter(name: str) -> str | None:
    """Why a name that has no value should not be taken for a parameter."""
    if name in ("x", "e", "pi"):
        return None
    if name in ("inf", "Inf", "infinity", "Infinity", "oo", "nan", "NaN", "None") or name.endswith((".inf", ".nan")):
        return f"{name} is not a finite number. Type a number, or min and max for one-sided bounds."
    if name in ("True", "False", "true", "false"):
        return f"{name} is not a number. Type 1 or 0."
    if name in ("i", "j", "I"):
        return f"{name} looks like the imaginary unit, and activations are real. Give a parameter another name."
    if is_only_a_function(name):
        return f"{name} is a function, and needs an argument here. Type {name}(x)."
    if "." in name or ":" in name or name.startswith("_"):
        return f"'{name[:60]}' is not part of a formula; no code is run. Type numbers, x, parameters and functions."
    if name == "X":
        return "The formula has both x and X. Type x throughout."
    if match := re.fullmatch(r"x([2-9])", name):
        return f"'{name}' could be a power or a product. Type x^{match[1]} or {match[1]}*x."
    for other in (name.removesuffix("x"), name.removeprefix("x")):
        if other != name and name != "xi" and (role(other) == "value" or other in _FUNCTION_LETTERS):
            return f"'{name}' looks like two names run together. Type {'e^x or ' * (other == 'e')}{other}*x."
    return None
