"""The rules of the kernel that a script names with a list of arguments, each with its side conditions proved."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from types import MappingProxyType

from symsig.checker.kernel import calculus, convergence, expectation, laws, logic, order
from symsig.checker.kernel.logic import Theorem, arith
from symsig.checker.kernel.nodes import ZERO, G, Node, Refused, X, bind, equal, fresh, make, replaced
from symsig.checker.tactics import functions
from symsig.checker.tactics.context import Context


def _with_slope(rule: Callable[..., Theorem]) -> Callable[..., Theorem]:
    """A rule about F and its derivative, which the script need not spell."""

    def applied(prover: Context, F: Node, *others: Node) -> Theorem:
        known = functions.derived(prover, F)
        return prover.citing([known]).discharged(rule(F, known.conclusion.args[1], *others))

    return applied


def _direct(rule: Callable[..., Theorem]) -> Callable[..., Theorem]:
    return lambda prover, *arguments: prover.discharged(rule(*arguments))


def _parts(prover: Context, F: Node, gaussian: Node = G) -> Theorem:
    return prover.discharged(expectation.parts(functions.derived(prover, F), gaussian))


def _induction(prover: Context, P: Node, count: Node | None = None) -> Theorem:
    for_all = prover.discharged(order.induction(P))
    return for_all if count is None else prover.discharged(logic.specialize(for_all, count))


def _tower(prover: Context, term: Node, gaussian: Node) -> Theorem:
    if gaussian.op != "gaussian":
        raise Refused("tower takes a term, and the Gaussian to average over first")
    place = fresh("variable", term)
    return prover.discharged(laws.tower(bind("lambda", place, replaced(term, {gaussian: place})), gaussian))


def _dominated_convergence(prover: Context, f: Node, value: Node, g: Node, start: Node, null: Node = ZERO) -> Theorem:
    almost_surely = make("implies", equal(null, ZERO), make("tends", f, value))
    limit = arith(almost_surely, [prover.prove(almost_surely.args[1] if null == ZERO else almost_surely)])
    bound = prover.prove(make("all", make("implies", make("<", start, X), make("<=", abs(f(X)), g))))
    return prover.discharged(convergence.dominated_convergence(limit, bound, f, g, start))


KINDS = MappingProxyType({"f": "a function", "t": "a number", "p": "a property"})

# Each rule with the `KINDS` of its arguments. Those in capitals may be left out.
RULES: Mapping[str, tuple[str, Callable[..., Theorem]]] = MappingProxyType(
    {
        "induction": ("pT", _induction),
        "supremum": ("ptt", _direct(order.supremum)),
        "derive": ("f", functions.derived),
        "antiderivative": ("f", _direct(calculus.antiderivative)),
        "mean_value": ("fttt", _with_slope(calculus.mean_value)),
        "intermediate": ("ftt", _with_slope(calculus.intermediate)),
        "limit": ("ft", lambda _, f, value: calculus.limit(f, value)),
        "exponential": ("", lambda _: calculus.exponential()),
        "power": ("t", _direct(calculus.power)),
        "floor": ("t", _direct(order.floor)),
        "finite_sum": ("ft", _direct(order.finite_sum)),
        "polynomial_bound": ("f", _direct(calculus.polynomial_bound)),
        "linear": ("t", _direct(expectation.linear)),
        "parts": ("fT", _parts),
        "parts_above": ("ft", _with_slope(expectation.parts_above)),
        "independent": ("tt", _direct(expectation.independent)),
        "density": ("ff", _direct(expectation.density)),
        "score": ("ft", _direct(expectation.score)),
        "member": ("ttt", _direct(laws.member)),
        "tower": ("tt", _tower),
        "dominated_convergence": ("ftttT", _dominated_convergence),
        "almost_everywhere": ("f", _with_slope(convergence.almost_everywhere)),
    }
)
