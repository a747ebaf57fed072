"""Kernel terms back to text. For a term without function variables, the text means the same in `claims`."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import groupby

from symsig.checker.kernel.nodes import FALSE, TRUE, Node, whole
from symsig.syntax import parse, terms, to_text
from symsig.syntax.scoping import substituted
from symsig.syntax.terms import Term

_WORDS = ("and", "or", "implies", "iff")


def shown_name(variable: Node) -> str:
    """A variable's name without the number that keeps it apart from others of that name."""
    name, _, rest = str(variable.data).partition("#")
    return name + rest.lstrip("0123456789")


def text(node: Node) -> str:
    if node.op == "lambda":
        return _function(node)
    return to_text(term(node)) if node.sort == "r" else _formula(node)


def term(node: Node) -> Term:
    """A real term, or a formula made of comparisons and `and`, `or` and `not`."""
    args = node.args
    match node.op:
        case "number" if isinstance(node.data, Fraction):
            return _number(node.data)
        case "pi":
            return terms.Name("pi")
        case "variable":
            return terms.Name(shown_name(node))
        case "gaussian":
            return terms.Name(f"G{node.data or ''}")
        case "add":
            return terms.Sum(tuple(map(term, _flat(node)))) if len(args) > 1 else term(args[0]) if args else _number(0)
        case "multiply" | "inverse":
            return _product(_flat(node) if node.op == "multiply" else [node])
        case "root":
            return terms.Call("sqrt", (term(args[0]),))
        case "if":
            return terms.Call("abs", (term(args[2]),)) if node == abs(args[2]) else terms.Conditional(*map(term, args))
        case "apply":
            return _applied(args[0], term(args[1]))
        case "sum":
            index, summand = opened(Node("lambda", args[0].args, hint="i"), args)
            return terms.Call("sum", (term(summand), terms.Comparison("<", term(index), term(args[1]))))
        case "average":
            gaussian, body = _opened_at_a_gaussian(args[0])
            return terms.Call("average", (term(body), term(gaussian)))
        case "mean":
            return terms.Expectation(term(args[0]))
        case "<" | "<=" | "==":
            return terms.Comparison(node.op, *map(term, args))
        case "not" if args[0].op == "==":
            return terms.Comparison("!=", *map(term, args[0].args))
        case "and" | "or" if len(args) < 2:
            return term(args[0]) if args else terms.Comparison("==" if node == TRUE else "!=", _number(0), _number(0))
        case "implies":
            return terms.Logic("or", (terms.Logic("not", (term(args[0]),)), term(args[1])))
        case "iff":
            return terms.Logic("and", tuple(term(Node("implies", sides)) for sides in (args, args[::-1])))
    return terms.Logic(node.op, tuple(map(term, args)))


def _number(value: Fraction | int) -> Term:
    if 1 < value.denominator < 10:
        return terms.Quotient(_number(value.numerator), _number(value.denominator))
    size = terms.Number(abs(Fraction(value)))
    return terms.Negation(size) if value < 0 else size


def _flat(node: Node) -> list[Node]:
    return [part for arg in node.args for part in (_flat(arg) if arg.op == node.op else [arg])]


def _product(factors: list[Node]) -> Term:
    numbers = [factor.data for factor in factors if isinstance(factor.data, Fraction)]
    above = [factor for factor in factors if factor.op not in ("number", "inverse")]
    top = [_number(abs(value)) for value in numbers if abs(value) != 1] + _powers(above)
    result = _multiplied(top)
    if below := _powers([factor.args[0] for factor in factors if factor.op == "inverse"]):
        result = terms.Quotient(result, _multiplied(below))
    return terms.Negation(result) if sum(value < 0 for value in numbers) % 2 else result


def _powers(factors: list[Node]) -> list[Term]:
    runs = [(term(factor), len(list(run))) for factor, run in groupby(factors)]
    return [base if count == 1 else terms.Power(base, _number(count)) for base, count in runs]


def _multiplied(factors: list[Term]) -> Term:
    return terms.Product(tuple(factors)) if len(factors) > 1 else factors[0] if factors else _number(1)


def _opened_at_a_gaussian(function: Node) -> tuple[Node, Node]:
    """A variable that is spelled as a Gaussian which the function does not hold, and the function at it."""
    taken = {text(leaf) for leaf in function.variables | function.gaussians if leaf.sort == "r"}
    names = (function.hint.partition("#")[0].upper(), *(f"G{index}" for index in range(1, len(taken) + 2)))
    variable = Node("variable", data=next(name for name in names if name[0] == "G" and name not in taken))
    return variable, function(variable)


def _applied(head: Node, argument: Term) -> Term:
    if head.op == "family":
        return terms.Call(f"G{head.data or ''}", (argument,))
    name = shown_name(head) if head.op == "function" else str(head.data)
    bare, primes = name.rstrip("'"), len(name) - len(name.rstrip("'"))
    if head.op == "function":
        return terms.Call(bare, (argument,), primes=primes)

    if bare.startswith("="):  # a quantity such as tv(gelu), whose x is its own
        return parse(bare[1:])
    formula = parse(bare)
    if isinstance(formula, terms.Call) and formula.arguments == (terms.Name("x"),) and not formula.primes:
        return terms.Call(formula.name, (argument,), formula.keywords, primes)
    for _ in range(primes - 1):
        formula = terms.Derivative(formula, terms.Name("x"))
    return terms.Derivative(formula, argument) if primes else substituted(formula, {"x": argument})


def opened(binder: Node, beside: Sequence[Node] = ()) -> tuple[Node, Node]:
    """A variable whose name neither the binder's body nor a node `beside` it uses, and the body at that variable."""
    taken = {shown_name(variable) for node in (binder, *beside) for variable in node.variables}
    name = binder.hint.partition("#")[0]
    name = next(other for index in range(len(taken) + 1) if (other := f"{name}{index or ''}") not in taken)
    variable = Node("function" if binder.op == "all_functions" else "variable", data=name)
    return variable, binder(variable)


def _function(function: Node) -> str:
    variable, body = opened(Node("lambda", function.args))
    if body.op == "apply" and body.args[1] == variable and body.args[0].op == "function":
        return shown_name(body.args[0])
    return text(body)


def _formula(node: Node, is_inside: bool = False) -> str:
    args = node.args
    if node in (TRUE, FALSE):
        return "true" if node == TRUE else "false"
    if node.op == "and" and args[0].op == "<=" and node == whole(args[0].args[1]):
        return f"{text(args[0].args[1])} is whole"
    if node.op in _WORDS and len(args) == 1:
        return _formula(args[0], is_inside)
    if node.op in _WORDS:
        result = f" {node.op} ".join(_formula(arg, True) for arg in args)
    elif node.op in ("all", "all_functions"):
        result = _quantified("for all", node, *opened(node))
    elif node.op == "not" and args[0].op in ("all", "all_functions") and args[0].args[0].op == "not":
        variable, body = opened(args[0])
        result = _quantified("exists", args[0], variable, body.args[0])
    else:
        return _atom(node)
    return f"({result})" if is_inside else result


def _quantified(word: str, binder: Node, variable: Node, body: Node) -> str:
    return f"{word} {'function ' * (binder.op == 'all_functions')}{variable.data}: {_formula(body)}"


def _atom(node: Node) -> str:
    args = node.args
    if node.op in ("tame", "moderate"):
        return f"{_function(args[0])} is {node.op}"
    if node.op == "primitive":
        return f"{_function(args[0])} is a primitive of {_function(args[1])}"
    if node.op == "tends":
        variable, body = opened(args[0])
        return f"{text(body)} tends to {text(args[1])} as {variable.data} -> oo"
    if node.op == "not" and args[0].op != "==":
        return f"not {_formula(args[0], True)}"
    return to_text(term(node))
