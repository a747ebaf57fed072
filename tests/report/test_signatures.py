"""What a signature shows, in each format."""

import csv
import decimal
import io
import json
import pickle

import pytest
import sympy

from symsig import Comparison, InputError, Value
from tests.report.records import certified, relu

NINE = ["m1", "g1", "g2", "m2", "eta", "alpha_plus", "alpha_minus", "tv", "C"]
WRITERS = ["to_text", "to_json", "to_csv", "to_markdown", "to_latex", "_repr_html_"]


def rows(text):
    return [line.split() for line in text.splitlines()]


def test_json_has_the_published_shape():
    (entry,) = json.loads(Comparison([relu(sigma=sympy.Rational(1, 10), mean=-sympy.sqrt(2), monotone=None)]).to_json())
    head = [entry[key] for key in ("activation", "formula", "sigma", "mean", "digits", "engine", "class")]
    assert head == ["relu", "max(x, 0)", "0.1", "-sqrt(2)", 15, "mpmath", "A1"]
    assert list(entry["coordinates"]) == NINE
    assert entry["coordinates"]["g2"] == {
        "kind": "certified",
        "value": "0.707106781186548",
        "lower": "0.70710678118654752",
        "upper": "0.70710678118654753",
        "exact": None,
        "reason": None,
    }
    assert [entry["properties"][key] for key in ("monotone", "continuous", "polynomial")] == [None, True, False]
    assert entry["properties"]["supremum"]["value"] == "inf"
    assert [entry["jumps"][0][key]["value"] for key in ("at", "phi", "dphi")] == ["0", "0", "1"]


def test_the_table_shows_reading_guarantees_class_jumps_and_closed_forms():
    table = rows(repr(relu()))
    assert ["relu", "1", "0", "15", "mpmath", "max(x,", "0)"] in table
    assert ["m1", "E[phi(Z)]", "exact", "0.398942280401433"] in table
    assert ["m1", "sqrt(2)/(2*sqrt(pi))"] in table
    assert ["class", "proved", "A1"] in table
    assert ["polynomial", "proved", "no"] in table
    assert ["1", "of", "phi'", "exact", "1"] in table


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("count", [1, 2])
def test_every_format_carries_guarantees_reasons_and_notes(writer, count):
    record = relu(tv=Value("unknown", reason="out of time"), C=Value("undefined", reason="no slope"), notes=("a kink",))
    text = getattr(Comparison([record] * count), writer)()
    for part in ("0.707106781186548", "certified", "unknown", "out of time", "undefined", "no slope", "a kink"):
        assert part in text


@pytest.mark.parametrize("width", [1, 20, 80, 5000])
@pytest.mark.parametrize("count", [1, 3])
def test_a_thousand_digits_stay_whole_at_any_width(width, count):
    digits = str(decimal.Context(prec=1000).sqrt(decimal.Decimal("0.5")))
    assert Comparison([relu(1000)] * count).to_text(width).count(digits) == count


def test_a_comparison_is_cut_between_columns_to_fit():
    comparison = Comparison(relu(sigma=sympy.Integer(sigma)) for sigma in range(1, 6))
    assert comparison.to_text().count("coordinate") == 1
    narrow = comparison.to_text(80)
    assert max(map(len, narrow.splitlines())) <= 80
    assert narrow.count("0.707106781186548") == 5
    assert "relu, sigma=5" in narrow


def test_csv_has_a_row_for_each_quantity_and_negative_numbers_stay_numbers():
    record = relu(m1=certified("-1/3"), mean=sympy.Integer(-1), activation="-x", taxonomy=None)
    table = {row["quantity"]: row for row in csv.DictReader(io.StringIO(record.to_csv()))}
    assert list(table)[:9] == NINE
    assert [table["m1"][key] for key in ("activation", "mean", "value")] == ["'-x", "-1", "-0.333333333333333"]
    assert (table["class"]["kind"], table["monotone"]["value"]) == ("unknown", "true")


def test_latex_typesets_numbers_and_closed_forms():
    text = relu(g1=certified("-3e-20", 2)).to_latex()
    for part in (r"$-3.0 \times 10^{-20}$", r"$\infty$", r"$\frac{\sqrt{2}}{2 \sqrt{\pi}}$"):
        assert part in text


def test_results_pickle():
    comparison = Comparison([relu(50), relu()])
    copy = pickle.loads(pickle.dumps(comparison))
    assert copy == comparison
    assert copy[0].to_json() == relu(50).to_json()


def test_an_empty_comparison_is_bad_input():
    with pytest.raises(InputError, match="at least one"):
        Comparison([])


def test_a_comparison_is_one_latex_table_with_symbols_and_marks():
    text = Comparison([relu(activation="x if x >= 0 else 0"), relu(g1=certified("0.25", 2))]).to_latex()
    assert text.count(r"\begin{tabular}") == 1
    assert r"$g_1$ & $0.5$\textsuperscript{$\ast$} & $0.25$\textsuperscript{$\dagger$} \\" in text
    assert all(part in text for part in (r"\geq", r"$\infty$", r"$\dagger$~certified"))
    assert "guarantee" not in text
