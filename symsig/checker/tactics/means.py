"""What every step may use without citing it: the routine laws of E, of floor and of sums, and that exp is positive."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from symsig.checker.kernel import calculus, expectation, laws, logic, order
from symsig.checker.kernel.logic import Theorem, arith
from symsig.checker.kernel.nodes import BINDERS, EXP, FLOOR, LETTERS, ONE, ZERO, G, Node, Refused, make
from symsig.checker.kernel.normal import normal, polynomial
from symsig.checker.tactics.context import Context
from symsig.checker.tactics.derived_rules import parts
from symsig.checker.tactics.matching import atoms

_Y = Node("variable", data="?y")
_MOST_TERMS_OPENED = 16
_linear = lru_cache(maxsize=1 << 10)(expectation.linear)  # the steps of a proof speak of the same means


def background(prover: Context, formulas: Sequence[Node]) -> list[Theorem]:
    found: list[Theorem | None] = []
    pending, seen = atoms(formulas), set()
    while pending:
        if (atom := pending.pop()) in seen:
            continue
        seen.add(atom)
        if atom.op == "mean" and not _is_simple(atom.args[0]):
            if expanded := prover.attempt(lambda: prover.discharged(_linear(atom.args[0]))):
                found.append(expanded)
                pending += atoms([expanded.conclusion])
        elif atom.op == "mean" and atom.args[0].gaussians != {G} and not _is_of_one_family(atom.args[0]):
            if rewritten := prover.attempt(lambda: _in_fewer_gaussians(prover, atom.args[0])):
                found.append(rewritten)
                pending += atoms([rewritten.conclusion])
        elif atom.op == "apply" and atom.args[0] == EXP:
            found.append(logic.specialize(_exp_is_positive(), atom.args[1]))
        elif atom.op == "apply" and atom.args[0] == FLOOR and atom.args[1].op != "variable":
            found.append(order.floor(atom.args[1]))
        elif atom.op == "average" and not atom.gaussians:
            if whole_mean := prover.attempt(lambda: _as_a_mean(prover, atom)):
                found.append(whole_mean)
                pending += atoms([whole_mean.conclusion])
        elif atom.op == "sum" and (last := _last_index(atom.args[1])) is not None:
            found.append(order.finite_sum(atom.args[0], last))
            pending += atoms([make("sum", atom.args[0], last), atom.args[0](last)])
    for mean in dict.fromkeys(mean for formula in formulas for mean in _written_means(formula)):
        if (base := _square_root(mean.args[0])) is not None:
            found.append(prover.attempt(lambda: _not_negative(prover, base)))
    return [theorem for theorem in found if theorem]


def _as_a_mean(prover: Context, average: Node) -> Theorem:
    """An average that leaves no Gaussian is a mean."""
    tower, constant = prover.discharged(laws.tower(average.args[0], G)), prover.discharged(expectation.linear(average))
    return arith(make("==", average, tower.conclusion.args[1]), [tower, constant])


def _last_index(length: Node) -> Node | None:
    """Where a sum is to be opened: at n for the length n + 1, and so on for a few terms."""
    constant = dict(polynomial(length)).get((), 0)
    return ZERO if length == ZERO else normal(length - ONE) if 1 <= constant <= _MOST_TERMS_OPENED else None


def _is_of_one_family(term: Node) -> bool:
    return [gaussian.op for gaussian in term.gaussians] == ["family"]


def _is_simple(term: Node) -> bool:
    summands = polynomial(term)
    return (
        len(summands) == 1 and summands[0][1] == 1 and all(u.gaussians for u in summands[0][0]) and bool(term.gaussians)
    )


def _in_fewer_gaussians(prover: Context, product: Node) -> Theorem:
    """A mean over one Gaussian is the same over G, and one over several may split into independent factors."""
    first, *others = sorted(product.gaussians, key=lambda gaussian: gaussian.key)
    if not others:
        return prover.discharged(expectation.law(product, {first: G}))
    ((factors, _),) = polynomial(product)
    left, right = ([u for u in factors if (u.gaussians == {first}) == is_first] for is_first in (True, False))
    if not left:
        raise Refused("no factor holds the first Gaussian alone")
    return prover.discharged(expectation.independent(make("multiply", *left), make("multiply", *right)))


def _written_means(node: Node) -> Iterator[Node]:
    if node.op == "mean":
        yield node
    elif node.op not in BINDERS and LETTERS["mean"] in node.key:
        yield from (mean for arg in node.args for mean in _written_means(arg))


@lru_cache(maxsize=1 << 10)
def _square_root(term: Node) -> Node | None:
    """t, if the term is written as t times t."""

    def factors(node: Node) -> list[Node]:
        return [part for arg in node.args for part in factors(arg)] if node.op == "multiply" else [node]

    counts = Counter(factors(term))
    if any(count % 2 for count in counts.values()) or not normal(term).gaussians:
        return None
    return make("multiply", *(factor for factor, count in counts.items() for _ in range(count // 2)))


@cache
def _exp_is_positive() -> Theorem:
    return parts(calculus.exponential())[2]


@cache
def _square_law() -> Theorem:
    return arith(make("<=", ZERO, _Y * _Y))


def _not_negative(prover: Context, base: Node) -> Theorem:
    return prover.discharged(_mean_of_a_square(base))


@lru_cache(maxsize=1 << 10)
def _mean_of_a_square(base: Node) -> Theorem:
    """That it is not negative, under the side conditions of `monotone`."""
    ordered = expectation.monotone(logic.instantiate(_square_law(), {_Y: base}))
    result = make("<=", ZERO, make("mean", base * base))
    return arith(make("implies", ordered.conclusion.args[0], result), [ordered, expectation.linear(ZERO)])
