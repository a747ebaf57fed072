"""`symsig list`."""

from symsig.cli import options
from symsig.cli.output import show


def catalogue(form: options.FormatOption = options.Format.TABLE) -> None:
    """The named activations, with their formulas, parameters and framework names."""
    from symsig.report.catalogue import Catalogue

    show(Catalogue(), form)
