"""Evaluates core terms in floating point. It raises on any node that a core term must not have."""

import math
import operator

import pytest

from symsig.syntax import terms

POINTS = (-7.0, -3.0, -2.2, -1.0, -0.6, -0.25, 0.0, 0.3, 0.5, 1.0, 1.7, 3.0, 6.5, 12.0)

_NAMES = ["exp", "log", "sin", "cos", "sinh", "cosh", "tanh", "atan", "asin", "asinh", "erf", "erfc", "floor"]
_UNARY = {name: getattr(math, name) for name in _NAMES} | {"abs": abs, "sign": lambda u: (u > 0) - (u < 0)}
_RELATIONS = {"<": operator.lt, "<=": operator.le, "==": operator.eq}
_RELATIONS |= {"!=": operator.ne, ">=": operator.ge, ">": operator.gt}


def value(term, x=None, **parameters):
    def at(part, point=x):
        return value(part, point, **parameters)

    match term:
        case terms.Number(number):
            return float(number)
        case terms.Name(name):
            return {"x": x, "pi": math.pi, **parameters}[name]
        case terms.Sum(summands):
            return math.fsum(map(at, summands))
        case terms.Negation(operand):
            return -at(operand)
        case terms.Product(factors):
            return math.prod(map(at, factors))
        case terms.Quotient(numerator, denominator):
            return at(numerator) / at(denominator)
        case terms.Power(base, exponent):
            return math.pow(at(base), at(exponent))
        case terms.Comparison(relation, left, right):
            return float(_RELATIONS[relation](at(left), at(right)))
        case terms.Conditional(condition, then, otherwise):
            return at(then if at(condition) else otherwise)
        case terms.Derivative(function, argument):
            return (at(function, at(argument) + 1e-4) - at(function, at(argument) - 1e-4)) / 2e-4
        case terms.Call("min" | "max" as name, (left, right), (), 0):
            return {"min": min, "max": max}[name](at(left), at(right))
        case terms.Call(name, (argument,), (), 0):
            return _UNARY[name](at(argument))
    raise TypeError(f"not a core term: {term}")


def agrees(term, function, points=POINTS, tolerance=1e-11, **parameters):
    expected = [float(function(x)) for x in points]
    return [value(term, x, **parameters) for x in points] == pytest.approx(expected, rel=tolerance, abs=tolerance / 100)


def sigmoid(x):
    return 1 / (1 + math.exp(-x))


def normal_cdf(x):
    return (1 + math.erf(x / math.sqrt(2))) / 2


def gelu_tanh(x):
    return 0.5 * x * (1 + math.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))


def leaky(slope):
    return lambda x: x if x > 0 else slope * x
