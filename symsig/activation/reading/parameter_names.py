"""The names of parameters as formulas spell them, from the keys and tensors of a dictionary such as a `state_dict`."""

from __future__ import annotations

import re
from collections.abc import Mapping

from symsig.errors import InputError
from symsig.language.python_numbers import array_values, is_array
from symsig.syntax.lexing.characters import GREEK, fold
from symsig.syntax.limits import MAX_SIZE


def plain_name(spelling: object) -> str:
    """`β` is `beta`, `gate._beta` is `gate_beta`, `w[2]` is `w_2`, and a Sequential's `0.weight` is `layer0_weight`."""
    typed = fold(str(spelling)).strip().removeprefix("\\")
    parts = [part.lstrip("_") for part in re.sub(r"\[([0-9]+)\]", r".\1", typed).split(".")]
    name = "_".join(GREEK.get(part[:1], part[:1]) + part[1:] for part in parts)
    return f"layer{name}" if len(parts) > 1 and parts[0].isdigit() else name


def entry_names(name: str, size: int) -> list[str]:
    """Entries are counted as in the flattened tensor."""
    return [name] if size == 1 else [f"{name}_{index}" for index in range(size)]


def one_by_one(parameters: Mapping[str, object]) -> dict[str, object]:
    """Each number under its plain name. No tensor is left, so the result pickles without a framework."""
    values: dict[str, object] = {}
    for spelling, value in parameters.items():
        entries = array_values(value).ravel() if is_array(value) else value if isinstance(value, list) else [value]
        if not 0 < len(entries) <= MAX_SIZE:
            raise InputError(f"{str(spelling)[:40]} has {len(entries):,} values. Give from 1 to {MAX_SIZE:,}.")
        for name, entry in zip(entry_names(plain_name(spelling), len(entries)), entries, strict=True):
            if name in values:
                raise InputError(f"{name} is given two values. Keep one.")
            values[name] = entry
    return values
