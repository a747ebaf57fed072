"""Random terms that have a value everywhere. Each has two spellings, and a value from mpmath alone.

A derivative's value is a difference quotient, and a mean's a trapezoid sum. Both are good to more than 40 digits, since
only analytic functions are differentiated or averaged.
"""

from collections.abc import Callable
from dataclasses import dataclass

import mpmath

mp = mpmath.mp.clone()
mp.dps = 90


def _sigmoid(u):
    return 1 / (1 + mp.exp(-u))


def _softplus(u):
    return mp.log1p(mp.exp(u))


# The function, another spelling, and its derivative.
ANALYTIC = {
    "tanh": (mp.tanh, "(2*sigmoid(2*{0}) - 1)", "(1 - tanh({0})^2)"),
    "sigmoid": (_sigmoid, "(1 - sigmoid(-{0}))", "(sigmoid({0})*sigmoid(-{0}))"),
    "softplus": (_softplus, "({0} + softplus(-{0}))", "sigmoid({0})"),
    "swish": (lambda u: u * _sigmoid(u), "({0}/(1 + exp(-{0})))", "(sigmoid({0})*(1 + {0}*sigmoid(-{0})))"),
    "gelu": (lambda u: u * mp.ncdf(u), "({0} + gelu(-{0}))", "(Phi({0}) + {0}*normal_pdf({0}))"),
    "erf": (mp.erf, "(1 - erfc({0}))", "(2*exp(-{0}^2)/sqrt(pi))"),
    "sin": (mp.sin, "(-sin(-{0}))", "cos({0})"),
    "cos": (mp.cos, "(1 - 2*sin({0}/2)^2)", "(-sin({0}))"),
    "atan": (mp.atan, "(-atan(-{0}))", "(1/(1 + {0}^2))"),
    "asinh": (mp.asinh, "log({0} + sqrt({0}^2 + 1))", "(1/sqrt(1 + {0}^2))"),
}
_UNARY = (
    *((name + "({0})", other, function) for name, (function, other, _) in ANALYTIC.items()),
    ("relu({0})", "(({0} + abs({0}))/2)", lambda u: max(u, 0)),
    ("abs({0})", "sqrt({0}^2)", abs),
    ("elu({0})", "(relu({0}) + exp(min({0}, 0)) - 1)", lambda u: u if u > 0 else mp.expm1(u)),
    ("hardtanh({0})", "(relu({0} + 1) - relu({0} - 1) - 1)", lambda u: max(-1, min(u, 1))),
    ("softsign({0})", "({0}/(1 + abs({0})))", lambda u: u / (1 + abs(u))),
    ("mish({0})", "({0}*tanh(log(1 + exp({0}))))", lambda u: u * mp.tanh(_softplus(u))),
    ("({0}^2)", "(({0} - 1)*({0} + 1) + 1)", lambda u: u * u),
    ("exp(-{0}^2)", "(1/exp({0}^2))", lambda u: mp.exp(-u * u)),
    ("log(1 + {0}^2)", "(2*log(hypot(1, {0})))", lambda u: mp.log1p(u * u)),
)
_BINARY = (
    ("({0} + {1})", "({1} + {0})", lambda u, v: u + v),
    ("({0} - {1})", "(-({1} - {0}))", lambda u, v: u - v),
    ("({0}*{1})", "({1}*({0} + 1) - {1})", lambda u, v: u * v),
    ("({0}/(1 + {1}^2))", "({0}*(1 + {1}^2)^(-1))", lambda u, v: u / (1 + v * v)),
    ("max({0}, {1})", "({0} + relu({1} - {0}))", max),
    ("min({0}, {1})", "(-max(-{0}, -{1}))", min),
)
_CONSTANTS = {
    "2": mp.mpf(2),
    "3": mp.mpf(3),
    "0.5": mp.mpf("0.5"),
    "(1/3)": mp.mpf(1) / 3,
    "(-1)": -mp.one,
    "pi": +mp.pi,
}
_SEAMS = ("-0.617", "0.237", "1.107")  # no claim is made near one of these
_AVERAGED = ("tanh", "sigmoid", "swish", "sin", "cos")  # analytic for |Im u| < π/2


@dataclass(frozen=True)
class Term:
    """`text` and `twin` are equal, and need no brackets. `at` takes the values of the variables, by name."""

    text: str
    twin: str
    at: Callable


def variable(name):
    return Term(name, name, lambda point: point[name])


def constant(text, value):
    return Term(text, text, lambda point: value)


def applied(row, *arguments):
    text, twin, function = row
    return Term(
        text.format(*(argument.text for argument in arguments)),
        twin.format(*(argument.twin for argument in arguments)),
        lambda point: mp.mpf(function(*(argument.at(point) for argument in arguments))),
    )


def mean(integrand):
    """For poles at least π/4 from the real line, a step of 1/24 errs by about exp(−12·π²), which is 10⁻⁵¹."""
    return mp.fsum(integrand(g) * mp.npdf(g) for g in (mp.mpf(k) / 24 for k in range(-384, 385))) / 24


def moment(name, function, sigma, shift):
    """For σ up to 2."""
    phi = ANALYTIC[function][0]

    def integrand(g):
        value = phi(shift + sigma * g)
        return {"m1": value, "m2": value**2, "g1": g * value / sigma}[name]

    return mean(integrand)


class Maker:
    """Makes the terms of one text from the given leaves, and collects the definitions that they use."""

    def __init__(self, rng, leaves):
        self.rng, self.leaves, self.definitions = rng, leaves, {}

    def where(self):
        return " where " + ", ".join(self.definitions.values()) if self.definitions else ""

    def term(self, depth):
        rng = self.rng
        if depth == 0:
            return rng.choice(self.leaves) if rng.random() < 0.75 else self._constant()
        kinds = self._unary, self._binary, self._primed, self._derivative, self._abbreviated, self._conditional
        return rng.choices(kinds, (8, 6, 2, 3, 1, 1))[0](self.term(depth - 1), depth)

    def average(self):
        """A constant."""
        rng = self.rng
        name, function = rng.choice(("m1", "m2", "g1")), rng.choice(_AVERAGED)
        sigma, shift = rng.choice(("0.5", "1", "1.5")), rng.choice(("0", "0", "0.5", "-1"))
        body = {"m1": "{}({})", "m2": "{}({})^2", "g1": "{}'({})"}[name].format(function, f"{sigma}*G + {shift}")
        spellings = rng.sample((f"{name}({function}, {sigma}, {shift})", f"E[{body}]"), 2)
        value = moment(name, function, mp.mpf(sigma), mp.mpf(shift))
        return Term(*spellings, lambda point: value)

    def _constant(self):
        return constant(*self.rng.choice(list(_CONSTANTS.items())))

    def _defined(self, head, body):
        name = "uvwfhjklnpqr"[len(self.definitions) % 12] + "_" + "abcdef"[len(self.definitions) // 12]
        self.definitions[name] = f"{name}{head} = {body}"
        return name

    def _unary(self, inner, depth):
        return applied(self.rng.choice(_UNARY), inner)

    def _binary(self, inner, depth):
        return applied(self.rng.choice(_BINARY), inner, self.term(self.rng.randrange(depth)))

    def _primed(self, inner, depth):
        name = self.rng.choice(list(ANALYTIC))
        function, _, slope = ANALYTIC[name]
        return applied((name + "'({0})", slope, lambda u: mp.diff(function, u)), inner)

    def _derivative(self, inner, depth):
        """Of c·z·f(z). The name of z is often that of a variable outside, and c may be such a variable."""
        rng = self.rng
        name, style = rng.choice(list(ANALYTIC)), rng.choice(("primed", "direct", "abbreviated"))
        bound = rng.choice("xts") if style == "primed" else "x"
        factor = rng.choice([self._constant(), *(leaf for leaf in self.leaves if leaf.text not in (bound, "x"))])
        part = f"{name}({bound})"
        body = f"{factor.text}*{bound}*{self._defined('', part) if style == 'abbreviated' else part}"
        text = self._defined(f"({bound})", body) + "'({0})" if style == "primed" else f"derivative({body}, {{0}})"
        function, _, slope = ANALYTIC[name]
        twin = f"({{1}}*({name}({{0}}) + {{0}}*{slope}))"
        return applied((text, twin, lambda u, c: mp.diff(lambda z: c * z * function(z), u)), inner, factor)

    def _abbreviated(self, inner, depth):
        return Term(self._defined("", inner.text), inner.twin, inner.at)

    def _conditional(self, inner, depth):
        seam = self.rng.choice(_SEAMS)
        row = (
            f"({{0}} if {{2}} > {seam} else {{1}})",
            f"where({{2}} <= {seam}, {{1}}, {{0}})",
            lambda u, v, w: u if w > mp.mpf(seam) else v,
        )
        return applied(row, inner, self.term(0), self.leaves[0])
