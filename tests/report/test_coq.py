"""The files for Coq. The test marked `coq` takes a minute, and is left out unless `-m coq` asks for it."""

import re
import shutil
import subprocess

import pytest
from typer.testing import CliRunner

import symsig
from symsig.cli.main import app
from symsig.errors import Undecided
from symsig.report.coq.files import comment
from symsig.report.coq.statements import identifiers

MISH = "mish(x) >= -0.31 for x in [-5, 5]"

THEOREMS = {
    MISH: "forall x : R, -5 <= x <= 5 -> mish x >= -31 / 100",
    "exp(x) >= 1 + x for x in [-1, 1]": "forall x : R, -1 <= x <= 1 -> exp x >= 1 + x",
    "abs(tanh(x)) <= abs(x) for x in [-2, 2]": "forall x : R, -2 <= x <= 2 -> Rabs (tanh x) <= Rabs x",
    "sin(x)/x < 1 for x in (0, 1]": "forall x : R, 0 < x <= 1 -> sin x / x < 1",
    "sin(x) >= 2*x/pi for x in [0, pi/2]": "forall x : R, 0 <= x <= PI / 2 -> sin x >= 2 * x / PI",
    "-0.5 < elu(x, alpha=0.5) <= 3 for x in [-3, 3]": "forall x : R, -3 <= x <= 3 -> -1 / 2 < elu (1 / 2) x <= 3",
    "max(sin(x), cos(x)) > 0.7 for x in [0, 1]": "forall x : R, 0 <= x <= 1 -> Rmax (sin x) (cos x) > 7 / 10",
    "tanh(x) == 2*sigmoid(2*x) - 1 for x in [0, 3]": "forall x : R, 0 <= x <= 3 -> tanh x = 2 * sigmoid (2 * x) - 1",
    "2*x*y <= x^2 + y^2 for 0 <= x <= y <= 1": "forall x y : R, 0 <= x <= y -> y <= 1 -> 2 * x * y <= x ^ 2 + y ^ 2",
    "x^(1/3) < 2.1 and sqrt(x) < 3 for x in [0, 8]": (
        "forall x : R, 0 <= x <= 8 -> power x (1 / 3) < 21 / 10 /\\ sqrt x < 3"
    ),
    "atan(fun) < R for fun in [0, 1], R in [1, 2]": (
        "forall fun_ R_ : R, 0 <= fun_ <= 1 -> 1 <= R_ <= 2 -> atan fun_ < R_"
    ),
    "sqrt(x^2) == abs(x) for x in [-1, 1]": "forall x : R, -1 <= x <= 1 -> sqrt (x ^ 2) = Rabs x",
    "exp(pi) - pi < 20": "exp PI - PI < 20",
    "swish(x) > -0.2 for x in [-5, 5]": "~ (forall x : R, -5 <= x <= 5 -> swish 1 x > -1 / 5)",
}

# Of the real numbers and of classical logic, in Coq's own library. Its machine numbers are axioms too.
LIBRARY_AXIOMS = re.compile(
    r"(ClassicalDedekindReals|FunctionalExtensionality|Classical_Prop|Uint63|PrimInt63|Sint63|PrimFloat|FloatAxioms)\."
)


@pytest.fixture
def coqc(tmp_path):
    if not shutil.which("coqc"):
        pytest.skip("coqc is not installed: the Debian packages are coq and libcoq-interval")

    def compiled(text, name="exported"):
        (tmp_path / f"{name}.v").write_text(text)
        return subprocess.run(["coqc", f"{name}.v"], cwd=tmp_path, capture_output=True, text=True, check=False)

    return compiled


@pytest.mark.parametrize("claim", THEOREMS)
def test_the_theorem_reads_like_the_claim(claim):
    text = symsig.prove(claim).to_coq()
    assert f"Theorem claim : {THEOREMS[claim]}.\n" in text
    assert not re.search(r"Axiom|Admitted|admit|Parameter", text)


@pytest.mark.coq
def test_coq_accepts_each_file_with_the_axioms_of_its_library_alone(coqc):
    """`Print Assumptions` is slow, so it is asked once, of all the theorems."""
    claims = {f"file{index}": claim for index, claim in enumerate(THEOREMS)}
    for name, claim in claims.items():
        run = coqc(symsig.prove(claim).to_coq(), name)
        assert run.returncode == 0, (claim, run.stderr)
    theorems = ", ".join(f"{name}.claim" for name in claims)
    run = coqc(f"Require {' '.join(claims)}.\nDefinition all := ({theorems}).\nPrint Assumptions all.\n")
    assert run.returncode == 0, run.stderr
    heading, *axioms = re.findall(r"^\S+", run.stdout, re.MULTILINE)
    assert heading == "Axioms:"
    assert [name for name in axioms if not LIBRARY_AXIOMS.match(name)] == []


def test_coq_rejects_a_file_whose_bound_is_falsified(coqc):
    """The least value of Mish is -0.3088."""
    run = coqc(symsig.prove(MISH).to_coq().replace("-31 / 100", "-30 / 100"))
    assert run.returncode != 0
    assert "Numerical evaluation failed" in run.stderr


def test_a_name_is_defined_by_the_formula_of_the_catalogue():
    text = symsig.prove(MISH).to_coq()
    assert "Definition softplus (beta x : R) : R := ln (1 + exp (beta * x)) / beta.\n" in text
    assert "Definition mish (x : R) : R := x * tanh (softplus 1 x).\n" in text


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        ("gelu(x) > -0.17 for x in [-3, 3]", "the function erfc"),
        ("mish(x) >= -0.31", "x is not bounded"),
        ("E[tanh(G)^2] < 1", "the quantity E"),
        ("sigmoid'(x) < 1 for x in [0, 1]", "the derivative sigmoid'"),
        ("x^2 < 2 for x in [0, 1] or x in [-1, 0]", "0 <= x"),
    ],
)
def test_what_is_outside_the_fragment_is_named_and_nothing_is_written(claim, cause):
    run = CliRunner().invoke(app, ["prove", claim, "--format", "coq"])
    assert (run.exit_code, run.stdout) == (3, "")
    assert f"outside the Coq fragment: {cause}" in run.stderr


@pytest.mark.parametrize(("claim", "status"), [("pi > 3", 0), ("pi < 3", 1)])
def test_the_command_writes_the_file_and_exits_with_the_verdict(claim, status):
    run = CliRunner().invoke(app, ["prove", claim, "--format", "coq"])
    assert (run.exit_code, run.stdout) == (status, symsig.prove(claim).to_coq())


def test_an_unknown_claim_has_no_file():
    with pytest.raises(Undecided, match="'or' between comparisons"):
        symsig.prove("x > 0 or x <= 0").to_coq()


def test_names_become_distinct_identifiers_that_coq_does_not_reserve():
    names = identifiers(["x", "fun", "α", "alpha", "R", "part_1", "fun_"])
    assert list(names.values()) == ["x", "fun_", "alpha", "alpha_", "R_", "part_1_", "fun__"]


def test_text_cannot_end_a_comment_or_open_one():
    assert comment('a *) Axiom b (*) "c\n') == "a * ) Axiom b ( * ) 'c"
