"""An activation function: what was read, and its pieces."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

import sympy
from sympy import Expr

from symsig.activation.pieces.continuity import may_jump
from symsig.activation.pieces.cuts import Cutter
from symsig.activation.pieces.structure import Breakpoint, Structure, structure_of
from symsig.activation.reading.sources import Reading, read, read_number
from symsig.certified.piecewise import Piece
from symsig.errors import DomainError, InputError, Undecided
from symsig.runtime.budget import Budget
from symsig.runtime.precision import own_precision

_FIRST_LOOK = 1.5  # seconds for the domain check on reading; a slower one goes on under the caller's own time limit


class Activation:
    """A function of x with a real value everywhere. Reuse one across σ: it keeps the work that does not depend on σ.

    Raises `InputError` for a formula that cannot be read, has a parameter without a value, or is undefined somewhere.
    """

    def __init__(
        self, act: str | Expr | Callable[..., Any] | Reading, parameters: Mapping[str, object] | None = None
    ) -> None:
        self.reading = act if isinstance(act, Reading) else read(act, parameters)
        self.reading.require_closed()
        self._hash = hash(self.reading.term)
        self._structure: Structure | str | None = None
        with suppress(Undecided):
            Budget(_FIRST_LOOK).attempt(lambda: self.structure)

    def __repr__(self) -> str:
        return f"Activation({self.formula!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Activation) and self.reading.term == other.reading.term

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return Activation, (self.reading,)

    @property
    def source(self) -> str:
        return self.reading.source

    @property
    def formula(self) -> str:
        return self.reading.formula

    @cached_property
    def may_jump(self) -> bool:
        """False if φ is continuous by the way its formula is built."""
        return may_jump(self.reading.term)

    @property
    @own_precision
    def structure(self) -> Structure:
        """Raises `Undecided` if the breakpoints or the domain cannot be established."""
        if self._structure is None:
            try:
                self._structure = structure_of(self.reading.term, self.source)
            except Undecided as failure:
                self._structure = str(failure)
        if isinstance(self._structure, str):
            raise Undecided(self._structure)
        return self._structure

    @property
    def pieces(self) -> tuple[Piece, ...]:
        return self.structure.pieces

    @property
    def breakpoints(self) -> tuple[Breakpoint, ...]:
        return self.structure.breakpoints

    @own_precision
    def value_at(self, point: Expr) -> Expr:
        """φ at an exact constant, exactly."""
        return Cutter(self.source).value(self.reading.term, point)


@own_precision
def exact_number(value: object, what: str) -> Expr:
    """The exact constant that an option such as "0.1" or "sqrt(2)" stands for. `what` names it in an error."""
    term = read_number(value, what)
    try:
        return Budget(4 * _FIRST_LOOK).attempt(lambda: Cutter(str(value)).value(term, sympy.S.Zero))
    except DomainError:
        raise InputError(f"{what} is not a real number. Type one such as 0.5, 1e-6 or sqrt(2).") from None
    except Undecided as failure:
        raise InputError(f"{what} could not be evaluated: {failure}. Type a simpler number.") from None
