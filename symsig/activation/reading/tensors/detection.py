"""Which framework a callable belongs to. One that the program has not imported cannot be it, and is not imported."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Collection
from contextlib import nullcontext, suppress
from typing import Any

import numpy as np

from symsig.activation.reading.agreement import TRIAL_VALUE
from symsig.activation.reading.conversions import letting_tracers_through
from symsig.activation.reading.tensors.subject import Subject
from symsig.activation.reading.tracer import Tracer, Untraceable, traced
from symsig.syntax.terms import Name

SubjectKind = Callable[[Callable[..., Any], Collection[str], Callable[[str], bool]], Subject]


def is_torch_module(act: object) -> bool:
    """Whether it is a module, a class of modules or a method of one."""
    torch = sys.modules.get("torch")
    kind = act if isinstance(act, type) else type(getattr(act, "__self__", act))
    return torch is not None and issubclass(kind, torch.nn.Module)


def _library_of(function: object) -> str | None:
    """The framework, for one of its own functions."""
    root = str(getattr(function, "__module__", "")).partition(".")[0]
    return root if root in ("torch", "jax") else None


def with_signature(function: Callable[..., Any]) -> Callable[..., Any]:
    """PyTorch's compiled functions do not name their arguments, but it keeps a stand-in for each that does."""
    if inspect.isbuiltin(function) and _library_of(function) == "torch":
        torch = sys.modules["torch"]
        out_of_place = getattr(torch.nn.functional, function.__name__.removesuffix("_"), function)
        return torch.overrides.get_testing_overrides().get(out_of_place, function)
    return function


def subject_kind(act: Callable[..., Any], arguments: Collection[str]) -> SubjectKind | None:
    """None for a function of numpy. A user's function does not say whose it is, so it is tried on an array."""
    framework = "torch" if is_torch_module(act) else _library_of(act) or _by_trial(act, arguments)
    if framework == "torch":
        from symsig.activation.reading.tensors.from_torch import TorchSubject

        return TorchSubject
    if framework == "jax":
        from symsig.activation.reading.tensors.from_jax import JaxSubject

        return JaxSubject
    return None


def _by_trial(function: Callable[..., Any], arguments: Collection[str]) -> str | None:
    """JAX takes numpy's arrays and returns its own. PyTorch takes none of them."""
    torch, jax = sys.modules.get("torch"), sys.modules.get("jax")
    if torch is None and jax is None:
        return None
    keywords = dict.fromkeys(arguments, np.float64(TRIAL_VALUE))
    with torch.random.fork_rng(devices=[]) if torch else nullcontext(), np.errstate(all="ignore"):
        for probe in (np.full(2, 0.5), np.full((), 0.5)):
            with suppress(Exception):
                result = function(probe, **keywords)
                is_jax, is_torch = jax and isinstance(result, jax.Array), torch and isinstance(result, torch.Tensor)
                return "jax" if is_jax else "torch" if is_torch else None
        with suppress(Exception, Untraceable):  # numpy's own arrays cannot compute with a constant such as sympy.pi
            traced(letting_tracers_through(function)(Tracer(Name("x")), **keywords))
            return None
        with suppress(Exception):
            if jax and jax.eval_shape(function, np.zeros(2), **keywords):
                return "jax"
    return "torch" if torch else None
