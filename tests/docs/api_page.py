"""Writes docs/api.md from the signatures and docstrings of the public names: `python -m tests.docs.api_page`."""

import dataclasses
import inspect
import re
import sys
import textwrap

import symsig
from symsig.api.certificates import verify
from symsig.report.formats.document import Report
from tests.transcripts import DOCS

PAGE = DOCS / "api.md"

# `symsig.verify` is also a package, which passes a call on to this function.
PUBLIC = {name: getattr(symsig, name) for name in symsig.__all__ if name != "__version__"} | {"verify": verify}

PREFACE = """\
# Python reference

`python -m tests.docs.api_page` writes this page from the docstrings. [usage.md](usage.md#python) and
[python.md](python.md) have examples.

| argument | takes |
| --- | --- |
| `act` | a name or a [formula](formulas.md), a sympy expression, a [function](python.md), or an `Activation` |
| a number | an integer, a `Fraction`, text such as `"sqrt(2)"`, or a float, which stands for its shortest decimal |
| `parameters` | a dictionary from names to such numbers |
| `digits`, `engine`, `timeout` | what the [options](usage.md#symsig-signature) of those names take |

A class that is marked as a *report* prints as a table, and has `to_text()`, `to_json()`, `to_csv()`, `to_markdown()`,
`to_latex()` and `to_data()`. A class without `symsig.` in its heading is only returned, and is not imported by name."""


def is_ours(member):
    return inspect.isclass(member) and member.__module__.startswith("symsig.")


def escaped(text):
    """Outside code spans, nothing in a docstring is Markdown."""
    return re.sub(r"(`[^`]*`)|([*<\[\]])", lambda found: found[1] or "\\" + found[2], text)


def link(name, title):
    return f"[`{name}`](#{title.replace('.', '').replace(' ', '-').lower()})"


def call(name, function):
    """The call with its defaults, and without `self` or annotations."""
    parameters = inspect.signature(function).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    return f"{name}{inspect.Signature(bare)}"


def result_of(function):
    annotation = function.__annotations__["return"]
    return annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)


def returned_classes(function):
    names = vars(sys.modules[inspect.unwrap(function).__module__])
    for path in re.findall(r"[\w.]+", result_of(function)):
        owner, _, name = path.rpartition(".")
        if is_ours(found := getattr(names.get(owner), name, None) if owner else names.get(name)):
            yield found


def function_entry(name, function):
    result = re.sub(r"\w+\.", "", result_of(function))
    heading = textwrap.fill(f"{call(name, function)} -> {result}", 100, subsequent_indent="    ")
    return [f"### symsig.{name}", f"```text\n{heading}\n```", escaped(inspect.getdoc(function))]


def members(kind, documented):
    """The documented methods and properties, except those of every report and of a base with an entry of its own."""
    skipped = {name for base in (Report, *documented) if base in kind.__mro__[1:] for name in dir(base)}
    found = {name: member for base in reversed(kind.__mro__) if is_ours(base) for name, member in vars(base).items()}
    for name, member in found.items():
        if name.startswith("_") or name in skipped or isinstance(member, classmethod | staticmethod):
            continue
        if hasattr(member, "__get__") and member.__doc__ and name not in fields(kind):
            label = call(name, member) if inspect.isfunction(member) else name
            yield f"- `{label}`: {escaped(' '.join(member.__doc__.split()))}"


def is_bare_descriptor(member):
    return is_ours(type(member)) and hasattr(member, "__get__") and "__doc__" not in getattr(member, "__dict__", ())


def fields(kind):
    names = [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    names += [name for name, member in vars(kind).items() if is_bare_descriptor(member)]
    return [name for name in getattr(kind, "_fields", names) if not name.startswith("_")]


def class_entry(kind, titles):
    bases = [base for base in kind.__mro__[1:] if base in titles]
    own = [name for name in fields(kind) if not any(name in fields(base) for base in bases)]
    facts = [
        *(["A *report*."] if issubclass(kind, Report) else []),
        *(f"It extends {link(base.__name__, titles[base])}." for base in bases[:1]),
        *([f"Fields: {', '.join(f'`{name}`' for name in own)}."] if own else []),
    ]
    is_built_by_callers = "__init__" in vars(kind) and kind in PUBLIC.values() and not (own or facts)
    description = inspect.cleandoc(kind.__doc__ or "")
    return [
        f"### {titles[kind]}",
        f"```text\n{call(kind.__name__, kind)}\n```" if is_built_by_callers else "",
        "" if description.startswith(f"{kind.__name__}(") else escaped(description),  # a dataclass's stand-in
        textwrap.fill(" ".join(facts), 120),
        "\n".join(members(kind, titles)),
    ]


def page():
    functions = {name: member for name, member in PUBLIC.items() if not inspect.isclass(member)}
    titles = {kind: f"class {kind.__name__}" for each in functions.values() for kind in returned_classes(each)}
    titles |= {kind: f"class symsig.{name}" for name, kind in PUBLIC.items() if inspect.isclass(kind)}
    parts = [
        PREFACE,
        "## Functions",
        textwrap.fill(", ".join(link(name, f"symsig.{name}") for name in functions), 120),
        *(part for name, function in functions.items() for part in function_entry(name, function)),
        "## Classes",
        *(part for kind in sorted(titles, key=lambda kind: kind.__name__) for part in class_entry(kind, titles)),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
