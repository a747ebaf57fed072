"""The Markdown pages of the atlas, made from its JSON alone."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from textwrap import fill
from typing import Any

from symsig.coordinates.signature.gaussian_values import GAUSSIAN_COORDINATES
from symsig.coordinates.signature.result import COORDINATES, TRUTH_PROPERTIES
from symsig.dynamics.variance.gains import PURPOSES
from symsig.report.formats import markdown
from symsig.report.formats.tables import Notes, Number, Table
from symsig.report.signatures.saved import restored
from symsig.values import Value

JSON_FILE = "atlas.json"
SOURCE_LINE = f"From the [atlas](README.md). [{JSON_FILE}]({JSON_FILE}) has each number in full, with its bounds."

_PAGE_DIGITS, _OVERVIEW_DIGITS = 15, 8
_WIDTH = 120
_SHAPE = (*(name for name in COORDINATES if name not in GAUSSIAN_COORDINATES), "lipschitz")
_GAINS = tuple(name for name in PURPOSES if name != "critical")

Data = Mapping[str, Any]

_INTRODUCTION = """\
# Atlas

Reference values for the named activations, with their default parameters, under Z ~ N(0, σ²). Each page has the closed
forms, the nine coordinates at σ = 0.5, 1 and 2, the Lipschitz constant, the gains and the critical points.

To cite a number, take it from [{file}]({file}), which has {digits} digits of each, with bounds and a guarantee.
A number on a page is exact or certified, and within one unit in its last place of the true value.

{provenance}
"""


def index(atlas: Data) -> str:
    provenance = f"Made by `symsig atlas` of symsig {atlas['symsig']}, on the {atlas['engine']} engine. Do not edit it."
    if check := atlas["cross_check"]:
        engines = " and ".join(check["engines"])
        provenance += (
            f"\nThe {engines} engines agree on all {check['compared']:,} values and verdicts that both decide."
        )
    links = " · ".join(f"[{name}]({name}.md)" for name in atlas["activations"])
    return _joined(
        _INTRODUCTION.format(file=JSON_FILE, digits=atlas["digits"], provenance=provenance),
        fill(links, _WIDTH, break_long_words=False),
        *(f"## {title}\n\n{markdown.write([table])}" for title, table in overview(atlas).items()),
    )


def overview(atlas: Data) -> dict[str, Table]:
    """Tables with all the activations, by their titles."""
    digits = min(_OVERVIEW_DIGITS, atlas["digits"])
    moments, shapes, gains, points = [], [], [], []
    for name, entry in atlas["activations"].items():
        unit = next(signature for signature in entry["signatures"] if signature["sigma"] == "1")
        values, gain = _quantities(unit), {gain["name"]: gain["gain"] for gain in entry["gains"]}
        moments.append((name, *(_cell(values[key], digits) for key in GAUSSIAN_COORDINATES)))
        shapes.append((name, *(_cell(values[key], digits) for key in ("class", *_SHAPE))))
        gains.append((name, *(_cell(gain.get(key), digits) for key in _GAINS)))
        points += [(name, *cells) for cells in _critical_rows(entry["critical"], digits)]
    return {
        "Moments at σ = 1": Table(("activation", *GAUSSIAN_COORDINATES), tuple(moments)),
        "Shape": Table(("activation", "class", *_SHAPE), tuple(shapes)),
        "Gains": Table(("activation", *_GAINS), tuple(gains)),
        "Critical points": Table(("activation", "sigma_w2", "sigma_b2", "q", "searched"), tuple(points)),
    }


def _critical_rows(critical: Data, digits: int) -> Iterator[tuple[str, ...]]:
    low, high = critical["searched"]
    coverage = "all q" if critical["complete"] else "no range" if low == high else f"q from {low} to {high}"
    for point in critical["points"]:
        yield *(_cell(point[key], digits) for key in ("sigma_w2", "sigma_b2", "q")), coverage
    if not critical["points"]:
        yield "none" if critical["complete"] else "none found", "", "", coverage


def page(name: str, entry: Data) -> str:
    signatures, critical = entry["signatures"], entry["critical"]
    digits = min(_PAGE_DIGITS, signatures[0]["digits"])
    by_sigma = {f"σ = {signature['sigma']}": _quantities(signature) for signature in signatures}
    shape = {"value": _quantities(signatures[0])}
    gains = {gain["name"]: gain for gain in entry["gains"]}
    points = {f"point {number}": point for number, point in enumerate(critical["points"], start=1)}
    purposes = (f"The gain {gain} {PURPOSES[gain]}." for gain in gains)
    return _joined(
        f"# {name}",
        *_description(entry),
        SOURCE_LINE,
        "## Closed forms",
        "They hold under Z ~ N(0, sigma²). `Phi` is the normal distribution function, and `Li2` the dilogarithm.",
        "\n".join(["```text", *entry["closed_forms"]["text"], "```"]),
        "## Moments",
        _section(by_sigma, GAUSSIAN_COORDINATES, digits),
        "## Shape",
        "These do not depend on σ.",
        _section(shape, ("class", *_SHAPE, "infimum", "supremum", *TRUTH_PROPERTIES), digits, signatures[0]["notes"]),
        "## Gains",
        _section(gains, ("gain", "sigma_b2", "slope", "chi", "stability"), digits, purposes) or "They are unknown.",
        "## Critical points",
        "At these initialisations, χ and the slope of the variance map are both 1 at the fixed point q.",
        _section(points, ("sigma_w", "sigma_w2", "sigma_b2", "q"), digits, (critical["coverage"], *critical["notes"])),
    )


def _description(entry: Data) -> Iterator[str]:
    yield f"```text\n{entry['formula']}\n```"
    if entry["parameters"]:
        defaults = ", ".join(f"`{name} = {value}`" for name, value in entry["parameters"].items())
        domain = entry["closed_forms"]["domain"]
        scope = "any parameters" if domain is None else f"any parameters with `{domain}`"
        yield f"The closed forms are for {scope}, and the numbers for {defaults}."
    if entry["aliases"]:
        yield f"Also called {', '.join(f'`{alias}`' for alias in entry['aliases'])}."


def _quantities(signature: Data) -> Data:
    return {"class": signature["class"], **signature["coordinates"], **signature["properties"]}


def _section(columns: Mapping[str, Data], names: Sequence[str], digits: int, sentences: Iterable[str] = ()) -> str:
    """A table of the named quantities. The notes under it give the reason for each that is no number."""
    rows = tuple((name, *(_cell(column[name], digits) for column in columns.values())) for name in names)
    values = ((name, column[name]) for name in names for column in columns.values() if isinstance(column[name], dict))
    reasons = (f"{name} is {value['kind']}: {value['reason']}." for name, value in values if value["reason"])
    notes = tuple(dict.fromkeys((*sentences, *reasons)))
    return markdown.write([*[Table(("quantity", *columns), rows)] * bool(columns), *[Notes(notes)] * bool(notes)])


def _cell(data: Data | str | bool | None, digits: int) -> str:
    if isinstance(data, bool):
        return "yes" if data else "no"
    if data is None or isinstance(data, str):
        return data or "unknown"
    if data["kind"] in ("unknown", "undefined"):
        return data["kind"]
    value = restored(data)
    return Number(Value(value.kind, value.lower, value.upper, value.exact, digits=digits).text)


def _joined(*paragraphs: str) -> str:
    return "\n\n".join(paragraph.rstrip("\n") for paragraph in paragraphs) + "\n"
