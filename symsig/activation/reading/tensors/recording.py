"""Follows PyTorch code as it runs, and keeps an element of `elements` for each place in memory that it writes.

A view shares the places of its base, so views and updates in place need no rules of their own. The recording sits
below autograd, so it also sees into an `autograd.Function` and into TorchScript, where `functionalize` does not.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
from torch._decomp import decomposition_table
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from symsig.activation.reading.tensors import aten, elements
from symsig.activation.reading.tensors.elements import Elements, array_of, is_variable, mapped, names_in
from symsig.activation.reading.tracer import UNDEFINED, Tracer, Untraceable, by_formula, traced
from symsig.language.python_numbers import array_values

_UNINITIALISED = frozenset({"empty", "empty_like", "empty_strided", "new_empty"})
_SHAPE_ONLY = _UNINITIALISED | {"new_zeros", "new_ones", "new_full", "is_same_size"}
_LEAVING = frozenset({"numpy", "tolist", "__array__", "__dlpack__", "apply_"})
_BRANCHES = "it branches on {0}, or turns it into a Python number. Use torch.where, and torch's own functions of {0}"


class _Unknown(Untraceable):
    """An operation that has no rule here."""


class Recording(TorchDispatchMode):
    """Within it, tensors that were not made there or given to `write` can only be read. `free` names have no value."""

    def __init__(self, free: Collection[str]) -> None:
        super().__init__()
        self.has_branched = False
        self._free = free
        self._refusal: Untraceable | None = None
        self._memory: dict[int, dict[int, Any]] = {}
        self._alive: list[torch.Tensor] = []  # so that no address is used twice
        self._scalars: dict[float, Tracer] = {}

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        """The default would import the compiler, which takes seconds."""
        return False

    def read(self, tensor: torch.Tensor) -> Elements:
        """A place that was never written holds a constant."""
        written = self._memory.get(_address(tensor), {})
        pairs = zip(_places(tensor), array_values(tensor).flat, strict=True)
        return array_of((written.get(place, value) for place, value in pairs), tuple(tensor.shape))

    def write(self, tensor: torch.Tensor, content: Elements | None = None) -> None:
        """Without a content, the tensor holds constants."""
        self._alive.append(tensor)
        written = self._memory.setdefault(_address(tensor), {})
        if content is not None:
            written.update(zip(_places(tensor), np.broadcast_to(content, tensor.shape).flat, strict=True))
        for place in _places(tensor) if content is None and written else ():
            written.pop(place, None)

    def varying(self, operands: Any) -> str | None:
        """What the tensors among the operands depend on: x, or else a free parameter."""
        names = names_in(self._written(operands))
        return "x" if any(map(is_variable, names)) else min(names & {*self._free}, default=None)

    def _written(self, operands: Any) -> Iterator[Any]:
        for operand in tree_leaves(operands):
            if isinstance(operand, torch.Tensor) and (written := self._memory.get(_address(operand))):
                yield from map(written.get, _places(operand))
            elif isinstance(operand, float):
                yield self._scalars.get(operand)

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        try:
            with torch._C.DisableTorchFunction():
                return self._dispatched(func, args, kwargs or {})
        except Untraceable as refusal:
            self._refusal = refusal
            raise

    def __exit__(self, *failure: Any) -> None:
        """TorchScript turns any exception into a RuntimeError, so a refusal is raised again."""
        super().__exit__(*failure)
        if self._refusal is not None:
            raise self._refusal

    def _dispatched(self, func: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        name, schema = func.overloadpacket.__name__.removesuffix("_"), func._schema
        given = dict(zip((slot.name for slot in schema.arguments), args, strict=False)) | kwargs
        operands = {slot.name: given.get(slot.name, slot.default_value) for slot in schema.arguments if not slot.is_out}
        if torch.Tag.nondeterministic_seeded in func.tags and operands.get("training", True):
            raise Untraceable(elements.RANDOM)
        targets = [given[slot.name] for slot in schema.arguments if slot.alias_info and slot.alias_info.is_write]
        if any(_address(target) not in self._memory and target.numel() for target in tree_leaves(targets)):
            raise Untraceable("it changes a tensor that it keeps between calls. Pass the module itself")
        is_view = func.is_view or name == "_unsafe_view" or torch.Tag.inplace_view in func.tags
        if is_view and name != "lift_fresh" and "dtype" not in operands:
            return func(*args, **kwargs)
        if name == "_local_scalar_dense":
            return self._scalar(args[0])
        try:
            return self._recorded(name, func, given, operands)
        except _Unknown:
            return self._decomposed(name, func, args, kwargs)

    def _recorded(self, name: str, func: Any, given: dict[str, Any], operands: dict[str, Any]) -> Any:
        """A constant keeps its formula, as in sqrt(2), unless it is a whole number, a truth value or not finite."""
        if func.namespace != "aten":  # another library may mean something else by the same name
            raise _Unknown
        if name in _SHAPE_ONLY or not any(isinstance(each, torch.Tensor) for each in tree_leaves(operands)):
            return self._constant(name, _called(func, given))
        if name in aten.MOVES:
            return self._moved(name, func, given)
        content = self._content(name, operands)
        result = _called(func, given)
        first = result[0] if isinstance(result, tuple) else result
        if name in aten.REDUCTIONS and isinstance(result, tuple):
            self.write(result[1], array_of([UNDEFINED], ()))  # where the extreme lies
        is_exact = first.is_floating_point() and bool(first.isfinite().all())
        if not is_exact and not {*filter(is_variable, used := names_in(content.flat))} and not used & {*self._free}:
            self.write(first)
            return result
        is_cast = name in ("_to_copy", "copy") and tree_leaves(operands)[name == "copy"].is_floating_point()
        if first.is_complex() or (is_cast and first.dtype not in (torch.float32, torch.float64, torch.bool)):
            if self.varying(given):
                raise Untraceable(f"it converts {self.varying(given)} to {first.dtype}. Keep it a float32 or float64")
            return self._constant(name, result)
        typed = mapped(elements.as_condition if first.dtype == torch.bool else elements.as_number, content)
        self.write(first, typed.reshape(first.shape) if name in aten.REDUCTIONS else typed)
        return result

    def _content(self, name: str, operands: dict[str, Any]) -> Elements:
        listed = [self._operand(each) for each in operands.values()]
        if name in aten.POINTWISE:
            is_logical = all(each.dtype == torch.bool for each in operands.values() if isinstance(each, torch.Tensor))
            if name == "add" and is_logical and not isinstance(operands["other"], int | float):
                return mapped(aten.POINTWISE["logical_or"], *listed[:2])
            return mapped(aten.POINTWISE[name], *listed)
        if name in ("mm", "bmm"):
            return elements.contracted(*listed)
        if name not in aten.REDUCTIONS or "other" in operands:
            raise _Unknown
        dimensions = [] if operands.get("dim") is None else tree_leaves(operands["dim"])
        whole = listed[0] if listed[0].ndim else listed[0].reshape(1)
        total = elements.reduced(aten.REDUCTIONS[name], whole, dimensions or range(whole.ndim))
        if name == "mean":
            return mapped(lambda each: by_formula("u/v", each, whole.size // total.size), total)
        return total

    def _operand(self, operand: Any) -> Elements:
        if isinstance(operand, torch.Tensor):
            return self.read(operand)
        return array_of([self._scalars.get(operand, operand) if isinstance(operand, float) else operand], ())

    def _constant(self, name: str, result: Any) -> Any:
        if name in _UNINITIALISED:  # what the memory happens to hold must not steer the recording
            self.write(result.zero_(), array_of([UNDEFINED], ()))
            return result
        for tensor in filter(torch.is_tensor, tree_leaves(result)):
            self.write(tensor)
        return result

    def _decomposed(self, name: str, func: Any, args: Any, kwargs: Any) -> Any:
        """PyTorch's own definition of an operation by simpler ones. Without one, it can still be done to constants."""
        try:
            with self:
                result = decomposition_table.get(func, func.decompose)(*args, **kwargs)
        except _Unknown:
            result = NotImplemented
        if result is NotImplemented and self.varying((args, kwargs)) is None:
            return self._constant(name, func(*args, **kwargs))
        if result is NotImplemented:
            is_pointwise = torch.Tag.pointwise in func.tags
            reason = "no formula here can express" if is_pointwise else "is not an elementwise function known here"
            raise _Unknown(f"it uses {name.strip('_')}, which {reason}")
        return result

    def _moved(self, name: str, func: Any, given: dict[str, Any]) -> Any:
        """A mask that depends on x is run as if it held everywhere. The elements remember that it need not."""
        moving = [key for key in ("self", "tensors", "values") if key in given]
        options = {key: value for key, value in given.items() if key not in (*moving, "out")}
        conditions = None
        if cause := self.varying(options):
            mask, *others = options.get("indices", [None])
            if others or mask is None or mask.dtype != torch.bool or mask.shape != given["self"].shape:
                raise Untraceable(f"it computes an index from {cause}. Only a condition may be one, as in y[x < 0]")
            conditions, options["indices"] = self.read(mask), [torch.ones_like(mask)]
            self.has_branched = True  # Python may ask how many elements were selected
        if options.get("accumulate"):
            raise _Unknown

        def move(indices: list[Any]) -> list[Any]:
            tensors = [torch.from_numpy(each) for each in indices]
            return [
                _called(
                    func,
                    options | ({"tensors": tensors} if "tensors" in given else dict(zip(moving, tensors, strict=True))),
                ).numpy()
            ]

        sources = [self.read(tensor) for tensor in tree_leaves([given[key] for key in moving])]
        (content,) = elements.moved(move, sources)
        if conditions is not None:
            content = mapped(partial(_masked, name), conditions.ravel(), sources[0].ravel(), content.ravel()).reshape(
                content.shape
            )
        result = _called(func, given | options)
        self.write(result, content)
        return result

    def _scalar(self, tensor: torch.Tensor) -> Any:
        """A parameter that becomes a Python float is known again by its value, as it returns in a later operation."""
        element, cause = self.read(tensor).item(), self.varying(tensor)
        if cause == "x" and element.is_boolean and (outcome := elements.usual_outcome(element.term)) is not None:
            self.has_branched = True
            return outcome
        if cause == "x" or (cause and not tensor.is_floating_point()):
            raise Untraceable(_BRANCHES.format(cause))
        if tensor.is_floating_point() and isinstance(element, Tracer):
            self._scalars[tensor.item()] = element
        return tensor.item()


class Confinement(TorchFunctionMode):
    """Refuses the ways out of PyTorch, which a `Recording` cannot see."""

    def __init__(self, recording: Recording) -> None:
        super().__init__()
        self._recording = recording

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if getattr(func, "__name__", "") in _LEAVING and (cause := self._recording.varying(args)):
            raise Untraceable(f"it takes {cause} out of PyTorch, as .numpy() and .tolist() do. Use torch's functions")
        return func(*args, **(kwargs or {}))


def _masked(name: str, condition: Any, old: Any, new: Any) -> Any:
    if name == "index":
        return traced(old).selected(traced(condition))
    return traced(old).assigned(traced(condition), new)


def _called(func: Any, given: dict[str, Any]) -> Any:
    slots = [slot for slot in func._schema.arguments if slot.name in given]
    positional = [given[slot.name] for slot in slots if not slot.kwarg_only]
    return func(*positional, **{slot.name: given[slot.name] for slot in slots if slot.kwarg_only})


def _address(tensor: torch.Tensor) -> int:
    return int(tensor.untyped_storage().data_ptr())


def _places(tensor: torch.Tensor) -> list[int]:
    """Where in its storage each element lies."""
    if tensor.numel() > elements.MOST_ELEMENTS:
        raise Untraceable(elements.TOO_LARGE)
    offsets = (steps * stride for steps, stride in zip(np.indices(tensor.shape), tensor.stride(), strict=True))
    return np.ravel(sum(offsets, tensor.storage_offset())).tolist()
