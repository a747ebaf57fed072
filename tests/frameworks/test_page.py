"""docs/frameworks.md runs, and its network does what the page says."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np

from tests.frameworks.comparison import required

required("torch")

PAGE = (Path(__file__).parents[2] / "docs" / "frameworks.md").read_text(encoding="utf-8")


def test_the_measured_variance_follows_the_prediction(capsys):
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)), names)
    printed = capsys.readouterr().out
    assert f"# {printed.splitlines()[0]}\n" in PAGE
    assert "unknown" not in printed

    ratios = np.divide(names["measured"], names["predicted"])
    assert len(ratios) == 51 and names["predicted"][0] > 5 * names["predicted"][-1]
    assert np.abs(ratios - 1).max() < 0.15
    assert abs(ratios.mean() - 1) < 0.03


def test_no_framework_is_imported_for_a_function_of_numpy():
    program = "import sys, symsig; symsig.Activation(lambda x: x*(x > 0)); print({'torch', 'jax'} & {*sys.modules})"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "set()\n"
