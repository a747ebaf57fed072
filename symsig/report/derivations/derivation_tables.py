"""A derivation as tables and notes for a person to read."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

import sympy

from symsig.certified.expressions.stable_forms import x
from symsig.certified.quantities.special import Dawson, OwenT, Phi, Polylog
from symsig.coordinates.derivation.record import Answer, AsymptoticSeries, Definition, DerivationRecord, QuantityRecord
from symsig.report.formats.formulas import joined, shown
from symsig.report.formats.tables import Block, Formula, Notes, Number, Table

_LABELS = {
    "phi": Formula("phi", r"\varphi"),
    "dphi": Formula("phi'", r"\varphi'"),
    "d2phi": Formula("phi''", r"\varphi''"),
    "alpha_plus": Formula("alpha_plus", r"\alpha_+"),
    "alpha_minus": Formula("alpha_minus", r"\alpha_-"),
    "tv": Formula("tv", r"\mathrm{TV}(\varphi')"),
    "lipschitz": Formula("lipschitz", r"\mathrm{Lip}(\varphi)"),
    "kernel": Formula("kernel", r"\mathrm{E}[\varphi(u)\varphi(v)]"),
    "derivative_kernel": Formula("derivative_kernel", r"\mathrm{E}[\varphi'(u)\varphi'(v)]"),
}
_LEGEND = {
    Phi: "Phi is the standard normal distribution function.",
    OwenT: "owens_t(h, a), or T(h, a), is Owen's T function.",
    Dawson: "dawson(z), or F(z), is Dawson's function exp(-z^2)*integral of exp(t^2) from 0 to z.",
    sympy.Ei: "Ei is the exponential integral.",
    Polylog: "Li2 is the dilogarithm, and Li3, ... the higher polylogarithms.",
}


def blocks(derivation: DerivationRecord, steps: bool, subject: str = "activation") -> list[Block]:
    law = joined("N(", shown(derivation.mean), ", ", shown(derivation.sigma**2), ")")
    facts = [("formula", Formula(derivation.formula)), ("input Z" if subject == "activation" else "G", law)]
    if derivation.domain != sympy.true:
        facts.append(("defined for", shown(derivation.domain)))
    found: list[Block] = [Table((subject, Formula(derivation.activation)), tuple(facts))]
    found += _body(derivation, "quantity", derivation.quantities.values())
    if derivation.series:
        rows = ((shown(s.subject), _limit(s), _condition(s.condition), expansion(s)) for s in derivation.series)
        found.append(_table(("asymptotic", "as", "where", "expansion"), rows))
    found += _definitions(derivation.definitions)
    if steps:
        found.append(_table(("steps", "where", "rule", "argument", "formula"), _steps(derivation)))
    if general := derivation.general:
        heading = "for any " + ", ".join(map(str, general.parameters))
        heading += "" if general.domain == sympy.true else f" with {shown(general.domain)}"
        found += _body(general, heading, (q for name, q in general.quantities.items() if name not in ("dphi", "d2phi")))
        found += _definitions(general.definitions)
    notes = (*derivation.notes, *_legend(derivation))
    return [*found, Notes(notes)] if notes else found


def _table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> Table:
    """Without the columns that stay empty."""
    table = Table(header, tuple(rows))
    return table.select([k for k in range(len(header)) if k == 0 or any(row[k] for row in table.rows)])


def _body(derivation: DerivationRecord, heading: str, quantities: Iterable[QuantityRecord]) -> Iterator[Block]:
    yield _table((heading, "where", "value", "formula"), (row for each in quantities for row in rows(each)))
    if derivation.relations:
        equations = ((r.rule, _condition(r.condition), equation(r.left, r.right)) for r in derivation.relations)
        yield _table(("relation", "where", "formula"), equations)


def _label(name: str) -> Formula:
    if name.startswith("hermite_"):
        return Formula(name, f"h_{{{name.partition('_')[2]}}}")
    return _LABELS.get(name) or shown(sympy.Symbol(name))


def _condition(condition: sympy.Basic) -> str:
    return "" if condition == sympy.true else shown(condition)


def equation(left: sympy.Expr, right: sympy.Expr) -> Formula:
    return joined(shown(left), " = ", shown(right))


def rows(quantity: QuantityRecord) -> Iterator[tuple[str, str, str, str]]:
    """The name, the condition, the number and the formula, for each case and each piece."""
    for answer in quantity.answers:
        if isinstance(answer.formula, sympy.Piecewise):
            for formula, place in _pieces(answer.formula, quantity.name == "phi"):
                case = "" if answer.condition == sympy.true else joined(shown(answer.condition), Formula(", ", r",\ "))
                yield _label(quantity.name), joined(case, place), "", shown(formula)
        else:
            yield _label(quantity.name), _condition(answer.condition), _number(answer), _formula(answer)


def _pieces(function: sympy.Piecewise, closed: bool) -> Iterator[tuple[sympy.Expr, Formula]]:
    """Each formula with its whole range. A derivative is shown between the breakpoints only."""
    signs = {False: Formula(" < ", " < "), True: Formula(" <= ", r" \le ")}
    start, has_start = None, False
    for formula, condition in function.args:
        if condition == sympy.true and start is not None:
            yield formula, joined(shown(x), Formula(" >= ", r" \ge ") if has_start else " > ", shown(start))
            return
        gap = condition.lhs - condition.rhs  # sympy may have turned x < −a into a < −x
        end, has_end = x - gap / gap.diff(x), closed and condition.rel_op in ("<=", ">=")
        if end == start:
            yield formula, equation(x, end)
        else:
            before = () if start is None else (shown(start), signs[has_start])
            yield formula, joined(*before, shown(x), signs[has_end], shown(end))
        start, has_start = end, closed and not has_end


def _number(answer: Answer) -> str:
    value = answer.value
    is_plain = answer.formula is not None and (answer.formula.is_Rational or answer.kind in ("infinite", "undefined"))
    return "" if value is None or value.kind == "unknown" or is_plain else Number(value.text)


def _formula(answer: Answer) -> str:
    if answer.kind == "unknown":
        return f"unknown: {answer.reason}"
    if answer.kind == "undefined":
        return f"undefined: {answer.reason}" if answer.reason else "undefined"
    if answer.formula is None:
        return "no closed form found"
    if answer.kind == "reduced":
        return joined(shown(answer.formula), Formula("  (no closed form found)", r"\quad\mbox{(no closed form found)}"))
    return shown(answer.formula)


def _limit(series: AsymptoticSeries) -> Formula:
    return joined(shown(sympy.Symbol("sigma")), Formula(" -> ", r" \to "), shown(series.limit))


def _sum(terms: Sequence[sympy.Expr], remainder: sympy.Expr) -> Formula:
    parts: list[str] = []
    for term in terms:
        negative = bool(parts) and not term.is_Add and term.could_extract_minus_sign()
        parts += [" - " if negative else " + "] * bool(parts) + [shown(-term if negative else term)]
    return joined(*parts, " + " * bool(parts), Formula("O(", r"O\left("), shown(remainder), Formula(")", r"\right)"))


def expansion(series: AsymptoticSeries) -> str:
    """The terms in their order. A leading term that falls with σ is taken out, where that leaves plain ratios."""
    if series.remainder is None:
        return f"not found: {series.reason}"
    lead = series.terms[0] if len(series.terms) > 1 and series.limit != 0 else sympy.S.One
    is_plain = all(term.free_symbols == {sympy.Symbol("sigma")} and not term.has(sympy.log) for term in series.terms)
    if lead == 1 or not is_plain or lead.has(sympy.Add):
        return _sum(series.terms, series.remainder)
    inner = _sum(
        [sympy.factor(sympy.expand(term / lead)) for term in series.terms],
        series.remainder / lead.as_independent(*lead.free_symbols)[1],
    )
    return joined(shown(lead), Formula("*(", r"\left("), inner, Formula(")", r"\right)"))


def meaning(definition: Definition) -> str:
    if definition.equation:
        return joined(Formula("solves ", r"\mbox{solves }"), equation(*definition.equation))
    return "a coefficient with no closed form found" if definition.constant is None else shown(definition.constant)


def _definitions(definitions: Sequence[Definition]) -> Iterator[Table]:
    if definitions:
        yield _table(
            ("name", "value", "meaning"), ((shown(d.symbol), Number(d.value.text), meaning(d)) for d in definitions)
        )


def _steps(derivation: DerivationRecord) -> Iterator[tuple[str, ...]]:
    for quantity in derivation.quantities.values():
        for answer in quantity.answers:
            head = _label(quantity.name), _condition(answer.condition)
            for step in answer.steps:
                yield *head, step.rule, step.text, "" if step.formula is None else shown(step.formula)
            if answer.steps and answer.kind in ("closed", "implicit"):
                yield *head, "result", "It agrees with a certified enclosure:", _formula(answer)


def _legend(derivation: DerivationRecord) -> Iterator[str]:
    records: list[DerivationRecord] = [derivation] if derivation.general is None else [derivation, derivation.general]
    answers = [answer for record in records for quantity in record.quantities.values() for answer in quantity.answers]
    formulas = [answer.formula for answer in answers if answer.formula is not None]
    formulas += [term for series in derivation.series for term in series.terms]
    yield from (text for function, text in _LEGEND.items() if any(formula.has(function) for formula in formulas))
    if "hermite_0" in derivation.quantities:
        yield "hermite_n is E[phi(Z)*He_n(G)]/sqrt(n!), where G is Z in standard units."
    phi = derivation.quantities.get("phi")
    if phi and any(isinstance(answer.formula, sympy.Piecewise) for answer in phi.answers):
        yield "Derivatives are taken between the breakpoints. tv includes the jumps of phi'."
    if any(answer.condition.free_symbols & (derivation.sigma + derivation.mean).free_symbols for answer in answers):
        yield "A condition on sigma or mu says where a formula holds. Elsewhere, give them values."
    if pair := next((record.pair for record in records if record.pair), None):
        first, second, c = map(shown, pair)
        yield (
            "kernel is E[phi(u)*phi(v)], and derivative_kernel the same for phi'. "
            f"u and v have mean 0, the standard deviations {first} and {second}, and the correlation {c}. "
            f"At {c} = -1 and 1, take the limit."
        )
    if any(series.remainder is not None for series in derivation.series):
        yield "The expansions are asymptotic, and need not converge."
