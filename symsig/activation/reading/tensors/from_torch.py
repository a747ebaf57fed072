"""A function, module or module class of PyTorch as a `Subject`. A module is copied, and put in evaluation mode."""

from __future__ import annotations

import copy
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import reduce
from typing import Any

import numpy as np
import torch

from symsig.activation.reading.float_values import Floats
from symsig.activation.reading.tensors import elements
from symsig.activation.reading.tensors.elements import Elements
from symsig.activation.reading.tensors.recording import Confinement, Recording
from symsig.activation.reading.tensors.subject import Recorded, Stored
from symsig.activation.reading.tracer import Untraceable
from symsig.errors import summary
from symsig.language.python_numbers import array_values

_MOST_COEFFICIENTS = 1024  # a larger tensor that is a plain attribute is likely an output, kept from an earlier call


class TorchSubject:
    """`arguments` are those of the function that take a value. A plain number is stored only if it `is_given` one."""

    def __init__(self, act: Callable[..., Any], arguments: Collection[str], is_given: Callable[[str], bool]) -> None:
        self._arguments = arguments
        self._module, self._function = torch.nn.Module(), act
        with _plainly():
            if isinstance(act, type | torch.nn.Module):
                self._module = self._function = _copy(_instance(act) if isinstance(act, type) else act)
            elif isinstance(owner := getattr(act, "__self__", None), torch.nn.Module):
                self._module = _copy(owner)
                self._function = getattr(self._module, act.__name__)
        tensors = dict(self._module.named_parameters()) | dict(self._module.named_buffers())
        self.stored = {name: Stored(None) for name in arguments}
        for path, value in (tensors | _attributes(self._module)).items():
            if path in tensors or is_given(path) or (torch.is_tensor(value) and value.numel() <= _MOST_COEFFICIENTS):
                self.stored[path] = Stored(array_values(value), isinstance(value, torch.nn.Parameter))
        is_double = any(tensor.dtype == torch.float64 for tensor in tensors.values())
        self._dtype = torch.float64 if is_double else torch.float32

    def computed(self, points: Floats, values: Mapping[str, Floats]) -> Floats:
        """The second call counts, so that a module which changes itself as it runs differs from its formula."""
        with _plainly():
            state = self._loaded(values)
            self._called(self._tensor(points), state)
            return array_values(self._called(self._tensor(points), state))

    def recorded(
        self, points: Floats, values: Mapping[str, Floats], symbols: Mapping[str, Elements], free: Collection[str]
    ) -> Recorded:
        recording = Recording(free)
        with _plainly():
            state, x = self._loaded(values), self._tensor(points)
            recording.write(x, elements.variables(points.shape))
            for path, tensor in state.items():
                recording.write(tensor, symbols[path])
            with Confinement(recording), recording:
                output = self._called(x, state)
            return Recorded(recording.read(output), recording.has_branched)

    def _tensor(self, values: Floats) -> torch.Tensor:
        return torch.tensor(values, dtype=self._dtype, device="cpu")

    def _loaded(self, values: Mapping[str, Floats]) -> dict[str, torch.Tensor]:
        """A plain number becomes a tensor too, which PyTorch takes wherever it takes a float."""
        state = {}
        for path, value in values.items():
            state[path] = self._tensor(value)
            if path not in self._arguments:
                *owners, name = path.split(".")
                owner = reduce(getattr, owners, self._module)
                if isinstance(present := getattr(owner, name), torch.Tensor):
                    present.data = torch.tensor(value, dtype=present.dtype, device="cpu")
                    state[path] = present
                else:
                    setattr(owner, name, state[path])
        return state

    def _called(self, x: torch.Tensor, state: Mapping[str, torch.Tensor]) -> torch.Tensor:
        output = self._function(x, **{name: state[name] for name in self._arguments})
        if not isinstance(output, torch.Tensor):
            raise Untraceable(f"it returns a {type(output).__name__}, and not one tensor")
        return output


@contextmanager
def _plainly() -> Iterator[None]:
    """Whatever modes the caller has set."""
    with (
        torch.inference_mode(False),
        torch.no_grad(),
        torch.autocast("cpu", enabled=False),
        torch.random.fork_rng(devices=[]),
    ):
        yield


def _instance(kind: type) -> torch.nn.Module:
    before = torch.get_rng_state()
    try:
        module = kind()
    except Exception as failure:
        raise Untraceable(f"making one raised {summary(failure)}. Pass an instance of the class") from failure
    if not torch.equal(before, torch.get_rng_state()):
        raise Untraceable("each instance starts from other random numbers. Pass the instance that you mean")
    return module


def _copy(module: torch.nn.Module) -> torch.nn.Module:
    """On the CPU, in at least single precision. `deepcopy` alone refuses a tensor kept from an earlier call."""
    attributes = _attributes(module).values()
    kept = {id(value): value.detach().clone() for value in attributes if isinstance(value, torch.Tensor)}
    duplicate = copy.deepcopy(module, kept).eval()
    for tensor in (
        *duplicate.parameters(),
        *duplicate.buffers(),
        *filter(torch.is_tensor, _attributes(duplicate).values()),
    ):
        is_narrow = tensor.is_floating_point() and tensor.dtype != torch.float64
        tensor.requires_grad_(False).data = tensor.to("cpu", torch.float32 if is_narrow else tensor.dtype)
    return duplicate


def _attributes(module: torch.nn.Module) -> dict[str, Any]:
    """The numbers and tensors that are neither parameters nor buffers."""
    return {
        f"{prefix}.{name}".removeprefix("."): value
        for prefix, part in module.named_modules()
        for name, value in vars(part).items()
        if isinstance(value, torch.Tensor | int | float | np.floating) and not isinstance(value, bool)
    }
