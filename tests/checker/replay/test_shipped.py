"""The shipped scripts: what a released script could import stays reachable, and the general lemmas stand alone."""

import tomllib
from pathlib import Path

import pytest

from symsig.checker.elaboration.scripts import read_script
from symsig.checker.replay.shipped import shipped_folder, shipped_scripts
from tests.checker.replaying import LIBRARY

RELEASED = tomllib.loads((Path(__file__).parent / "released_names.toml").read_text(encoding="utf-8"))


def reachable(script, kind):
    return set(RELEASED[script][kind]).union(*(reachable(other, kind) for other in RELEASED[script]["imports"]))


@pytest.mark.parametrize("script", RELEASED)
def test_an_import_gives_every_name_that_it_gave_when_released(script, tmp_path):
    loaded = LIBRARY.add(read_script(f"import {script}\ntheorem own\n show true", "own.proof"), tmp_path)
    assert reachable(script, "blocks") <= loaded.names.keys()
    assert reachable(script, "definitions") <= loaded.definitions.keys()


def test_each_script_has_one_home_and_the_library_does_not_import_the_paper():
    homes = {path.stem: path.parent.name for path in shipped_scripts()}
    assert len(homes) == len(list(shipped_folder().rglob("*.proof"))) and set(homes.values()) == {"lib", "paper"}
    general = [LIBRARY.load(path).script for path in shipped_scripts() if homes[path.stem] == "lib"]
    assert {homes[name] for script in general for line in script.imports for name in line.names} == {"lib"}
