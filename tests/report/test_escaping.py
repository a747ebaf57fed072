"""User text stays text in every format."""

import csv
import html
import io
import random
import re
import string

import pytest
from markdown_it import MarkdownIt

from symsig.report.formats import latex, markdown, notebook, spreadsheet, terminal
from symsig.report.formats.tables import Formula, Notes, Number, Table


def holding(text):
    return Table(("head",), ((text,),))


def test_the_terminal_shows_markup_as_typed():
    text = "[bold]x[/] :smile: [/oops]"
    assert terminal.write([holding(text)], styled=True).splitlines()[1] == text


@pytest.mark.parametrize("writer", [terminal, markdown, latex, notebook])
def test_control_characters_never_reach_the_output(writer):
    text = "a\x1b[2Jb\x07\r\u202e\x9b\udc80z"
    written = writer.write([holding(text), Notes((text,))]) + spreadsheet.write(holding(text))
    assert written.replace("\n", "").isprintable()
    assert written.count("x1b") == 3


def test_a_markdown_parser_reads_back_any_text():
    parser, chance = MarkdownIt("commonmark").enable(["table", "strikethrough"]), random.Random(0)
    noise = ("".join(chance.choices(string.punctuation + "ab1 ", k=chance.randint(1, 9))).strip() for _ in range(600))
    for text in ["|x|*|x|", "<b>x</b>", "# x", "1. x", "- x", "a_b_ _c_", r"\|", "&amp;", "---", *filter(None, noise)]:
        page = parser.render(markdown.write([holding(text), Notes((text,))]))
        cells = re.findall(r"<(?:td|li)>([^<]*)</(?:td|li)>", page)
        assert list(map(html.unescape, cells)) == [text, text]


def test_html_is_escaped():
    page = notebook.write([holding(Formula("<script>")), Notes(("<script>",))])
    assert "<script>" not in page
    assert page.count("&lt;script&gt;") == 2


def test_latex_is_ascii_with_no_special_character_left_active():
    row = latex.write([holding("[\\input{a} & 5% #_^~$ |σ| 漢")]).splitlines()[4]
    assert row.isascii()
    assert row.startswith("{[}")
    assert r"\sigma" in row
    assert r"\input" not in row
    assert not re.search(r"(?<!\\)[&%#_^~$|]", row)


@pytest.mark.parametrize("text", ["=1+1", "+x", "-x", "@x", " =x", "\t=x", "-1+1", "-1/2"])
def test_a_spreadsheet_runs_no_cell(text):
    assert list(csv.reader(io.StringIO(spreadsheet.write(holding(text)))))[1][0].startswith("'")


@pytest.mark.parametrize("cell", ["-1", "-0.5", "-1.5e-7", Number("-inf"), 'max(x, "0")'])
def test_numbers_and_harmless_text_pass_through_csv(cell):
    assert list(csv.reader(io.StringIO(spreadsheet.write(holding(cell)))))[1] == [cell]


def test_latex_sets_raised_letters_and_fits_long_tables_to_pages():
    assert r"x\ensuremath{^{k}} J\ensuremath{_{i}}" in latex.write([holding("xᵏ Jᵢ")])
    written = latex.write([Table(("name", "why"), tuple((f"row{n}.", "word " * 20) for n in range(30)))])
    assert written.count(r"\begin{tabular}{lp{0.4\linewidth}}") == written.count(r"\end{tabular}") == 3
    assert re.findall(r"row(\d+)", written) == list(map(str, range(30)))


def test_a_notebook_typesets_only_the_formulas_that_symsig_made():
    written = notebook.write([Table(("$a$",), ((Formula("x < 1/2", r"x < \frac{1}{2}"),), (Formula(r"\(typed\)"),)))])
    assert re.findall(r"mathjax_process[^>]*>(.*?)</span>", written) == [r"\(\displaystyle x &lt; \frac{1}{2}\)"]
