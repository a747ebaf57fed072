"""Names that belong to an object or a module: `self.beta` is not `beta`, and `F` is what the text imports as `F`."""

from __future__ import annotations

import re
from types import MappingProxyType

from symsig.errors import InputError
from symsig.language.calls.frameworks import split_path
from symsig.language.names import mathematical, vocabulary
from symsig.syntax.terms import Call, Function, Let, Name, Term
from symsig.syntax.traversal import children, walk

_IMPORT = re.compile(r"^[ \t>]*import[ \t][^\r\n]*", re.MULTILINE)
_ALIAS = re.compile(r"(?<![\w.])([\w.]+)[ \t]+as[ \t]+(\w+)")
_COMPLEX_ROOT = "is complex for a negative number. Type cbrt(x) or root(x, n) for the real root, or a power"
_OTHER_MEANINGS = MappingProxyType(
    {
        ("torch", "select"): "takes a slice. Type where(condition, a, b)",
        ("torch", "equal"): "compares whole tensors. Type == to compare elements",
        ("torch", "Tensor"): "may take a size. Type torch.tensor, or the number alone",
        ("method", "exponential"): "draws random numbers. Type exp",
        ("sympy", "cbrt"): _COMPLEX_ROOT,
        ("sympy", "root"): _COMPLEX_ROOT,
    }
)


def check_attributes(term: Term, source: str, taken: frozenset[str] = frozenset(), start: int | None = None) -> None:
    """`self.beta` is read as the parameter beta, so that name must not be `taken` by an argument or a local.

    `start` is where the function around `term` starts. What is defined before it or after its use is no local.
    """
    if isinstance(term, Name | Call) and term.name.startswith("self."):
        _check_attribute(term, source, taken)
    if isinstance(term, Function):
        taken, start = taken | dict(term.parameters).keys(), term.span[0] if term.span else None
    if isinstance(term, Let):
        check_attributes(term.value, source, taken, start)
        uses = (node.span for node in walk(term.body) if node == Name(f"self.{term.name}"))
        is_local = start is not None and term.span and any(use and start < term.span[0] < use[0] for use in uses)
        is_other = is_local and term.value != Name(f"self.{term.name}")
        check_attributes(term.body, source, taken | {term.name} if is_other else taken, start)
        return
    for child in children(term):
        check_attributes(child, source, taken, start)


def _check_attribute(term: Name | Call, source: str, taken: frozenset[str]) -> None:
    name = term.name.removeprefix("self.")[:40]
    if isinstance(term, Call) or (term.span and source.startswith("(", term.span[1])):
        message = f"self.{name} is set elsewhere in the class, and could be any function. Type that function instead."
        raise InputError(message, source, term.span)
    if name in taken or name == "x" or vocabulary.constant(name):
        message = f"self.{name} and {name} are two things here, and would be read as one. Rename one of them."
        raise InputError(message, source, term.span)


def check_globals(term: Term, source: str, seen: frozenset[str] = frozenset()) -> None:
    """Python looks a global up when a function is called, and not when it is defined. Functions have `seen` these."""
    if isinstance(term, Function):
        check_globals(term.body, source, seen)
    elif isinstance(term, Let):
        if term.name in seen and term.span and not source[: term.span[0]].rpartition("\n")[2][:1].isspace():
            message = f"{term.name} is set after a function that uses it. Set it once, before that function."
            raise InputError(message, source, term.span)
        if isinstance(term.value, Function):
            own = {*dict(term.value.parameters), *(node.name for node in walk(term.value) if isinstance(node, Let))}
            seen |= {node.name for node in walk(term.value.body) if isinstance(node, Name)} - own
        check_globals(term.body, source, seen)


def check_namesakes(term: Term, source: str) -> None:
    """Refuses a function of a library that only has its name in common with the one of that name here."""
    for node in walk(term):
        path = split_path(node.name) if isinstance(node, Call) else None
        for framework in path.frameworks if path else ():
            if path and (meaning := _OTHER_MEANINGS.get((framework, path.name.rstrip("_")))):
                raise InputError(f"In this library {path.name} {meaning}.", source, node.span)


def check_imports(term: Term, source: str) -> None:
    """An activation follows the library that its path usually stands for, so an import must not name another."""
    modules = {alias: module for line in _IMPORT.findall(source) for module, alias in _ALIAS.findall(line)}
    for node in walk(term) if modules else ():
        alias, dot, rest = node.name.partition(".") if isinstance(node, Name | Call) else ("", "", "")
        function = vocabulary.function_name(rest.rpartition(".")[2]) if dot and alias in modules else None
        if function in vocabulary.entry_named().keys() - mathematical.PRIMITIVES:
            usual = split_path(f"{alias}.{rest}")
            if usual is not None and usual != split_path(f"{modules[alias]}.{rest}"):
                message = (
                    f"{alias} is imported as {modules[alias][:60]}, which is not what it usually stands for. "
                    "Type the whole path, as in jax.nn.gelu."
                )
                raise InputError(message, source, node.span)
