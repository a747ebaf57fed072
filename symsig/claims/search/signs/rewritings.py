"""Ways to pass from a goal to others. Each yields the proofs that it finds, and the verifier checks the passage."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

import sympy

from symsig.certified.expressions import priced
from symsig.claims.search import points, zeros
from symsig.claims.search.points import Counterexample
from symsig.claims.search.signs.goals import Goal, Prover
from symsig.claims.terms.translation import Translator
from symsig.errors import Undecided
from symsig.verify.algebra import calculus, normal_form
from symsig.verify.algebra.expressions import INTEGRALS, ONE, PI, ZERO, Expr, combination, expanded, product, variable
from symsig.verify.algebra.signs import ANY, NONE, NONZERO, NULL, Signs, negated
from symsig.verify.bounds.enclosures import enclose
from symsig.verify.meaning.regions import Region
from symsig.verify.rules import moves, steps
from symsig.verify.rules.steps import Proof

_LARGEST_TO_FACTOR = 80  # nodes


def length(expr: Expr) -> int:
    return sum(len(part.args) for part in expr.nodes())


def seen_signs(expr: Expr, region: Region) -> Signs:
    """The strict signs at some points of the region."""
    found = (
        (points.signs_at(expr, point, 64 if calculus.integrals(expr) else 128), point)
        for point in points.samples(region)
    )
    return NONE.union(*(signs for signs, point in found if signs < NONZERO and points.is_inside(point, region)))


def by_operands(goal: Goal, prover: Prover) -> Iterator[Proof]:
    """A lemma for each factor, or for each term if all seem to have one sign."""
    core = goal.expr.primitive[1]
    if core.op not in ("sum", "product"):
        if core.op not in ("sin", "cos") and len(inner := zeros.plain_factors(core)) == 1 and inner[0] != core:
            operands = inner
        else:
            return
    else:
        operands = list(core.args)
    if core.op == "sum" and goal.allowed == NULL:
        return
    if core.op == "sum":
        signs = NONE.union(*(seen_signs(term * scale, goal.region) for term, scale in goal.expr.terms))
        if len(signs) > 1 or not signs <= goal.allowed:
            return
    lemmas, region = [], goal.region
    powers = dict(core.factors)
    for operand in operands:
        seen = seen_signs(operand, region)
        if (powers.get(operand, 1) % 2 == 0 and goal.allowed != NULL) or (goal.allowed == NONZERO and core.op != "sum"):
            wishes = [ANY if 0 in goal.allowed else NONZERO]
        elif len(seen) == 1:
            wishes = [seen | NULL] if 0 in goal.allowed else [seen, seen | NULL][: 1 + (core.op == "sum")]
        else:
            wishes = [] if seen else [NULL]
        for wish in wishes:
            with suppress(Undecided):
                if not region.signs(operand) <= wish:
                    lemmas.append(steps.Fact(operand, wish, prover.aside(goal.inner(operand, wish, region))))
                    region = prover.learned(region, region.knowing(operand, wish))
                break
    if region.signs(goal.expr) <= goal.allowed:
        yield Proof(steps.Evident(), tuple(lemmas))


def by_other_forms(goal: Goal, prover: Prover) -> Iterator[Proof]:
    """With a common factor taken out, multiplied out, or factored."""
    products = (common_factor, _variables_apart, _without_squares)
    for rewrite in (*products, _multiplied_out, _over_one_denominator, _factored):
        with suppress(Undecided):
            if (form := rewrite(goal.expr)) != goal.expr and normal_form.is_zero(goal.expr - form):
                yield Proof(steps.Parts((form,), (prover.prove(goal.inner(form)),)))


def common_factor(expr: Expr) -> Expr:
    terms = [dict(term.factors) for term, _ in expr.terms]
    shared = {base: min(term.get(base, Fraction(0)) for term in terms) for term in terms for base in term}
    factor = product(pair for pair in shared.items() if pair[0].op != "exp")
    if len(terms) < 2 or factor == ONE:
        return expr
    return factor * combination((term / factor, scale) for term, scale in expr.terms)


def _variables_apart(expr: Expr) -> Expr:
    """a(x)·b − c(x)·d as c·b·(a/c − d/b), where each term has variables of its own."""
    terms = list(expr.terms)
    if len(terms) != 2 or len(expr.variables) != 2:
        return expr
    if any(len(base.variables) > 1 for term, _ in terms for base, _ in term.factors):
        return expr
    pairs = zip(terms, sorted(expr.variables), strict=True)
    factor = product(pair for (term, _), name in pairs for pair in term.factors if name in pair[0].variables)
    return factor * combination((term / factor, scale) for term, scale in terms)


def _without_squares(expr: Expr) -> Expr:
    """a·u² − b·v² as a product."""
    terms = sorted(expr.terms, key=lambda pair: -pair[1])
    if len(terms) != 2 or not terms[0][1] > 0 > terms[1][1] or len(expr.variables) < 2:
        return expr
    if any(n % 2 for term, _ in terms for _, n in term.factors):
        return expr
    u, v = (product((base, n / 2) for base, n in t.factors) * (ONE * abs(c)) ** Fraction(1, 2) for t, c in terms)
    return (u - v) * (u + v)


def _multiplied_out(expr: Expr) -> Expr:
    forms = (expanded(expr, 200), normal_form.canonical(expr))
    return min((expr, *forms), key=lambda form: (len(form.variables), length(form)))


def _over_one_denominator(expr: Expr) -> Expr:
    """A Taylor form of a quotient does not see its numerator cancel. In exponentials, all terms may have one sign."""
    if expr.primitive[1].op != "sum":
        return expr
    if len(expr.variables) == 1:
        powers = [pair for term, _ in expr.terms for pair in term.factors if pair[1] < 0 and pair[1].denominator == 1]
        divisor = product({base: -n for base, n in sorted(powers, key=lambda pair: -pair[1])}.items())
        return (
            expanded(combination((term * divisor, scale) for term, scale in expr.terms), 200) / divisor
            if powers
            else expr
        )
    top, bottom = normal_form.ratio(expr, False)
    has_one_sign = len({scale > 0 for _, scale in top.terms}) == 1
    return product([(top, 1), *((base, -count) for base, count in bottom.items())]) if has_one_sign else expr


def _factored(expr: Expr) -> Expr:
    if expr.primitive[1].op != "sum" or length(expr) > _LARGEST_TO_FACTOR:
        return expr
    # Every part that is no polynomial is a symbol to sympy, so it has nothing to evaluate.
    atoms = [part for part in expr.nodes() if part.op not in ("sum", "product", "number")]
    symbols = {atom: sympy.Symbol(f"a{index}", positive=True) for index, atom in enumerate(atoms)}
    done: dict[Expr, sympy.Expr] = dict(symbols)
    for part in expr.nodes():
        pairs = [(done[arg], sympy.Rational(n)) for arg, n in zip(part.args, part.data, strict=False)]
        if part.op == "sum":
            done[part] = sympy.Add(*(term * scale for term, scale in pairs))
        elif part.op == "product" and all(n.is_Integer for _, n in pairs):
            done[part] = sympy.Mul(*(base**n for base, n in pairs))
        elif part.op == "number":
            done[part] = sympy.Rational(part.data[0])
        elif part not in done:
            done[part] = symbols[part] = sympy.Symbol(f"a{len(symbols)}", positive=True)
    form = Translator().from_sympy(priced.factor(done[expr]), {symbol: atom for atom, symbol in symbols.items()})
    return form if form.primitive[1].op == "product" else expr


def by_known_parts(goal: Goal, prover: Prover) -> Iterator[Proof]:
    """A multiple of something whose sign is known, and a shorter rest."""
    region, terms = goal.region, dict(goal.expr.terms)
    known = [*prover.hypotheses(region)]
    for name in sorted(goal.expr.variables):
        gaps = [gap for gap, _ in region.cells[name].constraints(variable(name)) if len(gap.variables) > 1]
        known += gaps
        if found := zeros.line(goal.expr, name):
            known += [gap * found[0] for gap in gaps]
    for fact in known:
        flat = dict(expanded(fact, 50).terms)
        for term in (term for term in flat if term != ONE and term in terms):
            part = fact * (terms[term] / flat[term])
            rest, signs = expanded(goal.expr - part, 200), region.signs(part)
            if signs <= goal.allowed | NULL and len(signs - NULL) <= 1 and length(rest) <= length(goal.expr) + 2:
                wish = goal.allowed | NULL if 0 not in signs else goal.allowed
                with suppress(Undecided):
                    proofs = (
                        prover.aside(goal.inner(part, signs)),
                        prover.aside(goal.inner(rest, wish - negated(signs - NULL))),
                    )
                    yield Proof(steps.Parts((part, rest), proofs))


def by_increasing_function(goal: Goal, prover: Prover) -> Iterator[Proof]:
    """Powers remove roots, exp removes logarithms, log exponentials, and sin inverse angles."""
    terms = list(goal.expr.terms)
    if len(terms) < 2:
        return
    if len(terms) == 2 and abs(terms[0][1]) == abs(terms[1][1]) != 1 and terms[0][0].op in ("asin", "atan"):
        signs = goal.allowed if goal.expr.primitive[0] > 0 else negated(goal.allowed)
        core = goal.expr.primitive[1]
        yield Proof(steps.Evident(), (steps.Fact(core, signs, prover.prove(goal.inner(core, signs))),))
    left = combination(pair for pair in terms if pair[1] > 0)
    roots = [n.denominator for term, _ in terms for base, n in term.factors if n.denominator > 1 and base.op != "pi"]
    logs = [scale for term, scale in terms if term.op in ("log", "softplus") and term.variables]
    logs = logs or [scale for term, scale in terms if term.op == "log"]
    angles = [(term, scale) for term, scale in terms if term.op in ("asin", "atan")]
    choices = []
    if roots and len(terms) <= (2 if calculus.integrals(goal.expr) else 4):
        rooted = combination(p for p in terms if any(n.denominator > 1 and b.variables for b, n in p[0].factors))
        side = rooted if all(scale > 0 for _, scale in rooted.terms) else goal.expr - rooted
        choices += [("power", math.lcm(*roots), part) for part in dict.fromkeys((side, left)) if part != ZERO]
    if logs:
        choices.append(("exp", math.lcm(*(scale.denominator for scale in logs)), goal.expr))
    if len(terms) == 2 and any(base.op in ("exp", "sigmoid", "cosh") for term, _ in terms for base, _ in term.factors):
        choices.append(("log", 1, left))
    if len(terms) == 2 and angles and all(abs(scale) == 1 for _, scale in angles):
        choices.append(("sin", 1, combination(angles[:1])))
    if angles and all(term in (PI, *(angle for angle, _ in angles)) for term, _ in terms):
        multiple = math.lcm(*(scale.denominator for _, scale in angles))
        if multiple > 1:
            with suppress(Undecided):
                whole = goal.inner(goal.expr * multiple)
                yield Proof(steps.Evident(), (steps.Fact(whole.expr, goal.allowed, prover.prove(whole)),))
        choices += [("sin", 1, goal.expr)] * (multiple == 1)
    for function, n, side in choices:
        with suppress(Undecided):
            task = partial(moves.raised, function, n, side, goal.expr)
            lemmas, region, image = prover.supplied(goal.region, task, goal.nesting + 1)
            yield Proof(steps.Increasing(function, n, side, prover.prove(goal.inner(image, region=region))), lemmas)


def by_period(goal: Goal, prover: Prover) -> Iterator[Proof]:
    for name in sorted(goal.expr.variables):
        waves = [
            part.args[0]
            for expr in (goal.expr, *prover.hypotheses(goal.region))
            for part in expr.nodes()
            if part.op in ("sin", "cos")
        ]
        rates = [found[0] for wave in waves if (found := zeros.line(wave, name)) and not found[0].variables]
        ratios = [(rate / rates[0]).rational for rate in rates]
        if not rates or None in ratios:
            continue
        period = PI * 2 * math.lcm(*(ratio.denominator for ratio in ratios if ratio)) / rates[0]
        period *= enclose(period).sign
        span = goal.region.enclosures().box[name]
        if span.finite and (span.upper - span.lower).below(enclose(period) * 4):
            continue
        with suppress(Undecided):
            region = moves.one_period(name, period, goal.expr, goal.region)
            try:
                yield Proof(steps.Periodic(name, period, prover.prove(goal.inner(goal.expr, region=region))))
            except Counterexample as found:
                cell = goal.region.cells[name]
                low, high = points.bounds(cell)
                turns = int((enclose(period).inverse() * (low or high or 0)).fractions()[0])
                for more in (0, 1, -1, 2, -2):
                    point = {**found.point, name: found.point[name] + period * (turns + more)}
                    if points.is_in_cell(point[name], cell) and points.is_inside(point, goal.region):
                        raise Counterexample(point) from None


def by_abstraction(goal: Goal, prover: Prover) -> Iterator[Proof]:
    """Where several variables occur only through one expression, that becomes the variable."""
    name = fresh_name("u", goal.region)
    inner = (part.args[0] for part in goal.expr.nodes() if part.op not in ("sum", "product", *INTEGRALS) and part.args)
    for value in dict.fromkeys(part.primitive[1] for part in inner if len(part.variables) > 1):
        for own in sorted(value.variables):
            with suppress(Undecided):
                if not (found := zeros.line(value, own)):
                    continue
                form = calculus.substituted(goal.expr, {own: (variable(name) - found[1]) / found[0]})
                form = common_factor(
                    min(form, normal_form.canonical(form), key=lambda f: (len(f.variables), length(f)))
                )
                factors = zeros.plain_factors(form)
                if all(len(factor.variables) < len(goal.expr.variables) for factor in factors):
                    wider = moves.abstracted(name, value, goal.region)
                    yield Proof(steps.Abstracted(name, value, form, prover.aside(goal.inner(form, region=wider))))


def fresh_name(stem: str, region: Region) -> str:
    names = (f"{stem}{index or ''}" for index in range(len(region.cells) + len(region.fixed) + 1))
    return next(name for name in names if name not in region.cells and name not in region.fixed)
