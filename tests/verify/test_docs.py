"""docs/certificates.md names every step, and gives the true size of what is trusted."""

import json
import re
import subprocess
import sys

import pytest

from symsig.verify.rules import steps
from tests import transcripts

PAGE = (transcripts.DOCS / "certificates.md").read_text("utf-8")


def test_every_step_and_lemma_is_described():
    kinds = [kind.__name__.lower() for base in (steps.Step, steps.Lemma) for kind in base.__subclasses__()]
    assert [kind for kind in kinds if f"`{kind}`" not in PAGE] == []


def test_the_sizes_are_those_of_the_modules_that_a_verdict_loads():
    code = (
        "import json, sys, symsig.verify.certificates\n"
        "print(json.dumps({name: len(open(m.__file__, 'rb').readlines()) for name, m in sys.modules.items()"
        " if name.startswith('symsig.')}))"
    )
    lines = json.loads(subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout)
    listed = {"errors", "version"}
    for parts, size in re.findall(r"^\| (`symsig/[^|]*) \| ([\d,]+) \|", PAGE, re.M):
        listed |= (packages := set(re.findall(r"`symsig/(\w+)`", parts)))
        total = sum(count for name, count in lines.items() if name.split(".")[1] in packages)
        assert total == pytest.approx(int(size.replace(",", "")), rel=0.1), parts
    assert {name.split(".")[1] for name in lines} == listed
