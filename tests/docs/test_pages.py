"""The pages link to what exists, leave out no page, command or layer, and hold the current docstrings."""

import re
import tomllib

import pytest
from typer.main import get_command

from symsig.cli.main import app
from tests.docs import api_page
from tests.transcripts import DOCS, PAGES, ROOT


def prose(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))


def links(page):
    """Each link within the repository, as its file and its anchor."""
    found = re.findall(r"(?<!\\)\]\(([^)#:]*)(?:#([^)]*))?\)", re.sub(r"(?s)`.*?`", "", prose(page)))
    return [((page.parent / name).resolve() if name else page, anchor) for name, anchor in found]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_a_heading():
    broken = [
        (page.name, target.name, anchor)
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_every_path_that_a_page_names_exists():
    paths = {path for page in PAGES for path in re.findall(r"`((?:symsig|tests|proofs)/[\w/.]*)`", prose(page))}
    paths.discard("symsig/proofs")  # where the wheel has them
    assert [path for path in sorted(paths) if not (ROOT / path).exists()] == []


def test_the_readme_links_every_page():
    linked = {target for target, _ in links(ROOT / "README.md")}
    assert [page.name for page in sorted(DOCS.glob("*.md")) if page.resolve() not in linked] == []


def test_the_usage_page_lists_every_command():
    page = prose(DOCS / "usage.md")
    assert [name for name in get_command(app).commands if f"`{name}`" not in page] == []


def test_the_architecture_page_has_the_layers_that_are_enforced():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    contracts = settings["tool"]["importlinter"]["contracts"]
    (contract,) = [each for each in contracts if each.get("containers") == ["symsig"]]
    table = prose(DOCS / "architecture.md").partition("## Layers")[2].partition("\n## ")[0]
    assert re.findall(r"^\| `(\w+)` \|", table, re.MULTILINE) == re.findall(r"\w+", " ".join(contract["layers"]))


def test_the_api_reference_is_current():
    """`python -m tests.docs.api_page` rewrites it."""
    assert api_page.page() == api_page.PAGE.read_text(encoding="utf-8")


@pytest.mark.parametrize("name", api_page.PUBLIC)
def test_a_public_name_has_a_docstring(name):
    assert api_page.PUBLIC[name].__doc__
