"""The parameters of a `Subject`: a name for each stored number, and its own value unless the user gives another."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from symsig.activation.reading.agreement import TRIAL_VALUE
from symsig.activation.reading.float_values import Floats, FloatValues
from symsig.activation.reading.parameter_names import entry_names, plain_name
from symsig.activation.reading.tensors.elements import Elements, array_of
from symsig.activation.reading.tensors.subject import Stored
from symsig.activation.reading.tracer import SCALAR, Tracer, Untraceable, traced
from symsig.language.lowering import lower
from symsig.language.names import vocabulary
from symsig.language.variables import UnusedValue
from symsig.syntax.limits import MAX_SIZE
from symsig.syntax.terms import Name, Term

_TRIAL_STEP = 2.0**-10 / 3  # moves a free parameter off the round numbers that the code itself may hold


class State:
    """`terms` has the value of each parameter: a constant, or a `Name` if it is free.

    The entries of a tensor `w` are `w_0`, `w_1`, ..., and a value for `w` goes to all of them. Where they are equal,
    `ties` maps each to `w`. Whole numbers, truth values and infinities are no parameters, and stay as they are.
    """

    def __init__(self, stored: Mapping[str, Stored], given: Mapping[str, Term]) -> None:
        if sum(np.size(each.values) for each in stored.values() if each.values is not None) > MAX_SIZE:
            raise Untraceable(f"it holds more than {MAX_SIZE:,} numbers. Pass the activation alone")
        self.terms: dict[str, Term] = {}
        self.ties: dict[str, Term] = {}
        self.learned: set[str] = set()
        self.symbols: dict[str, Elements] = {}
        self._given = given
        self._own: dict[str, float] = {}
        self._spellings: set[str] = set()
        for path, each in stored.items():
            self._add(path, each)
        self.free = [
            name for name, term in self.terms.items() if isinstance(term, Name) and term.name not in ("e", "pi")
        ]
        for name in sorted(given.keys() - self._spellings):
            known = ", ".join([plain_name(path) for path in stored][:10])
            raise UnusedValue(
                f"A value is given for {name}, but there is no such parameter." + f" It has {known}." * bool(known)
            )

    def _add(self, path: str, stored: Stored) -> None:
        values = np.array(TRIAL_VALUE) if stored.values is None else stored.values
        whole = plain_name(path)
        spellings = entry_names(whole, values.size)
        if taken := self._spellings & {whole, *spellings}:
            raise Untraceable(f"two of its parameters would both be called {min(taken)}. Rename one")
        self._spellings |= {whole, *spellings, _usable(whole)}
        entries = []
        for spelling, own in zip(spellings, values.flat, strict=True):
            name = _usable(spelling)
            term = next((self._given[key] for key in (name, spelling, whole) if key in self._given), None)
            if term is None and not (values.dtype.kind == "f" and np.isfinite(own)):
                entries.append(own)
                continue
            self.terms[name] = term or (Name(name) if stored.values is None else traced(own).term)
            self._own[name] = float(own) if np.isfinite(own) else TRIAL_VALUE
            entries.append(Tracer(Name(name), mask=SCALAR))
        self.symbols[path] = array_of(entries, values.shape)
        if (
            len(spellings) > 1
            and len(common := {self.terms.get(name) for name in spellings}) == 1
            and (term := common.pop())
        ):
            self.ties |= dict.fromkeys(spellings, Name(_usable(whole)))
            self.terms[_usable(whole)], self._own[_usable(whole)] = term, self._own[spellings[0]]
        if stored.is_learned and whole not in self._given:
            self.learned |= {_usable(name) for name in (whole, *spellings) if name not in self._given}

    def numbers(self, trial: int) -> dict[str, float]:
        """A free parameter gets a value near its own, and another in each trial."""
        tried: dict[Term, float] = {}
        for name in self.free:
            tried.setdefault(self.terms[name], self._own[name] + _TRIAL_STEP * (2 * len(tried) + trial + 1))
        return {
            name: tried[term] if term in tried else float(FloatValues({}).of(lower(term, "")))
            for name, term in self.terms.items()
        }

    def values(self, trial: int) -> dict[str, Floats]:
        """The same, as the subject stores them."""
        numbers = self.numbers(trial)

        def number(entry: object) -> object:
            return numbers[entry.term.name] if isinstance(entry, Tracer) and isinstance(entry.term, Name) else entry

        return {
            path: np.array([*map(number, entries.flat)], dtype=float).reshape(entries.shape)
            for path, entries in self.symbols.items()
        }


def _usable(name: str) -> str:
    """A number called e, or max, would hide the constant or the function. It goes by the name of its one entry."""
    is_taken = name == "x" or vocabulary.constant(name) or vocabulary.unusable_parameter(name)
    return f"{name}_0" if is_taken else name
