"""Notes on a prime that need not be the true derivative, since it is taken branch by branch.

At a seam, where branches meet, it is the slope of one branch. Under E, it has no point mass where its function jumps.
A note is left out only where that is shown not to happen. No verdict depends on the notes.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from symsig.checker.elaboration.derivatives import exponent_of
from symsig.checker.elaboration.printing import opened
from symsig.checker.elaboration.reminders import Prime, bare, has_prime, prime_at
from symsig.checker.kernel.logic import arith
from symsig.checker.kernel.nodes import (
    BINDERS,
    COMPARISONS,
    EXP,
    LOG,
    ZERO,
    GaveUp,
    Node,
    Refused,
    equal,
    make,
    nonzero,
    number,
    substituted,
)
from symsig.checker.kernel.normal import normal
from symsig.errors import InputError, Undecided
from symsig.runtime.budget import OutOfTime

_POINT = Node("variable", data="?point")
_BLIND_TO_POINTS = ("tame", "primitive", "tends")


def notes(typed: Node) -> tuple[str, ...]:
    """For a statement with its reminders."""
    found = (_note(prime, guards) for prime, guards in dict.fromkeys(_primes(typed, ())))
    return tuple(dict.fromkeys(filter(None, found)))


def _primes(node: Node, guards: tuple[Node, ...]) -> Iterator[tuple[Prime, tuple[Node, ...]]]:
    """Each prime, with the conditions under which it is reached."""
    if not has_prime(node) or (node.op in _BLIND_TO_POINTS and not any(part.op == "mean" for part in node.walk())):
        return
    if node.op in BINDERS:
        yield from _primes(opened(node, guards)[1], guards)
    elif prime := prime_at(node):
        yield prime, guards
        yield from _primes(node.args[0], guards)
    else:
        for index, arg in enumerate(node.args):
            yield from _primes(arg, (*guards, *map(bare, _passed(node, index))))


def _passed(node: Node, index: int) -> Sequence[Node]:
    """What is known of the earlier parts of a node, once the one at `index` is reached."""
    if node.op == "if":
        return [[], [node.args[0]], [~node.args[0]]][index]
    earlier = node.args[:index] if node.op in ("and", "implies", "or") else ()
    return [~part for part in earlier] if node.op == "or" else earlier


def _follows(goal: Node, guards: Sequence[Node]) -> bool:
    try:
        return bool(arith(make("implies", make("and", *guards), goal)))
    except (Refused, GaveUp):
        return False


def _note(prime: Prime, guards: Sequence[Node]) -> str | None:
    body = prime.function(_POINT)
    varying = [part for part in dict.fromkeys(body.walk()) if _POINT in part.variables]
    joints = [
        part for part in varying if part.op == "if" and _POINT in part.args[0].variables and not exponent_of(part)
    ]
    kinks = [seam for part in varying if part.op == "apply" for seam in _kinks(*part.args)]
    if normal(prime.argument).gaussians:
        is_continuous = not kinks and all(_is_glued(joint, guards) for joint in joints)
        return None if is_continuous else _point_masses(prime)
    tests = [test for joint in joints for test in joint.args[0].walk() if test.op in COMPARISONS]
    seams = [*kinks, *(test.args[0] - test.args[1] for test in tests if _POINT in test.variables)]
    if _follows(substituted(make("and", *map(nonzero, seams)), {_POINT: prime.argument}), guards):
        return None
    return f"{prime.name} is taken branch by branch at a seam, where the true derivative may differ or not exist."


def _kinks(head: Node, argument: Node) -> list[Node]:
    """Terms of which one is 0 wherever a known function is at a breakpoint."""
    if head.op != "known" or head in (EXP, LOG):
        return []
    from symsig.checker.elaboration import concrete

    return [ZERO if point is None else argument - number(point) for point in concrete.breakpoints(head)]


def _is_glued(joint: Node, guards: Sequence[Node]) -> bool:
    condition, then, otherwise = joint.args
    return condition.op in COMPARISONS and _follows(equal(then, otherwise), [*guards, equal(*condition.args)])


def _point_masses(prime: Prime) -> str | None:
    from symsig.checker.elaboration import concrete

    lead = f"{prime.name} is taken branch by branch, so E[...] leaves out"
    try:
        masses = [f"{size} at {point}" for point, size in concrete.jumps(prime.function)]
    except OutOfTime:
        raise
    except (Undecided, InputError):
        return f"{lead} the point mass that each jump of its function would give."
    return f"{lead} the point mass of each jump of its function: {', '.join(masses)}." if masses else None
