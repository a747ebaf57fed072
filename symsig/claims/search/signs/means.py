"""The sign of a combination of Gaussian integrals, from that of one integrand.

Stein's identity turns a term G·F into F′. A power Sᵏ of the scale becomes a multiple of |S·G|ᵏ, which has that mean.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial

from symsig.claims.search import points, tilings, zeros
from symsig.claims.search.points import Counterexample
from symsig.claims.search.signs.goals import Goal, Prover
from symsig.claims.search.signs.rewritings import fresh_name
from symsig.errors import Undecided
from symsig.verify.algebra import calculus
from symsig.verify.algebra.expressions import BOUND, ONE, ZERO, Expr, combination, expanded, infinity, variable
from symsig.verify.algebra.functions import density
from symsig.verify.algebra.signs import NEGATIVE, NONZERO, NULL, POSITIVE, Signs
from symsig.verify.bounds.enclosures import constant_signs, enclose
from symsig.verify.meaning.regions import Region
from symsig.verify.rules import averages, steps
from symsig.verify.rules.averages import Share
from symsig.verify.rules.steps import Primitive, Proof

_G = variable(BOUND)
_STEIN_ROUNDS = 3


def by_averaging(goal: Goal, prover: Prover, answer: tilings.Answer) -> Iterator[Proof]:
    every = tuple(atom for atom in calculus.integrals(goal.expr) if atom.op == "gaussian")
    atoms = tuple(atom for atom in every if atom.variables) or every
    if not atoms:
        return
    scale = scale_of(atoms, goal.region)
    *shares, constant = averages.shares(goal.expr, atoms, (), goal.region)
    if any(atom in atoms for share in (*shares, constant) for atom in calculus.integrals(share.body)):
        return
    for primitives in dict.fromkeys(_choices(shares, constant.body, scale)):
        for wish in [goal.allowed - {side} for side in (1, -1)] if goal.allowed == NONZERO else [goal.allowed]:
            with suppress(Undecided):
                yield _averaged(goal.inner(goal.expr, wish), atoms, primitives, scale, prover, answer)


def probe_beside_ends(goal: Goal) -> None:
    """Raises `Counterexample` where the means cancel at an end and leave the wrong sign, however small."""
    name, *others = goal.expr.variables
    cell = goal.region.cells[name]
    for side in () if others else (-1, 1):
        with suppress(Undecided):
            left = calculus.substituted(goal.expr, {name: cell.end(side) + 0})
            if not (left.variables or calculus.integrals(left) or constant_signs(left) & (goal.allowed | NULL)):
                point = cell.end(side) - Fraction(10) ** (enclose(left).exponent * 3 // 10 - 3) * side
                if points.is_in_cell(point, cell):
                    raise Counterexample({**points.some_point(goal.region), name: point})


def scale_of(atoms: Sequence[Expr], region: Region) -> Expr:
    """The factor of G in the first argument that is linear in it, or the reciprocal of an end."""
    inner = (
        part.args[0]
        for atom in atoms
        for part in atom.args[0].nodes()
        if part.op not in ("sum", "product") and part.args
    )
    sums = (part for atom in atoms for part in atom.args[0].nodes() if part.op == "sum")
    slopes = [found[0] for part in (*inner, *sums) if (found := zeros.line(part, BOUND))]
    ends = [end**-1 for atom in atoms for end in atom.args[1:] if end.variables]
    for core in (candidate.primitive[1] for candidate in (*slopes, *ends) if candidate.variables):
        if (signs := region.signs(core)) in (POSITIVE, NEGATIVE):
            return core * min(signs)
    return ONE


def _choices(shares: Sequence[Share], constant: Expr, scale: Expr) -> Iterator[tuple[Primitive, ...]]:
    lifted = tuple(_lifted(constant, shares, scale))
    yield from (lifted, ())
    yield from ((*lifted, primitive) for share in shares if (primitive := _by_stein(share)))
    primitives = lifted
    for _ in range(_STEIN_ROUNDS):
        found = [(share, _by_stein(share)) for share in shares]
        primitives += tuple(primitive for _, primitive in found if primitive)
        shares = [
            s._replace(body=s.body + calculus.derivative(p.function, BOUND) - expanded(_G * p.function))
            for s, p in found
            if p
        ]
        yield primitives


def _by_stein(share: Share) -> Primitive | None:
    terms = share.body.terms if dict(share.body.primitive[1].factors).get(_G, 0) >= 1 else expanded(share.body).terms
    function = combination((term / _G, scale) for term, scale in terms if dict(term.factors).get(_G, 0) >= 1)
    return None if function == ZERO else Primitive(function, share.low, share.high)


def _lifted(constant: Expr, shares: Sequence[Share], scale: Expr) -> Iterator[Primitive]:
    """With F = −Σ (k − 1)(k − 3)···Gʲ over j = k − 1, k − 3, ..., F′ − G·F is Gᵏ, less its mean if k is even."""
    unit = math.prod(
        (base**n for base, n in shares[0].body.primitive[1].factors if BOUND not in base.variables), start=ONE
    )
    for term, coefficient in constant.terms if scale.variables else ():
        for k in range(1, 9):
            if not (term / scale**k).variables or (unit.variables and not (term / unit / scale**k).variables):
                polynomial = combination((_G**j, math.prod(range(k - 1, j, -2))) for j in range(k - 1, -1, -2))
                mean = (density(ZERO) if k % 2 else ONE) * math.prod(range(k - 1, 0, -2))
                yield Primitive(polynomial * term * -coefficient / mean, ZERO if k % 2 else infinity(-1), infinity(1))
                break


def _averaged(
    goal: Goal,
    atoms: tuple[Expr, ...],
    primitives: tuple[Primitive, ...],
    scale: Expr,
    prover: Prover,
    answer: tilings.Answer,
) -> Proof:
    name = fresh_name("z", goal.region)

    def cut_up(region: Region) -> tuple[list[Share], list[tilings.Tile]]:
        shares = averages.shares(goal.expr, atoms, primitives, region)
        task = partial(averages.even_part, shares, scale, name)
        return shares, tilings.tiled(
            name, averages.HALF_LINE, region, lambda tile: name in tile.fixed or task(tile), answer
        )

    lemmas, _, (shares, tiles) = prover.supplied(goal.region, cut_up, goal.nesting)
    proofs = [Proof(steps.Evident())] * len(tiles)
    found: list[Signs] = []
    for index, (tile, own) in list(enumerate(tiles))[::2]:
        integrand = averages.even_part(shares, scale, name, tile)
        signs, proof = _strictly_if_possible(Goal(integrand, goal.allowed, tile, goal.nesting), prover)
        proofs[index] = Proof(proof.step, own + proof.lemmas)
        found.append(signs)
    if not averages.mean_signs(found) <= goal.allowed:
        raise Undecided("the integrand is not shown to be nonzero anywhere")
    return Proof(
        steps.Averaged(atoms, primitives, scale, steps.Tiling(name, tilings.points_of(tiles, name), tuple(proofs))),
        lemmas,
    )


def _strictly_if_possible(goal: Goal, prover: Prover) -> tuple[Signs, Proof]:
    if 0 not in goal.allowed:
        with suppress(Undecided):
            return goal.allowed, prover.aside(goal)
    return goal.allowed | NULL, prover.aside(Goal(goal.expr, goal.allowed | NULL, goal.region, goal.nesting))
