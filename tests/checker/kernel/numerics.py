"""Kernel terms in floating point, with an integrator that shares nothing with the product."""

import numpy as np
from scipy.stats import norm, qmc

from symsig.checker.kernel.nodes import EXP, FLOOR, LOG, Node

POINTS = np.linspace(-3, 3, 61) + 0.013
MEMBERS = 4  # of each family


def value(node, world, bound=(), gaussians=None):
    """`world` gives each variable a number or a numpy function. `bound` holds the binders' values, innermost first."""
    args = [] if node.op in ("mean", "sum", "average") else [value(arg, world, bound, gaussians) for arg in node.args]
    match node.op:
        case "number" | "pi":
            return np.pi if node.op == "pi" else float(node.data)
        case "variable" | "function" | "known":
            return {EXP: np.exp, LOG: np.log, FLOOR: np.floor, **world}[node]
        case "bound" | "gaussian" | "family":
            return bound[node.data] if node.op == "bound" else gaussians[node]
        case "add":
            return sum(args, 0.0)
        case "multiply":
            result = 1.0
            for factor in args:
                result = result * factor
            return result
        case "mean":
            return _mean(node.args[0], world, bound)
        case "sum":
            indices = np.arange(value(node.args[1], world, bound, gaussians))
            return sum((value(node.args[0].args[0], world, (i, *bound), gaussians) for i in indices), 0.0)
        case "average":
            line = np.linspace(-7, 7, 141)
            return sum(
                w * value(node.args[0].args[0], world, (g, *bound), gaussians)
                for g, w in zip(line, norm.pdf(line) / 10, strict=True)
            )
    operations = {"inverse": np.reciprocal, "root": np.sqrt, "if": np.where, "apply": lambda f, t: f(t)}
    operations |= {"<": np.less, "<=": np.less_equal, "==": np.equal, "not": np.logical_not}
    return operations[node.op](*args)


def _mean(term, world, bound):
    """The midpoint rule on a fine grid."""
    names = sorted(term.gaussians, key=lambda gaussian: gaussian.key)
    if any(name.op == "family" for name in names):
        return _mean_over_families(term, names, world, bound)
    dimension = len(names) + sum(part.op == "average" for part in term.walk())
    count = 400_000 if dimension < 2 else 700
    line = (np.arange(count) + 0.5) * 20 / count - 10
    grids = np.meshgrid(*[line] * len(names), sparse=True)
    weight = 1.0
    for grid in grids:
        weight = weight * np.exp(-(grid**2) / 2) / np.sqrt(2 * np.pi) * 20 / count
    return float(np.sum(weight * value(term, world, bound, dict(zip(names, grids, strict=True)))))


def _mean_over_families(term, names, world, bound):
    """At quasi-random points."""
    points = norm.ppf(qmc.Sobol(MEMBERS * len(names), seed=0).random(2**17)).T.reshape(len(names), MEMBERS, -1)
    gaussians = {
        name: (lambda index, rows=rows: rows[int(index)]) if name.op == "family" else rows[0]
        for name, rows in zip(names, points, strict=True)
    }
    return float(np.mean(value(term, world, bound, gaussians)))


@np.errstate(invalid="ignore", divide="ignore")
def holds(formula: Node, world, bound=(), tolerance=1e-3):
    """Whether a formula is true to within the tolerance, at sampled points."""

    def number(term, *inner):
        return value(term, world, (*inner, *bound))

    def near(left, right):
        return bool(abs(left - right) <= tolerance * (1 + abs(right)))

    args = formula.args
    match formula.op:
        case "==":
            return near(*map(number, args))
        case "<" | "<=":
            return bool(value(formula, world, bound))
        case "and" | "or":
            return (all if formula.op == "and" else any)(holds(arg, world, bound, tolerance) for arg in args)
        case "not":
            return not holds(args[0], world, bound, tolerance)
        case "implies" | "iff":
            left, right = (holds(arg, world, bound, tolerance) for arg in args)
            return left == right if formula.op == "iff" else right or not left
        case "all":
            return all(holds(args[0], world, (point, *bound), tolerance) for point in POINTS)
        case "tends":
            return near(number(args[0].args[0], 1e4), number(args[1]))
        case "tame":
            sizes = [np.max(np.abs(number(args[0].args[0], POINTS * reach))) for reach in (1, 100)]
            return bool(sizes[1] <= (1 + sizes[0]) * 100.0**12)
        case "moderate":
            sizes = [np.max(np.abs(number(args[0].args[0], POINTS * reach))) for reach in (1, 8)]
            return bool(sizes[1] <= (1 + sizes[0]) * np.exp(24 * 6))
        case "primitive":
            F, f = (function.args[0] for function in args)
            has_mean = any(part.op == "mean" for part in f.walk())
            nodes, weights = (
                np.polynomial.legendre.leggauss(24) if has_mean else (np.linspace(-1, 1, 400_001), 2 / 400_001)
            )
            slopes = np.array([number(f, 2 * t) for t in nodes]) if has_mean else number(f, 2 * nodes) + 0 * nodes
            return near(2 * np.sum(weights * slopes), number(F, 2.0) - number(F, -2.0))
    raise NotImplementedError(formula.op)
