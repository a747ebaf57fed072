"""A call of a catalogue name under its framework's conventions, as a call that depends on no framework."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from types import MappingProxyType

from symsig.language.calls.arguments import INPUT, CallSite, literal_value, truth_value
from symsig.language.calls.frameworks import split_path
from symsig.language.names.catalogue import Entry
from symsig.language.names.vocabulary import definition, entry_named
from symsig.syntax.scoping import is_free, substituted
from symsig.syntax.terms import (
    Call,
    Comparison,
    Conditional,
    Name,
    Negation,
    Number,
    Product,
    Quotient,
    Sum,
    Term,
    Text,
)
from symsig.syntax.traversal import Span, map_children, placed

_KEYWORDS = MappingProxyType(
    {
        "alpha": "alpha|negative_slope|slope|a|weight|init|negative_slope_init",
        "lambd": "lambd|lambda|threshold",
        "t": "t|threshold|theta",
        "v": "v|value|default_value",
        "min_val": "min_val|min_value|min",
        "max_val": "max_val|max_value|max",
    }
)
_RELU_SLOTS = ("negative_slope|alpha", "max_value", "threshold")
_PYTORCH_SOFTPLUS_THRESHOLD = Number(Fraction(20))
_ONE = Number(Fraction(1))


def parameter_keywords(entry: Entry) -> set[str]:
    """Every name that some framework gives to a parameter of the entry."""
    return {keyword for name in entry.parameters for keyword in _KEYWORDS.get(name, name).split("|")}


def _slots(site: CallSite) -> tuple[list[str], int]:
    """The slots of a call, and how many of them can be filled without a keyword."""
    own = [_KEYWORDS.get(name, name) for name in entry_named()[site.function].parameters]
    frameworks = site.path.frameworks
    if site.function == "gelu":
        own = ["approximate"]
    elif site.function == "softplus":
        own = [*own, "threshold"]
    elif site.function == "prelu" and site.path.is_layer and "torch" in frameworks:
        own = ["num_parameters", *own]
    elif site.function == "relu" and "keras" in frameworks:
        own = [_RELU_SLOTS[index] for index in ((1, 0, 2) if "keras.layers" in frameworks else (0, 1, 2))]
    elif "torch" in frameworks and site.path.name.lower() == "silu":
        return ["x|input|features", "inplace", *own], 2
    elif "torch" in frameworks:
        own = [*own, "inplace"]
    by_keyword = _RELU_SLOTS if site.function == "relu" and "keras" not in frameworks else ()
    return ["x|input|features", *own, *by_keyword], 1 + len(own)


def explicit_call(site: CallSite) -> Term:
    entry = entry_named()[site.function]
    names, positional = _slots(site)
    values = site.bound(names if entry.parameters else [INPUT, *names[1:]], 1, positional)
    operand = values.pop("x")
    if error := replace(site, arguments=site.arguments[:2]).comma_error():
        raise error
    _check_options(site, values)
    if site.function == "relu" and values:
        return _keras_relu(site, operand, values)

    meaning = _meaning(site, entry)
    if "approximate" in values:
        meaning = Name("gelu_tanh" if _approximates(site, values.pop("approximate")) else "gelu")
    if isinstance(meaning, Name):
        return _call(entry_named()[meaning.name], operand, values, site.span)
    if isinstance(meaning, Call) and not meaning.arguments:
        defaults = {name: placed(value, site.span) for name, value in meaning.keywords}
        return _call(entry, operand, defaults | values, site.span)
    return instance(meaning, {"x": operand}, site.span)


def _check_options(site: CallSite, values: dict[str, Term]) -> None:
    """Checks and removes the options that leave the function as it is."""
    for name, value in values.items():
        if is_free("x", value):
            message = f"The parameter {name} of {site.function} cannot depend on x. Type the formula itself."
            raise site.comma_error() or site.error(message, value)
    if "inplace" not in dict(site.keywords) and truth_value(values.get("inplace", Name("True"))) is None:
        raise site.comma_error() or site.error(f"Too many arguments for {site.function}.", values["inplace"])
    if values.get("num_parameters", _ONE) != _ONE and not _is_count(values["num_parameters"]):
        raise site.error("The first argument of nn.PReLU is a count. Type nn.PReLU(init=0.1) for the slope.")
    values.pop("inplace", None)
    values.pop("num_parameters", None)
    if site.function == "softplus" and values.pop("threshold", None) not in (None, _PYTORCH_SOFTPLUS_THRESHOLD):
        raise site.error("softplus is the ideal function. For a switch, type: x if x > 5 else softplus(x).")


def _is_count(term: Term) -> bool:
    return isinstance(term, Number) and term.value.denominator == 1


def _meaning(site: CallSite, entry: Entry) -> Term:
    if entry.name == "hardsigmoid" and "tf.keras" in site.path.frameworks:
        raise site.error("tf.keras changed the slope of hard_sigmoid. Type keras2:hard_sigmoid or keras:hard_sigmoid.")
    paths = ((split_path(spelling), meaning) for spelling, meaning in entry.frameworks.items())
    meanings = {path.frameworks[0]: meaning for path, meaning in paths if path}
    if entry.name == "gelu" and site.path.name.lower() != "gelu":
        return Name("gelu")
    return definition(next((meanings[name] for name in site.path.frameworks if name in meanings), entry.name))


def _approximates(site: CallSite, option: Term) -> bool:
    word = option.text if isinstance(option, Text) else option.name if isinstance(option, Name) else ""
    if word.lower() not in ("tanh", "true", "none", "false"):
        raise site.error("approximate is 'tanh' or True for the tanh form, and 'none' or False for x*Phi(x).", option)
    tests_truth = {"jax", "tf", "keras"} & set(site.path.frameworks)
    if tests_truth and isinstance(option, Text) and word.lower() in ("none", "false"):
        raise site.error(f"In this library any text counts as true, '{word}' too. Type False or True.", option)
    return word.lower() in ("tanh", "true")


def _call(entry: Entry, operand: Term, values: Mapping[str, Term], span: Span) -> Call:
    """A parameter is written out unless it has a default on which all frameworks agree."""
    complete = parameter_values(entry, values, span)
    defaults = {} if entry.frameworks else parameter_values(entry, {}, span)
    shown = tuple((name, value) for name, value in complete.items() if value != defaults.get(name))
    return Call(entry.name, (operand,), shown, span=span)


def _keras_relu(site: CallSite, operand: Term, values: Mapping[str, Term]) -> Term:
    """x above the threshold, clipped to [0, max_value] if there is one, and negative_slope*(x - threshold) below."""
    span = site.span
    zero = Number(Fraction(0), span=span)
    slope, threshold = values.get("negative_slope", zero), values.get("threshold", zero)
    shifted = operand if threshold == zero else Sum((operand, Negation(threshold, span=span)), span=span)
    below = zero if slope == zero else Product((slope, shifted), span=span)
    ceiling = values.get("max_value", Name("None"))
    if (literal_value(ceiling) or 0) < 0:
        raise site.error("max_value cannot be negative. Type the formula that you mean.", ceiling)
    if ceiling == Name("None"):
        above = operand
    elif isinstance(threshold, Number):  # it has no sign, so x is positive above it
        above = Call("min", (operand, ceiling), span=span)
    else:
        above = Call("clip", (operand, zero, ceiling), span=span)
    return Conditional(Comparison(">", operand, threshold, span=span), above, below, span=span)


def parameter_values(entry: Entry, given: Mapping[str, Term], span: Span) -> dict[str, Term]:
    return {
        name: given[name] if name in given else placed(definition(default or name), span)
        for name, default in entry.parameters.items()
    }


def written_out(call: Call) -> Term:
    """The definition of a catalogue entry at an explicit call."""
    entry = entry_named()[call.name]
    values = parameter_values(entry, dict(call.keywords), call.span)
    return instance(definition(entry.formula), values | {"x": call.arguments[0]}, call.span)


def instance(formula: Term, values: Mapping[str, Term], span: Span) -> Term:
    """A formula with values put in for its names, at the place of the call. A parameter that is 1 leaves no `1*`."""

    def plain(term: Term) -> Term:
        match term:
            case Product((Name(name), other)) | Quotient(other, Name(name)) if values.get(name) == _ONE:
                return plain(other)
        return map_children(term, plain, span)

    return substituted(plain(formula), values)
