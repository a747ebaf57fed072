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
from fractions import Fraction
from functools import lru_cache
from itertools import count
from types import MappingProxyType
from typing import Any, Final

LONGEST_KEY = 400_000
MOST_BITS = 12_000
_MOST_KEPT, _LONGEST_KEPT = 16_000, 4_000

# The sort of each operation, then those of its arguments: real, proposition, function head or lambda. * repeats.
_SORTS = MappingProxyType(
    dict.fromkeys(("number", "pi", "variable", "gaussian", "bound"), "r")
    | dict.fromkeys(("function", "known", "bound_function", "family"), "h")
    | {"sum": "rlr", "average": "rl", "moderate": "pl"}
    | {"add": "rr*", "multiply": "rr*", "inverse": "rr", "root": "rr", "if": "rprr", "apply": "rhr", "mean": "rr"}
    | {"lambda": "lr", "<": "prr", "<=": "prr", "==": "prr", "tame": "pl", "primitive": "pll", "tends": "plr"}
    | {"not": "pp", "and": "pp*", "or": "pp*", "implies": "ppp", "iff": "ppp", "all": "pp", "all_functions": "pp"}
)
# One letter for each operation, in their order. Keys hold most of the memory that a proof takes.
LETTERS = MappingProxyType({op: chr(0xC0 + index) for index, op in enumerate(sorted(_SORTS))})
BINDERS = ("lambda", "all", "all_functions")
AVERAGING = ("mean", "tame", "moderate")
COMPARISONS = ("<", "<=", "==")
CONNECTIVES = ("not", "and", "or", "implies", "iff")
_NONE: frozenset[Any] = frozenset()


class Refused(Exception):
    """A rule does not apply."""


class GaveUp(Exception):
    """A limit on size or work was reached, so nothing is known."""


def require_short(value: Fraction) -> None:
    if max(map(int.bit_length, value.as_integer_ratio())) > MOST_BITS:
        raise GaveUp("a number grew past the size limit")


@lru_cache(maxsize=1 << 8)
def _outside(loose: frozenset[int]) -> frozenset[int]:
    """The same variables, counted from outside one binder."""
    return frozenset([index - 1 for index in loose if index])


class Node:
    """Never changed once made. Nodes are equal when their `key`, which spells out the whole tree, is.

    hint        the name of a binder's variable, for printing
    loose       the bound variables whose binders lie outside the node
    gaussians   the Gaussians, and the families of them, that nothing in the node averages over
    is_plain    whether a formula is made of comparisons and connectives alone
    """

    __slots__ = ("args", "data", "gaussians", "hint", "is_plain", "key", "loose", "op", "sort", "variables")
    __match_args__ = ("op", "args")

    def __init__(
        self, op: str, args: tuple[Node, ...] = (), data: Fraction | int | str | None = None, hint: str = "x"
    ) -> None:
        expected, sorts, keys = _SORTS[op], "", []
        loose = variables = gaussians = _NONE
        is_plain = op in CONNECTIVES
        for arg in args:
            sorts += arg.sort
            is_plain &= arg.is_plain
            keys.append(arg.key)
            if not arg.loose <= loose:
                loose = loose | arg.loose if loose else arg.loose
            if not arg.variables <= variables:
                variables = arg.variables if variables <= arg.variables else variables | arg.variables
            if not arg.gaussians <= gaussians:
                gaussians = gaussians | arg.gaussians if gaussians else arg.gaussians
        if op in ("bound", "bound_function"):
            loose |= {int(data or 0)}
        if sorts != (expected[1] * len(args) if "*" in expected else expected[1:]):
            raise Refused(f"'{op}' is given a number, a function or a formula where another belongs")
        if op == "if" and not args[0].is_plain:
            raise Refused("the condition of a conditional may only compare numbers")
        if type(data) is Fraction:
            require_short(data)
        if len(inside := ",".join(keys)) > LONGEST_KEY:
            raise GaveUp("a formula grew past the size limit")
        self.op: Final = op
        self.args: Final = args
        self.data: Final = data
        self.hint: Final = hint
        self.sort: Final[str] = expected[0]
        head = LETTERS[op] if data is None else f"{LETTERS[op]}{str(data)!r}"
        self.key: Final[str] = f"{head}({inside})" if args else head
        self.loose: Final[frozenset[int]] = _outside(loose) if op in BINDERS else loose
        self.is_plain: Final[bool] = is_plain or op in COMPARISONS
        self.variables: Final[frozenset[Node]] = frozenset([self]) if op in ("variable", "function") else variables
        free = _NONE if op in AVERAGING else gaussians
        self.gaussians: Final[frozenset[Node]] = frozenset([self]) if op in ("gaussian", "family") else free

    def __eq__(self, other: object) -> bool:
        return type(other) is Node and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return self.key.translate({ord(letter): op for op, letter in LETTERS.items()})

    def walk(self) -> Iterator[Node]:
        yield self
        for arg in self.args:
            yield from arg.walk()

    def __call__(self, value: Node) -> Node:
        """A function at a point, or a universal formula at an instance."""
        if self.op not in BINDERS:
            return make("apply", self, value)

        def opened(bound: Node, depth: int) -> Node:
            return shifted(value, depth) if bound.data == depth else shifted(bound, -1)

        body = self.args[0]
        is_unchanged = not body.loose or (value is X and self.op == "lambda" and not self.loose)
        return body if is_unchanged else _rewritten(body, opened, _has_loose)

    def __add__(self, other: Node) -> Node:
        return make("add", self, other)

    def __mul__(self, other: Node) -> Node:
        return make("multiply", self, other)

    def __neg__(self) -> Node:
        return number(-1) * self

    def __sub__(self, other: Node) -> Node:
        return self + -other

    def __truediv__(self, other: Node) -> Node:
        return self * make("inverse", other)

    def __invert__(self) -> Node:
        return make("not", self)

    def __abs__(self) -> Node:
        return make("if", make("<", self, ZERO), -self, self)


_MADE: dict[tuple[object, ...], Node] = {}


def make(op: str, *args: Node, hint: str = "x") -> Node:
    """Most nodes have been made before, from the very same parts. A kept node keeps its parts, and so their ids."""
    recipe = (op, hint, id(args[0]), id(args[1])) if len(args) == 2 else (op, hint, *map(id, args))
    if (node := _MADE.get(recipe)) is None:
        node = Node(op, args, None, hint)
        if len(_MADE) > _MOST_KEPT:
            _MADE.clear()
        if len(node.key) < _LONGEST_KEPT:
            _MADE[recipe] = node
    return node


vars(make).update(cache_clear=_MADE.clear)  # for `clear_caches`


@lru_cache(maxsize=1 << 12)
def symbol(op: str, data: int | str) -> Node:
    return Node(op, data=data)


def number(value: Fraction | int) -> Node:
    return _quotient(*value.as_integer_ratio())


@lru_cache(maxsize=1 << 10)
def _quotient(numerator: int, denominator: int) -> Node:
    return Node("number", data=Fraction(numerator, denominator))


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
    leaves = (symbol(op, 10 + index if op == "gaussian" else f"i#?{index}") for index in count())
    return next(each for each in leaves if each not in taken)


ZERO, ONE, PI = number(0), number(1), Node("pi")
TRUE, FALSE = make("and"), make("or")
X, G = symbol("bound", 0), symbol("gaussian", 0)
EXP, LOG, FLOOR = (symbol("known", f"{name}(x)") for name in ("exp", "log", "floor"))
Change = Callable[[Node, int], Node]
Test = Callable[[Node, int], bool]
_Done = dict[tuple[int, int, bool], Node]


def _has_loose(node: Node, depth: int) -> bool:
    return bool(node.loose) and max(node.loose) >= depth


def _rewritten(
    node: Node, change: Change, may_change: Test, depth: int = 0, averaged: bool = False, done: _Done | None = None
) -> Node:
    """`node` with `change(leaf, binders above it)` for each leaf, apart from inner parts that cannot change.

    A lambda put for a function is applied at once. A part that occurs many times is `done` once.
    """
    if not node.args:
        new = change(node, depth)
        if new.sort != node.sort and (new.sort, node.sort) != ("l", "h"):
            raise Refused("a number is given for a function, or a function for a number")
        if averaged and new.gaussians and new != node:
            raise Refused("a Gaussian would be captured by an expectation or a claim of tameness")
        return new
    depth, averaged = depth + (node.op in BINDERS), averaged or node.op in AVERAGING
    args, done = [], {} if done is None else done
    for u in node.args:
        if (image := done.get(place := (id(u), depth, averaged))) is None:
            image = _rewritten(u, change, may_change, depth, averaged, done) if may_change(u, depth) else u
            done[place] = image
        args.append(image)
    return args[0](args[1]) if node.op == "apply" else make(node.op, *args, hint=node.hint)


def shifted(node: Node, by: int) -> Node:
    """`node` as it reads under `by` more binders."""
    if not (by and node.loose):
        return node
    return _rewritten(node, lambda bound, _: symbol(bound.op, min(bound.loose) + by), _has_loose)


def substituted(node: Node, values: Mapping[Node, Node]) -> Node:
    """`node` with all the values put for their variables at once."""
    places = frozenset(values)
    are_variables = all(place.variables for place in places)

    def may_change(part: Node, _: int) -> bool:
        return not (are_variables and places.isdisjoint(part.variables))

    return _rewritten(node, lambda old, depth: shifted(values[old], depth) if old in places else old, may_change)


def replaced(node: Node, images: Mapping[Node, Node]) -> Node:
    """`node` with a whole term for each of these Gaussians or families, wherever nothing averages over it."""
    if node in images or not node.args or not node.gaussians:
        return images.get(node, node)
    args = tuple(replaced(arg, images) for arg in node.args)
    return args[0](args[1]) if node.op == "apply" else make(node.op, *args, hint=node.hint)


def bind(op: str, variable: Node, body: Node) -> Node:
    """A lambda or a universal formula over `variable`. The operation "all" serves for functions too."""
    if variable.op not in ("variable", "function") or (variable.op, op) == ("function", "lambda"):
        raise Refused("only a variable can be bound")
    bound = symbol("bound" if variable.op == "variable" else "bound_function", 0)
    inside = substituted(shifted(body, 1), {variable: bound})
    return make("all_functions" if variable.op == "function" else op, inside, hint=str(variable.data))
