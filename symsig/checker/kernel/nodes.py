"""Terms and formulas, and substitution in them.

A term denotes a real number, once each variable and each Gaussian has a real value and each function variable is a
Borel function on the line. Every term has a value: 1/0, the root of a negative number, the logarithm of what is not
positive and a mean or an average that does not converge absolutely are 0. The gate keeps those cases out of statements.

    mean(t)          the average of t over all its Gaussians, as independent standard normals
    average(f)       the average of f(g) over a standard normal g, with every Gaussian of f held fixed
    sum(f, n)        the sum of f(i) over the whole numbers i < n, from 0
    family           a step function, whose values on the intervals [k, k + 1) are Gaussians of their own
    tame(f)          |f(x)| is at most a polynomial in x and finitely many Gaussians
    moderate(f)      |f(x)| is at most C exp(c (|x| + the sizes of finitely many Gaussians))
    primitive(F, f)  f is locally integrable, and F(b) - F(a) is its integral from a to b
    tends(f, L)      f(x) tends to L as x tends to +inf
    known            one fixed Borel function, named by its formula

A bound variable is the count of binders between it and its own, so no substitution can capture it. `mean`, `tame` and
`moderate` bind every Gaussian, and a substitution that would carry one under them is refused.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import count
from types import MappingProxyType

LONGEST_KEY = 400_000
MOST_BITS = 12_000

# The sort of each operation, then those of its arguments: real, proposition, function head or lambda. * repeats.
_SORTS = MappingProxyType(
    dict.fromkeys(("number", "pi", "variable", "gaussian", "bound"), "r")
    | dict.fromkeys(("function", "known", "bound_function", "family"), "h")
    | {"sum": "rlr", "average": "rl", "moderate": "pl"}
    | {"add": "rr*", "multiply": "rr*", "inverse": "rr", "root": "rr", "if": "rprr", "apply": "rhr", "mean": "rr"}
    | {"lambda": "lr", "<": "prr", "<=": "prr", "==": "prr", "tame": "pl", "primitive": "pll", "tends": "plr"}
    | {"not": "pp", "and": "pp*", "or": "pp*", "implies": "ppp", "iff": "ppp", "all": "pp", "all_functions": "pp"}
)
BINDERS = ("lambda", "all", "all_functions")
AVERAGING = ("mean", "tame", "moderate")
COMPARISONS = ("<", "<=", "==")
CONNECTIVES = ("not", "and", "or", "implies", "iff")


class Refused(Exception):
    """A rule does not apply."""


class GaveUp(Exception):
    """A limit on size or work was reached, so nothing is known."""


@dataclass(frozen=True)
class Node:
    """Nodes are equal when their `key`, which spells out the whole tree, is. `hint` names a binder for printing."""

    op: str = field(compare=False)
    args: tuple[Node, ...] = field(default=(), compare=False)
    data: Fraction | int | str | None = field(default=None, compare=False)
    hint: str = field(default="x", compare=False)
    key: str = field(init=False)
    loose: frozenset[int] = field(init=False, compare=False)  # the bound variables whose binders lie outside the node

    def __post_init__(self) -> None:
        expected, keys = _SORTS[self.op][1:], ",".join([arg.key for arg in self.args])
        if "".join([arg.sort for arg in self.args]) != (expected[0] * len(self.args) if "*" in expected else expected):
            raise Refused(f"'{self.op}' is given a number, a function or a formula where another belongs")
        if self.op == "if" and not self.args[0].is_plain:
            raise Refused("the condition of a conditional may only compare numbers")
        if type(self.data) is Fraction and max(map(int.bit_length, self.data.as_integer_ratio())) > MOST_BITS:
            raise GaveUp("a number grew past the size limit")
        if len(keys) > LONGEST_KEY:
            raise GaveUp("a formula grew past the size limit")
        own = [int(self.data or 0)] if self.op in ("bound", "bound_function") else []
        inside = frozenset(own).union(*[arg.loose for arg in self.args])
        loose = frozenset([index - 1 for index in inside if index]) if self.op in BINDERS else inside
        vars(self).update(key=f"{self.op}{'' if self.data is None else repr(str(self.data))}({keys})", loose=loose)

    @property
    def sort(self) -> str:
        return _SORTS[self.op][0]

    @cached_property
    def is_plain(self) -> bool:
        """Whether a formula is made of comparisons and connectives alone."""
        return self.op in COMPARISONS or (self.op in CONNECTIVES and all(arg.is_plain for arg in self.args))

    @cached_property
    def variables(self) -> frozenset[Node]:
        own = [self] if self.op in ("variable", "function") else []
        return frozenset(own).union(*(arg.variables for arg in self.args))

    @cached_property
    def gaussians(self) -> frozenset[Node]:
        """The Gaussians, and the families of them, that nothing in the node averages over."""
        own = [self] if self.op in ("gaussian", "family") else []
        return frozenset(own).union(*(arg.gaussians for arg in self.args if self.op not in AVERAGING))

    def walk(self) -> Iterator[Node]:
        yield self
        for arg in self.args:
            yield from arg.walk()

    def __call__(self, value: Node) -> Node:
        """A function at a point, or a universal formula at an instance."""
        if self.op not in BINDERS:
            return Node("apply", (self, value))

        def opened(leaf: Node, depth: int) -> Node:
            return shifted(value, depth) if leaf.data == depth else shifted(leaf, -1)

        return _rewritten(self.args[0], opened, only_loose=True)

    def __add__(self, other: Node) -> Node:
        return Node("add", (self, other))

    def __mul__(self, other: Node) -> Node:
        return Node("multiply", (self, other))

    def __neg__(self) -> Node:
        return number(-1) * self

    def __sub__(self, other: Node) -> Node:
        return self + -other

    def __truediv__(self, other: Node) -> Node:
        return self * Node("inverse", (other,))

    def __invert__(self) -> Node:
        return Node("not", (self,))

    def __abs__(self) -> Node:
        return make("if", make("<", self, ZERO), -self, self)


def make(op: str, *args: Node) -> Node:
    return Node(op, args)


def number(value: Fraction | int) -> Node:
    return Node("number", data=Fraction(value))


def equal(left: Node, right: Node) -> Node:
    return make("==", left, right)


def nonzero(term: Node) -> Node:
    return ~equal(term, ZERO)


def exists(body: Node, op: str = "all") -> Node:
    return ~make(op, ~body)


def curve(body: Node) -> Node:
    """The function of `X` that `body` spells."""
    return make("lambda", body)


def whole(term: Node) -> Node:
    """That the term is one of 0, 1, 2 and so on."""
    return make("and", make("<=", ZERO, term), equal(FLOOR(term), term))


def integrable(f: Node) -> Node:
    """The growth that a mean asks for. A tame function is moderate too, and most are shown to be tame."""
    return make("or", make("tame", f), make("moderate", f))


def fresh(op: str, *nodes: Node) -> Node:
    """A variable, a function or a Gaussian that is free in none of the nodes."""
    taken = frozenset[Node]().union(*(node.variables | node.gaussians for node in nodes))
    leaves = (Node(op, data=10 + index if op == "gaussian" else f"i#?{index}") for index in count())
    return next(leaf for leaf in leaves if leaf not in taken)


ZERO, ONE, PI = number(0), number(1), Node("pi")
TRUE, FALSE = make("and"), make("or")
X, G = Node("bound", data=0), Node("gaussian", data=0)
EXP, LOG, FLOOR = (Node("known", data=f"{name}(x)") for name in ("exp", "log", "floor"))
Change = Callable[[Node, int], Node]


def _rewritten(node: Node, change: Change, only_loose: bool, depth: int = 0, averaged: bool = False) -> Node:
    """`node` with `change(leaf, binders above it)` for each leaf. A lambda put for a function is applied at once."""
    if only_loose and max(node.loose, default=-1) < depth:
        return node
    if not node.args:
        new = change(node, depth)
        if new.sort != node.sort and (new.sort, node.sort) != ("l", "h"):
            raise Refused("a number is given for a function, or a function for a number")
        if averaged and new != node and new.gaussians:
            raise Refused("a Gaussian would be captured by an expectation or a claim of tameness")
        return new
    depth, averaged = depth + (node.op in BINDERS), averaged or node.op in AVERAGING
    args = tuple([_rewritten(arg, change, only_loose, depth, averaged) for arg in node.args])
    if args == node.args:
        return node
    return args[0](args[1]) if node.op == "apply" else Node(node.op, args, hint=node.hint)


def shifted(node: Node, by: int) -> Node:
    """`node` as it reads under `by` more binders."""
    return _rewritten(node, lambda leaf, _: Node(leaf.op, data=min(leaf.loose) + by), True) if by else node


def substituted(node: Node, values: Mapping[Node, Node]) -> Node:
    """`node` with all the values put for their variables at once."""
    return _rewritten(node, lambda leaf, depth: shifted(values[leaf], depth) if leaf in values else leaf, False)


def replaced(node: Node, images: Mapping[Node, Node]) -> Node:
    """`node` with a whole term for each of these Gaussians or families, wherever nothing averages over it."""
    if node in images or not node.args or not node.gaussians:
        return images.get(node, node)
    args = tuple(replaced(arg, images) for arg in node.args)
    return args[0](args[1]) if node.op == "apply" else Node(node.op, args, hint=node.hint)


def bind(op: str, variable: Node, body: Node) -> Node:
    """A lambda or a universal formula over `variable`. The operation "all" serves for functions too."""
    if variable.op not in ("variable", "function") or (variable.op, op) == ("function", "lambda"):
        raise Refused("only a variable can be bound")
    bound = Node("bound" if variable.op == "variable" else "bound_function", data=0)
    inside = substituted(shifted(body, 1), {variable: bound})
    return Node("all_functions" if variable.op == "function" else op, (inside,), hint=str(variable.data))
