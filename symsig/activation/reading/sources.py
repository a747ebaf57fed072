"""From what a user gives to a core term, together with a formula that shows how it was understood.

Input that could mean two things is refused. Domains are not checked here: `log(x)` reads without complaint.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import sympy

from symsig.activation.reading import from_sympy, from_values
from symsig.activation.reading.closed_terms import TextWithTerms, resolver_of, role_in
from symsig.activation.reading.parameter_names import one_by_one
from symsig.errors import InputError
from symsig.language import pasted, python_numbers, variables
from symsig.language.lowering import lower
from symsig.language.magnitudes import check_magnitudes
from symsig.language.names import conventions, vocabulary
from symsig.syntax import parse, to_text
from symsig.syntax.lexing.words import Role
from symsig.syntax.limits import MAX_LENGTH
from symsig.syntax.scoping import is_free
from symsig.syntax.terms import Call, Name, Term
from symsig.values import Value


@dataclass(frozen=True)
class Reading:
    """`term` is a core term (see `lowering`) whose spans index `source`; they are None unless text was read.

    Reading `formula` gives the same function. `free` lists the parameters that have no value, and `learned`
    those of a module that took its own.
    """

    source: str
    formula: str
    term: Term
    free: tuple[str, ...]
    learned: tuple[str, ...] = ()
    work_out: Callable[[Term], Value] | None = field(default=None, compare=False, repr=False)

    def readable(self, text: str) -> str:
        """A text that was made from `formula`, with the means to work out the closed terms that it took along."""
        return text if self.work_out is None else TextWithTerms.of(text, self.work_out)

    def require_closed(self) -> None:
        """Raises `InputError` at the first parameter that has no value."""
        for node in variables.parameters_of(self.term)[:1]:
            name = node.name[:40]
            message = f"The parameter {name} has no value. Add --param {name}=1, or 'where {name} = 1'."
            if name in ("sigma", "phi"):
                message += f" For the function, type {'sigmoid' if name == 'sigma' else 'Phi'}(x)."
            elif vocabulary.role(name) == "unknown" and (close := vocabulary.suggestions(name)):
                message += f" For the function, type {close[0]}(x)."
            raise InputError(message, self.source, node.span)


def read(act: str | sympy.Expr | Callable[..., Any], parameters: Mapping[str, object] | None = None) -> Reading:
    """Reads a name, a formula, a sympy expression, or a callable of numpy, PyTorch or JAX."""
    given: Mapping[str, Term] = given_values(parameters or {}, of_object=callable(act))
    trace = None
    if isinstance(act, str):
        source, label, typed = act, str(act), parse(act, partial(_role, role_in(act), given))
        pasted.refuse_other_meanings(typed, source)
    elif isinstance(act, sympy.Basic):
        source, label, typed = "", None, from_sympy.function_term(act, given)
    elif callable(act):
        from symsig.activation.reading import from_callable  # numpy is loaded only when it is asked for

        trace = from_callable.trace(act, given)
        source, label, typed, given = "", from_callable.name_of(act), trace.term, trace.values
    else:
        raise InputError(
            f"An activation cannot be a {type(act).__name__}. "
            "Give text such as 'x*sigmoid(x)', a sympy expression, or a function or module of numpy, PyTorch or JAX."
        )
    explicit = variables.explicit_function(typed, source, given, resolver_of(source, typed))
    core = _core(explicit, source)
    formula = to_text(_shown(explicit))
    if len(formula) > MAX_LENGTH:
        raise InputError(f"Written out, the formula passes the limit of {MAX_LENGTH:,} characters. Type a shorter one.")
    free = tuple(node.name for node in variables.parameters_of(core))
    if trace:
        trace.require_agreement(core, formula)
    learned, work_out = trace.learned if trace else (), act.work_out if isinstance(act, TextWithTerms) else None
    return Reading(str(act) if label is None else label or formula, formula, core, free, learned, work_out)


def read_number(value: object, what: str) -> Term:
    """A core term with no variable, from text, a `Value`, or a number of sympy, Python, mpmath or an array library."""
    return _constant(value, what)[1]


def _constant(value: object, what: str) -> tuple[Term, Term]:
    """The explicit term and the core term of a number."""
    source = value if isinstance(value, str) else ""
    try:
        if isinstance(value, str):
            if not value.strip():
                raise InputError("It is empty. Type a number such as 0.5, 1e-6 or sqrt(2).")
            typed = parse(value, role_in(value))
        elif isinstance(value, Value):
            typed = from_values.value_term(value)
        else:
            typed = from_sympy.constant_term(value) if isinstance(value, sympy.Basic) else python_numbers.numeral(value)
        explicit = variables.explicit_constant(typed, source, resolver_of(source, typed))
        return explicit, _core(explicit, source)
    except InputError as error:
        raise InputError(f"Cannot read {what}: {error.message}", error.source, error.span) from None


def _core(explicit: Term, source: str) -> Term:
    core = lower(explicit, source)
    check_magnitudes(core, source)
    return core


def given_values(parameters: Mapping[str, object], of_object: bool = False) -> dict[str, Term]:
    """The explicit term of each value, under the plain spelling of its name. A `Name` leaves a parameter free.

    The parameters of an object are no names of a formula, so one of them may be called e.
    """
    given: dict[str, Term] = {}
    for name, value in one_by_one(parameters).items():
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name) or (name in ("x", "e", "pi") and not of_object):
            raise InputError(f"'{name[:40]}' cannot be a parameter. Use a name such as beta, other than x, e and pi.")
        given[name] = value if isinstance(value, Name) else _constant(value, f"the value of {name}")[0]
    return given


def _role(usual: Callable[[str], Role], given: Mapping[str, Term], name: str) -> Role:
    """A name with a value multiplies a bracket. `sigma(x)` and `threshold(x)` stay calls, to be refused as unclear."""
    role = usual(name)
    return "value" if name.removeprefix("self.") in given and role == "unknown" and name != "sigma" else role


def _shown(explicit: Term) -> Term:
    """The definition, where the formula is just a catalogue name."""
    if isinstance(explicit, Call) and explicit.name in vocabulary.entry_named() and not explicit.primes:
        if explicit.arguments == (Name("x"),):
            return conventions.written_out(explicit)
        if not is_free("x", explicit):
            return _shown(body) if (body := conventions.written_out(explicit)) != explicit else body
    return explicit
