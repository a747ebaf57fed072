"""docs/frameworks.md runs, and its network does what the page says."""

import subprocess
import sys

import numpy as np

from tests import transcripts
from tests.frameworks.comparison import required

required("torch")


def test_the_measured_variance_follows_the_prediction():
    names = transcripts.check_snippets(transcripts.snippets("frameworks.md"))

    ratios = np.divide(names["measured"], names["predicted"])
    assert len(ratios) == 51 and names["predicted"][0] > 5 * names["predicted"][-1]
    assert np.abs(ratios - 1).max() < 0.15
    assert abs(ratios.mean() - 1) < 0.03


def test_no_framework_is_imported_for_a_function_of_numpy():
    program = "import sys, symsig; symsig.Activation(lambda x: x*(x > 0)); print({'torch', 'jax'} & {*sys.modules})"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "set()\n"
