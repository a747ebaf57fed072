"""Caches that save time, and leave the counts of work as they are.

A cache that made work free would let a verdict depend on what ran before. These keep the receipt with the result, and
each job pays for a result once, whether or not that job computed it. For a function that spends nothing, the caches
of `functools` will do.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Hashable
from functools import lru_cache, partial, wraps
from typing import Any, Generic, TypeVar, cast

from symsig.runtime.budget import Receipt, pay, with_receipt

T = TypeVar("T")
Function = TypeVar("Function", bound=Callable[..., Any])


def remembered(size: int | None) -> Callable[[Function], Function]:
    """Keeps the `size` results of a function that were used last."""

    def decorated(function: Function) -> Function:
        kept = lru_cache(size)(partial(with_receipt, function))

        @wraps(function)
        def recalled(*arguments: Any, **options: Any) -> Any:
            result, receipt = kept(*arguments, **options)
            if receipt is not None:
                pay(receipt)
            return result

        vars(recalled).update(cache_clear=kept.cache_clear, cache_info=kept.cache_info)
        return cast(Function, recalled)

    return decorated


class Memory(Generic[T]):
    """Results that an object keeps for as long as it lives."""

    def __init__(self) -> None:
        self._kept: dict[Hashable, tuple[T, Receipt | None]] = {}

    def recall(self, key: Hashable, compute: Callable[..., T], *arguments: Any) -> T:
        """What is kept under the key, which is `compute(*arguments)` the first time."""
        result, receipt = self._kept.get(key) or self._kept.setdefault(key, with_receipt(compute, *arguments))
        if receipt is not None:
            pay(receipt)
        return result


class _RememberedProperty:
    def __init__(self, method: Callable[[Any], object]) -> None:
        self._method, self._key, self.__doc__ = method, f"_remembered_{method.__name__}", method.__doc__

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type | None = None) -> object:
        if instance is None:
            return self
        kept = instance.__dict__
        result, receipt = kept.get(self._key) or kept.setdefault(self._key, with_receipt(self._method, instance))
        if receipt is None:
            kept[self._name] = result  # with nothing to pay, it is a plain attribute from now on
        else:
            pay(receipt)
        return result


def remembered_property(method: Callable[[Any], T]) -> T:
    """A property that is computed once for each object."""
    return cast(T, _RememberedProperty(method))


def clear_caches() -> None:
    """Frees every result that symsig has kept. Later answers are the same, and the first of them take longer.

    An `Activation` or a result that the caller holds keeps its own work, and sympy's cache is left alone.
    """
    for name, module in list(sys.modules.items()):
        if _is_ours(name):
            members = list(vars(module).values())
            classes = [member for member in members if isinstance(member, type) and _is_ours(member.__module__)]
            for member in (*members, *(part for each in classes for part in vars(each).values())):
                if hasattr(member, "cache_clear") and _is_ours(member.__module__):
                    member.cache_clear()


def _is_ours(module: str) -> bool:
    return module.partition(".")[0] == "symsig"
