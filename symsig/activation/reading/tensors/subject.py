"""What the reader needs of a function or module, whichever framework it is of."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

from symsig.activation.reading.float_values import Floats
from symsig.activation.reading.tensors.elements import Elements


class Stored(NamedTuple):
    """A tensor, an attribute or an argument that can be given a value. `values` is None if it has none of its own."""

    values: NDArray[Any] | None
    is_learned: bool = False


class Recorded(NamedTuple):
    """`has_branched` if Python could ask about the tensor as a whole, and only the usual answer was followed."""

    output: Elements
    has_branched: bool = False


class Subject(Protocol):
    """It works on a copy of the user's object. `stored` has the object's own names, such as `gate.beta`."""

    stored: dict[str, Stored]

    def computed(self, points: Floats, values: Mapping[str, Floats]) -> Floats:
        """What the framework returns, with these values for what is stored."""

    def recorded(
        self, points: Floats, values: Mapping[str, Floats], symbols: Mapping[str, Elements], free: Collection[str]
    ) -> Recorded:
        """The same as terms, in `elements.variables` and the `symbols`, of which only the `free` ones may vary."""
