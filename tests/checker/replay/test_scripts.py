"""Scripts as people save them, and scripts that are malformed, empty, oversized or scrambled."""

import os
import random
import re

import pytest

from symsig import InputError, check
from symsig.checker.elaboration.scripts import MAX_BLOCK_LINES, MAX_CHARACTERS
from symsig.checker.replay.shipped import shipped_scripts
from tests.checker.replaying import outcomes

CLEAN = """format 1
import gaussian
theorem bounded
  function phi
  assume bound: for all x: abs(phi(x)) <= 1
  show E[phi(G)] <= 1
  example phi = 0
  qed by bound, expect(phi(G) <= 1)
"""
SPELLINGS = {
    "CRLF and a byte order mark": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "blank lines and tabs": CLEAN.replace("\n  ", "\n\n\t"),
    "Unicode maths": CLEAN.replace("phi", "φ").replace("<=", "≤").replace("for all ", "∀"),
    "capitals": CLEAN.replace("theorem", "Theorem").replace("assume", "ASSUME").replace("for all", "For All"),
    "no version and no last newline": CLEAN.removeprefix("format 1\n").rstrip(),
}


@pytest.mark.parametrize("kind", SPELLINGS)
def test_a_script_reads_the_same_however_it_is_saved(kind, tmp_path):
    (tmp_path / "saved.proof").write_bytes(SPELLINGS[kind].encode())
    assert [(outcome.name, outcome.verdict) for outcome in check(tmp_path)] == [("bounded", "proved")]


BAD = {
    "empty": ("", "holds no theorem"),
    "only comments": ("# nothing\n\n", "holds no theorem"),
    "a later format": ("format 2\ntheorem t\n show true", "has format 2"),
    "a mistyped keyword": ("theorm t\n show true", r":1: .*Did you mean theorem\?"),
    "no conclusion": ("theorem t\n real x", "no 'show' line"),
    "two conclusions": ("theorem t\n show true\n show false", ":3: .*second 'show'"),
    "a late hypothesis": ("theorem t\n show false\n have true\n assume false", ":4: .*before the steps"),
    "an open bracket": ("theorem t\n show (1 < 2", ":2: "),
    "a missing import": ("import nowhere\ntheorem t\n show true", "no nowhere.proof"),
    "one name twice": ("theorem t\n show true\ntheorem t\n show true", ":3: t is the name of"),
    "code": ("theorem t\n show __import__('os').system('true') == 0\n qed by )", ":[23]: "),
    "too long": ("#" * (MAX_CHARACTERS + 1), "passes the limit"),
    "too many lines": ("theorem t\n show true\n" + " have true\n" * MAX_BLOCK_LINES, "passes the limit"),
    "too deep": ("theorem t\n show " + "not (for all x: " * 300 + "true" + ")" * 300, "nest|deep"),
}


@pytest.mark.parametrize("kind", BAD)
def test_a_malformed_script_gets_a_clear_error(kind, tmp_path):
    text, message = BAD[kind]
    (tmp_path / "bad.proof").write_text(text)
    with pytest.raises(InputError, match=message):
        check(tmp_path / "bad.proof")


def test_a_file_that_is_not_text_or_not_there_is_named(tmp_path):
    (tmp_path / "wide.proof").write_text(CLEAN, encoding="utf-16")
    for name, message in (("wide.proof", "not UTF-8"), ("none.proof", "Cannot read")):
        with pytest.raises(InputError, match=message):
            check(tmp_path / name)


def test_a_formula_that_doubles_at_each_line_is_given_up():
    doubling = "".join(f" let t{n + 1} = t{n}*t{n} + t{n}\n" for n in range(60))
    (outcome,) = outcomes(f"theorem t\n real t0\n{doubling} show t60 == t60")
    assert (outcome.verdict, "size limit" in outcome.failure.message) == ("unknown", True)


def test_an_example_that_makes_a_hypothesis_too_large_leaves_its_block_unknown():
    nested = "f(" * 10 + "1" + ")" * 10
    script = f"theorem t\n function f\n assume {nested} > 0\n show 1 > 0\n example f(x) = x^4 + x\n"
    large, after = outcomes(script + "theorem after\n show 2 > 1")
    assert (large.verdict, "size limit" in large.failure.message, after.verdict) == ("unknown", True, "proved")


def test_a_scrambled_script_never_crashes_and_never_proves_a_falsehood():
    """SYMSIG_FUZZ=5000 makes it a longer run."""
    generator, verdicts = random.Random(0), set()
    texts = [path.read_text("utf-8") for path in shipped_scripts() if path.stem in ("stein", "calculus", "limits")]
    blocks = [block for text in texts for block in re.findall(r"^theorem .*?(?=\n\n|\Z)", text, re.M | re.S)]
    for _ in range(int(os.environ.get("SYMSIG_FUZZ", 100))):
        head, _, body = generator.choice(blocks).partition("\n")
        tokens, others = (re.findall(r"\w+|\s+|.", text) for text in (body, generator.choice(blocks)))
        for _ in range(generator.randint(1, 2)):
            place = generator.randrange(len(tokens))
            tokens[place : place + generator.randint(0, 1)] = generator.sample(others, generator.randint(0, 1))
        false = re.sub(r"^( *show) .*", r"\1 1 == 0", "".join(tokens), flags=re.M)
        try:
            found = outcomes(f"import stein\n{head}_scrambled\n{''.join(tokens)}\ntheorem absurd\n{false}")
        except InputError:
            verdicts.add("malformed")
            continue
        verdicts.add(found[0].verdict)
        assert found[-1].verdict != "proved"
    assert verdicts >= {"malformed", "rejected", "proved"}
