"""Claims that are true or false by construction, many of them only just, and closed terms with known values.

A verdict must not contradict the construction, and its certificate must be verified again from its text.
"""

import random
from dataclasses import dataclass, field

import symsig
from tests.campaign.terms import Maker, Term, constant, moment, mp, variable

SECONDS = 1
_POINTS = {
    **{text: mp.mpf(text) for text in ("0", "1", "2", "0.75", "1.2345678")},
    "(-1)": -mp.one,
    "(-2.5)": mp.mpf("-2.5"),
    "(1/3)": mp.one / 3,
    "sqrt(2)": mp.sqrt(2),
    "(pi/2)": mp.pi / 2,
}
# Each is 0 at u = 0, and positive elsewhere.
_WELLS = (
    *("{0}^2", "abs({0})", "{0}^4", "(exp({0}) - 1 - {0})", "(cosh({0}) - 1)", "({0}*tanh({0}))", "log(1 + {0}^2)"),
    *("(abs({0}) - abs(atan({0})))", "sqrt(abs({0}))", "(1 - exp(-{0}^2))", "(1/4 - sigmoid'({0}))"),
)
_POSITIVE = ("exp({0})", "(1 + {0}^2)", "sigmoid({0})", "(2 + sin({0}))", "softplus({0})", "(1 - tanh({0}))")
# A range in the variable v, and whether it holds the point p.
_RANGES = (
    *(("", True), ("{v} in [{p} - 1, {p} + 2]", True), ("{v} >= {p}", True), ("{v} in ({p} - 1, {p}]", True)),
    *(("{v} > {p}", False), ("{v} != {p}", False), ("{v} in [{p} - 2, {p})", False)),
    *(("{v} < {p} - 1 or {v} > {p}", False), ("abs({v} - {p}) <= 1", True)),
)
_ALLOWED = {True: "proved", False: "refuted", None: "unknown"}


@dataclass(frozen=True)
class Case:
    """`truth` is None if the claim holds wherever it has a value, and has none somewhere. A term has a `value`."""

    text: str
    truth: bool | None = None
    value: object = None
    parameters: dict = field(default_factory=dict)


class _Setting:
    """A variable, a point for it, and a range that holds the point or comes up to it."""

    def __init__(self, rng):
        self.rng, self.name = rng, rng.choice(("x", "x", "x", "t", "s", "lam"))
        self.point, place = rng.choice(list(_POINTS.items()))
        self.values, self.parameters, self.ranges = {self.name: place}, {}, []
        self.offset = f"({self.name} - {self.point})"
        self.maker = Maker(rng, [variable(self.name)])

    def term(self, depth):
        """Sometimes with a parameter, which is given or has a range."""
        rng = self.rng
        if rng.random() < 0.2:
            self.maker.leaves.append(variable("a"))
            self.values["a"] = mp.mpf("1.5")
        term = self.maker.term(rng.randint(1, depth))
        if "a" not in self.values:
            return term
        if rng.random() < 0.5:
            self.parameters["a"] = "1.5"
        else:
            self.ranges.append("a in [1.5, 1.5 + 1e-45]" if rng.random() < 0.5 else "a == 1.5")
        return Term(f"(a*{term.text})", f"({term.twin}*a)", lambda point: point["a"] * term.at(point))

    def ranged(self, holding=None):
        """Whether the range that is chosen holds the point."""
        pattern, holds = self.rng.choice([row for row in _RANGES if holding in (None, row[1])])
        self.restrict(pattern)
        return holds

    def restrict(self, pattern):
        text = pattern.format(v=self.name, p=self.point)
        self.ranges += [f"({text})" if " or " in text else text] if text else []

    def margin(self, finest=30):
        return f"1e-{self.rng.choice([k for k in (1, 3, 6, 12, 20, 30) if k <= finest])}"

    def near(self, text, value, finest=30):
        """A comparison with a decimal just beside the value, and its truth."""
        side, relation = self.rng.choice((-1, 1)), self.rng.choice(("<", "<=", ">", ">=", "<", ">", "==", "!="))
        bound = mp.nstr(mp.chop(value + side * mp.mpf(self.margin(finest)), 1e-60), finest + 12)
        return f"{text} {relation} {bound}", relation == "!=" or ("<" if side > 0 else ">") in relation

    def case(self, text, truth):
        scope = " for " + " and ".join(self.ranges) if self.ranges else ""
        return Case(text + scope + self.maker.where(), truth, parameters=self.parameters)


def _closed_term(setting):
    maker = setting.maker
    maker.leaves[:] = [constant(setting.point, setting.values[setting.name])]
    if setting.rng.random() < 0.12:
        maker.leaves[:] = [maker.average()]
        return maker.term(1), 20
    return maker.term(setting.rng.randint(1, 4)), 30


def value(setting):
    term, _ = _closed_term(setting)
    return Case(term.text + setting.maker.where(), value=term.at({}))


def closed(setting):
    term, finest = _closed_term(setting)
    return setting.case(*setting.near(term.text, term.at({}), finest))


def narrow(setting):
    """The term is continuous at the point, and moves by far less than any margin within 10⁻⁴⁵ of it."""
    term = setting.term(3)
    setting.restrict(setting.rng.choice(("{v} == {p}", "{v} in [{p}, {p} + 1e-45]", "{v} in ({p} - 1e-45, {p})")))
    return setting.case(*setting.near(f"{setting.offset} + {term.text}", term.at(setting.values)))


def exceeded(setting):
    """It fails at the point, whatever it does elsewhere."""
    term = setting.term(2)
    setting.ranged(holding=True)
    bound = mp.nstr(term.at(setting.values) - mp.mpf(setting.margin()), 45)
    return setting.case(f"{term.text} - {setting.offset}^2 <= {bound}", False)


def identity(setting):
    term, margin, holds = setting.term(2), setting.margin(), setting.ranged()
    v, p, d = setting.name, setting.point, setting.offset
    ending, truth = setting.rng.choice(
        (
            *(("== {}", True), ("== {}", True), ("<= {}", True), ("< {}", False), ("!= {}", False)),
            *((f"< {{}} + {margin}", True), (f">= {{}} + {margin}*exp(-{d}^2)", False)),
            (f"== {{}} + ({margin} if {v} == {p} else 0)", not holds),
            (f"== {{}} + relu({margin} - abs({d}))", False),  # every range comes that near the point
        )
    )
    return setting.case(f"{v} + {term.text} {ending.format(f'{term.twin} + {v}')}", truth)


def touching(setting):
    rng, holds = setting.rng, setting.ranged()
    well = rng.choice(_WELLS).format(setting.offset)
    if rng.random() < 0.7:
        well += "*" + rng.choice(_POSITIVE).format(setting.term(1).text)
    margin = setting.margin()
    endings = (">= 0", True), ("> 0", not holds), ("!= 0", not holds), (f"> -{margin}", True), (f">= {margin}", False)
    ending, truth = rng.choice(endings)
    return setting.case(f"{well} {ending}", truth)


def vanishing_divisor(setting):
    rng, term, holds = setting.rng, setting.term(1), setting.ranged()
    divisor = rng.choice(("{0}", "tanh({0})", "({0}^3 + {0})", *_WELLS[:4])).format(setting.offset)
    text = rng.choice(
        (
            *("{t}*{d}/{d} == {t}", "0*log(abs({d})) + {t} <= {t}", "1/{d}^2 + {t} > {t}"),
            *("{t} + 1/{d} - 1/{d} == {t}", "relu'({o}) + {t} >= {t}", "min(0, 1/{d}^2) + {t} == {t}"),
        )
    )
    if rng.random() < 0.2:
        return setting.case(f"({divisor}/{divisor} if {setting.offset} != 0 else 1)*{term.text} == {term.text}", True)
    return setting.case(text.format(t=term.text, d=divisor, o=setting.offset), None if holds else True)


def vanishing_scale(setting):
    """The truth is given for a range that holds the point. Elsewhere each of these is true."""
    rng, holds = setting.rng, setting.ranged()
    scale = rng.choice(("{0}", "(2*{0})", "({0}^3)")).format(setting.offset)
    text, truth = rng.choice(
        (
            *(("E[sign({0}*G)^2] == 1", False), ("E[({0}*G > 0)] == 1/2", False), ("E[tanh({0}*G)^2] > 0", False)),
            *(("E[relu({0}*G)^2] == {0}^2/2", True), ("E[relu({0}*G)] > 0", False), ("E[cos({0}*G)] < 1", False)),
            *(
                ("E[relu'({0}*G)] == 1/2", None),
                ("m2(relu, abs({0})) == {0}^2/2", None),
                ("m1(tanh, {0}^2) == 0", None),
            ),
            ("E[sigmoid({0}*G)] == 1/2", True),
        )
    )
    return setting.case(text.format(scale), truth if holds else True)


def rising_moment(setting):
    """The moment rises with the variable, so it is largest at the upper end."""
    rng, v = setting.rng, setting.name.replace("x", "mu")
    high = rng.choice(("0.5", "1", "1.5"))
    if rng.random() < 0.5:
        text, top = f"m2(tanh, {v})", moment("m2", "tanh", mp.mpf(high), 0)
    else:
        function = rng.choice(("tanh", "sigmoid"))
        text, top = f"m1({function}, 1, {v})", moment("m1", function, 1, mp.mpf(high))
    side = rng.choice((-1, 1))
    bound = mp.nstr(top + side * mp.mpf(setting.margin(6)), 20)
    return Case(f"{text} < {bound} for {v} in [{high} - 0.25, {high}]", side > 0)


def extreme(setting):
    rng, height = setting.rng, setting.rng.choice(list(_POINTS))
    well = rng.choice(_WELLS).format(f"(x - {setting.point})")
    ends = rng.choice(("", f", {setting.point} - 1, {setting.point} + 1", f", {setting.point}, inf"))
    text = rng.choice((f"sup({height} - {well}{ends})", f"inf({height} + {well}{ends})"))
    return Case(text, value=_POINTS[height]) if rng.random() < 0.3 else Case(*setting.near(text, _POINTS[height]))


FAMILIES = {
    value: 16,
    closed: 14,
    narrow: 10,
    exceeded: 8,
    identity: 18,
    touching: 14,
    vanishing_divisor: 10,
    vanishing_scale: 5,
    rising_moment: 1,
    extreme: 4,
}


def case(seed):
    rng = random.Random(seed)
    return rng.choices(list(FAMILIES), FAMILIES.values())[0](_Setting(rng))


def described(seed):
    found = case(seed)
    return {"input": found.text + "".join(f" --param {name}={text}" for name, text in found.parameters.items())}


def trial(seed):
    found = case(seed)
    outcome, faults = _decided(found) if found.value is None else _evaluated(found)
    return {"outcome": "wrong" if faults else outcome, "details": faults}


def _decided(found):
    decision = symsig.prove(found.text, parameters=found.parameters, timeout=SECONDS)
    assert str(decision)
    if decision.verdict == "unknown":
        is_blamed = "a side is undefined" in decision.reason
        if found.truth is None:
            return "undefined" if is_blamed else "unknown", []
        return "unknown", [f"both sides have a value, but: {decision.reason}"] * is_blamed
    if decision.verdict != _ALLOWED[found.truth]:
        return decision.verdict, [f"{decision.verdict}, assuming {decision.assumed}"]
    again = symsig.verify(decision.certificate)
    is_same = again and again.assumed == decision.assumed
    outcome = decision.verdict + ", with an assumption" * bool(decision.assumed)
    return outcome, [] if is_same else [f"its certificate is {again.verdict}: {again.reason or again.assumed}"]


def _evaluated(found):
    result = symsig.evaluate(found.text, digits=25, timeout=SECONDS)
    assert str(result)
    if result.kind == "unknown":
        return "unknown", []
    if result.kind in ("exact", "certified"):
        lower, upper, size = mp.mpf(result.lower), mp.mpf(result.upper), abs(found.value)
        slack = (1 + size) * mp.mpf("1e-40")
        if lower - slack <= found.value <= upper + slack and upper - lower <= size * mp.mpf("1.1e-25") + slack:
            return "evaluated", []
    return result.kind, [f"{result.text} is {result.kind}, against {mp.nstr(found.value, 30)}"]
