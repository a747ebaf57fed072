"""Tables and lists of formulas are read as they were meant, or refused with the cause."""

import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from typer.testing import CliRunner

import symsig
from symsig.activation.reading.sources import read
from symsig.cli.formula_file import read_formulas
from symsig.cli.main import app


@pytest.fixture
def file_of(tmp_path):
    def saved(text):
        (tmp_path / "f").write_bytes(text.encode())
        return read_formulas(str(tmp_path / "f"))

    return saved


@pytest.mark.parametrize(
    "text",
    [
        'name,formula\na,2*x\n3,"max(x, 0)"\n',
        "```csv\nname,formula\na,2*x\n3,max(x,0)\n```",
        "\ufeffName ; FORMULA;;\r\n\r\na; 2*x;;\r\n;;\r\n3;max(x, 0);;\r\n",
        "formula\tlabel\n2*x\ta\n# none\nmax(x, 0)\t3\n",
        '"name", "formula"\n"a", "2*x"\nname,formula\n"3", "max(x, 0)"\n',
    ],
)
def test_a_table_gives_its_formulas_and_names(text, file_of):
    file = file_of(text)
    assert ([(each.name, each.formula) for each in file.formulas], file.notes) == (
        [("a", "2*x"), ("3", "max(x, 0)")],
        [],
    )


def test_a_cell_may_hold_several_lines_and_a_header_may_stand_alone(file_of):
    file = file_of('name,formula\nf,"def f(x):\n    return x"\ng,tanh\n')
    assert file.formulas == [(2, "def f(x):\n    return x", "f"), (4, "tanh", "g")]
    assert file_of("Formula\nmax(x, 0)").formulas == [(2, "max(x, 0)", None)]


def test_what_is_left_out_or_doubtful_gets_a_note(file_of):
    file = file_of("Candidates\n#,formula,year\n1,tanh,2020\n2,relu,2021")
    assert [each.formula for each in file.formulas] == ["tanh", "relu"]
    assert [word in note for word, note in zip(("line 1", "#", "year"), file.notes, strict=True)] == [True] * 3
    assert "minus" in file_of("- tanh(x)\n- x").notes[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("formula,sigma\ntanh,2", "setting"),
        ("formula,α\nelu,2", "setting"),
        ("formula,formula\nx,x", "exactly one"),
        ("name,formula\na,0,5*x", "line 2: it has more cells"),
        ("name,formula\n", "no formula"),
        ("1. tanh(x)\n2. relu(x)", "numbered"),
        ("0 x\n1 tanh(x)\n2 relu(x)", "numbered"),
        ("1) tanh(x)\n2) relu(x)", "numbered"),
        ("1.x^2\n2.x^3", "numbered"),
        ("1\ttanh(x)\n2\t-x", "numbered"),
        ("gelu  x*Phi(x)\nrelu  max(x, 0)", "columns"),
    ],
)
def test_a_file_that_would_be_misread_is_refused(text, cause, file_of):
    with pytest.raises(symsig.InputError, match=cause):
        file_of(text)


@pytest.mark.parametrize("text", ["1 + x\n2 + x", "1*x\n2*x", "1.5x\n2.5x", "2 tanh(x)\n3 tanh(x)", "1x\n2x"])
def test_numbers_that_belong_to_the_formulas_stay(text, file_of):
    assert [each.formula for each in file_of(text).formulas] == text.split("\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *(
            (text, "tab")
            for text in ("2\ttanh(x) + 1", "relu\tmax(x, 0)", "1\t-tanh(x)", "gelu\t(x + 1)/2", "x \t |x|")
        ),
        *((text, "number of a line") for text in ("3. tanh(x)", "(3) x", "[1] -x", "x tanh(x)  (3)", "x^2 (2.1)")),
    ],
)
def test_a_cell_or_a_number_beside_one_formula_is_refused(text, cause):
    with pytest.raises(symsig.InputError, match=cause):
        read(text)


@pytest.mark.parametrize("text", ["3\t*\tx", "3. * x", "def f(x):\n\treturn\t3*x", "\t3 x\t", "(3)*x", "(3\n\t*x)"])
def test_tabs_and_points_elsewhere_are_harmless(text):
    assert read(text).formula == "3*x"


def test_a_batch_shows_each_name_and_what_it_read(monkeypatch):
    def run(form):
        words = ["signature", "--from", "-", "--format", form]
        return CliRunner().invoke(app, words, input="name\tformula\nmine\t2 x²").stdout

    monkeypatch.setattr("symsig.api.parallel.batches.Workers", lambda count, seconds: ThreadPoolExecutor(count))
    assert run("table").splitlines()[1].split()[:5] == ["2", "mine", "2", "x²", "2*x^2"]
    assert {(row["name"], row["formula"]) for row in csv.DictReader(io.StringIO(run("csv")))} == {("mine", "2*x^2")}
    assert symsig.loads(run("json"))[0].name == "mine"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_argument_is_read_from_a_file(tmp_path, encoding):
    (tmp_path / "term").write_bytes("# a table\r\ninterp(0.5, [0,\r\n 1], [2, 4])\r\n\r\n".encode(encoding))
    result = CliRunner().invoke(app, ["eval", f"@{tmp_path / 'term'}", "--format", "json"])
    assert json.loads(result.stdout)["exact"] == "3"


def test_a_claim_is_read_from_standard_input_and_a_missing_file_is_named():
    assert CliRunner().invoke(app, ["prove", "@-"], input="relu(x) > 0\n").exit_code == 1
    missing = CliRunner().invoke(app, ["signature", "relu", "@no such table"])
    assert missing.exit_code == 2
    assert "Cannot read 'no such table'" in missing.stderr


def test_a_pasted_decorator_is_no_file():
    assert CliRunner().invoke(app, ["signature", "@jax.jit\ndef f(x): return x", "--only", "m1"]).exit_code == 0


def test_a_long_list_is_abridged_for_reading_only():
    result = symsig.evaluate(f"polyval({list(range(1, 201))}, 1)")
    assert "[1, 2, 3, ... 196 more ..., 200]" in result.to_text()
    assert all("99, 100, 101" in text for text in (result.to_csv(), result.to_json()))


@pytest.mark.parametrize("command", ["eval", "solve", "derive"])
def test_the_help_keeps_the_brackets_of_a_mean(command):
    assert '"E[' in CliRunner().invoke(app, [command, "--help"], env={"COLUMNS": "200"}).stdout
