"""The options that commands have in common."""

from collections.abc import Iterable
from enum import StrEnum, auto
from typing import Annotated

import typer

from symsig.errors import InputError


class Engine(StrEnum):
    AUTO = auto()
    MPMATH = auto()
    FLINT = auto()


class Format(StrEnum):
    TABLE = auto()
    JSON = auto()
    CSV = auto()
    MARKDOWN = auto()
    LATEX = auto()


ActivationArgument = Annotated[
    str, typer.Argument(metavar="ACT", help='A name such as gelu, a formula such as "x*tanh(exp(x))", or @FILE.')
]
BiasesOption = Annotated[str, typer.Option("--sigma-b", metavar="B", help="The standard deviation of the biases.")]
BranchScaleOption = Annotated[
    str | None, typer.Option("--branch-scale", metavar="S", show_default="1", help="Multiplies a residual branch.")
]
DropoutOption = Annotated[
    str | None,
    typer.Option(
        "--dropout", metavar="P", show_default="0", help="The share of the activation's outputs that are dropped."
    ),
]
CertificateOption = Annotated[
    str | None, typer.Option("--certificate", metavar="FILE", help="Save the evidence, for symsig verify to check.")
]
DegreeOption = Annotated[
    int | None,
    typer.Option("--degree", metavar="N", help="Of the polynomial. With --error, the highest to try."),
]
DtypeOption = Annotated[
    str | None,
    typer.Option("--dtype", metavar="NAME", help="Round the coefficients to float64, float32, float16 or bfloat16."),
]
ErrorOption = Annotated[
    str | None, typer.Option("--error", metavar="E", help="Find the polynomial of the least degree that reaches it.")
]
RelativeOption = Annotated[bool, typer.Option("--relative", help="The error is |p/f - 1| in place of |p - f|.")]
DigitsOption = Annotated[int, typer.Option("--digits", metavar="D", help="Significant digits.")]
EngineOption = Annotated[
    Engine,
    typer.Option(
        "--engine", metavar="NAME", case_sensitive=False, help="mpmath, flint, or auto: flint if it is installed."
    ),
]
FormatOption = Annotated[
    Format, typer.Option("--format", metavar="NAME", case_sensitive=False, help=f"One of {', '.join(Format)}.")
]
JobsOption = Annotated[
    int | None, typer.Option("--jobs", metavar="N", show_default="1", help="The number of processes to work in.")
]
MeanOption = Annotated[str, typer.Option("--mean", metavar="M", help="The mean of the Gaussian input.")]
NormOption = Annotated[
    str | None, typer.Option("--norm", metavar="NAME", help="layer or rms: LayerNorm or RMSNorm before the activation.")
]
ParametersOption = Annotated[
    list[str] | None, typer.Option("--param", metavar="NAME=VALUE", help="The value of a parameter. Repeatable.")
]
ResidualOption = Annotated[bool, typer.Option("--residual", help="Each block adds its input to its output.")]
TimeoutOption = Annotated[
    float | None,
    typer.Option(
        "--timeout",
        metavar="SECONDS",
        show_default="grows with the digits",
        help="The time for each result; what is left undecided is unknown.",
    ),
]
WeightsOption = Annotated[str, typer.Option("--sigma-w", metavar="W", help="Weights have the variance W^2/width.")]


def assignments(words: Iterable[str] | None, option: str) -> dict[str, str]:
    """The NAME=VALUE words given to `option`, as a dictionary."""
    values: dict[str, str] = {}
    for word in words or ():
        name, _, value = (part.strip() for part in word.partition("="))
        if not name or not value:
            raise InputError(f"{option} {word!r} is not NAME=VALUE: type, for example, {option} beta=1.5")
        if name in values:
            raise InputError(f"{option} gives {name!r} twice: keep one value")
        values[name] = value
    return values
