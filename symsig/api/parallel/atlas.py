"""Computes the atlas, each engine in processes of its own, so that neither sees what the other has cached."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from symsig.activation import Activation
from symsig.api.derivations import derive
from symsig.api.networks.fixed_points import critical
from symsig.api.parallel.batches import MOST_JOBS, whole_number
from symsig.api.parallel.cross_check import Disagreement, contradictions, count_decided, paired, paired_entries
from symsig.api.parallel.workers import Workers, some_done
from symsig.api.signatures import Progress, signature
from symsig.arithmetic.engines import engine_named
from symsig.coordinates import Request
from symsig.coordinates.signature import gaussian_values
from symsig.errors import InputError, Undecided
from symsig.language.names.catalogue import Entry, entries
from symsig.language.names.moments import MOMENTS
from symsig.report.atlas.entries import Atlas, Data, Finding, entry_data, findings, label
from symsig.report.signatures.signature_data import SCHEMA
from symsig.runtime.budget import Budget
from symsig.version import __version__

SIGMAS = ("0.5", "1", "2")
ENGINES = ("flint", "mpmath")

_RESULTS = 2 * len(SIGMAS) + 2  # of one activation, each with a time limit of its own
_GRACE = 60


@dataclass(frozen=True)
class _Settings:
    digits: int
    engine: str
    timeout: float
    is_checked: bool


@dataclass(frozen=True)
class _Survey:
    """An entry of the atlas. `integrals` are its exact moments once more, by quadrature."""

    entry: Data
    integrals: dict[str, Finding]


def atlas(
    names: Sequence[str] = (),
    digits: int = 100,
    engine: str = "auto",
    *,
    cross_check: bool = False,
    jobs: int | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Atlas:
    """The atlas of the named activations, or of all. With `cross_check`, raises `Disagreement` unless both agree."""
    request = Request.of(1, 0, digits, engine, timeout)
    chosen, count = entries_named(names), whole_number(jobs, "jobs", 1, MOST_JOBS)
    main = request.engine.name
    engines = [main, *(engine_named(other).name for other in ENGINES if cross_check and other != main)]
    surveys: dict[tuple[str, str], _Survey] = {}
    for each in engines:
        settings = _Settings(digits, each, request.seconds, cross_check)
        with Workers(count, _RESULTS * request.seconds + _GRACE) as workers:
            pending = {workers.submit(_survey, entry, settings): entry.name for entry in chosen}
            while pending:
                for future in some_done(pending):
                    name = pending.pop(future)
                    surveys[each, name] = future.result()
                    if progress:
                        progress(f"{name} on {each}", len(surveys) / len(engines) / len(chosen))
    compared = _compared(surveys, [entry.name for entry in chosen]) if cross_check else None
    return Atlas(
        {
            "schema": SCHEMA,
            "symsig": __version__,
            "digits": digits,
            "engine": main,
            "cross_check": None if compared is None else {"engines": list(ENGINES), "compared": compared},
            "activations": {entry.name: surveys[main, entry.name].entry for entry in chosen},
        }
    )


def entries_named(names: Sequence[str]) -> list[Entry]:
    known = {spelling: entry for entry in entries() for spelling in (entry.name, *entry.aliases)}
    for name in names:
        if name.strip().lower() not in known:
            raise InputError(f"The atlas is of named activations, and {name[:40]!r} is none. symsig list shows them.")
    return list(dict.fromkeys(known[name.strip().lower()] for name in names) or entries())


def _survey(entry: Entry, settings: _Settings) -> _Survey:
    activation, digits, engine, timeout = Activation(entry.name), settings.digits, settings.engine, settings.timeout
    signatures = [signature(activation, sigma, 0, digits, engine, timeout=timeout) for sigma in SIGMAS]
    derived = derive(entry.formula, engine=engine, timeout=timeout)
    data = entry_data(entry, derived, signatures, critical(activation, None, digits, engine, timeout=timeout))
    integrals: dict[str, Finding] = {}
    for sigma, found in zip(SIGMAS, signatures, strict=True) if settings.is_checked else ():
        exact = [name for name in MOMENTS if getattr(found, name).kind == "exact"]
        with suppress(Undecided):
            Budget(timeout).attempt(partial(integrals.update, _integrals(activation, exact, sigma, settings)))
    return _Survey(data, integrals)


def _integrals(
    activation: Activation, names: Sequence[str], sigma: str, settings: _Settings
) -> Iterator[tuple[str, Finding]]:
    """A closed form is evaluated without an engine, so comparing it with itself would show nothing."""
    request = Request.of(sigma, 0, settings.digits, settings.engine)
    for name, value in gaussian_values.moments(activation, names, request) if names else ():
        yield label(name, sigma), value


def _compared(surveys: dict[tuple[str, str], _Survey], names: Sequence[str]) -> int:
    """How many findings both engines decided."""
    count, faults = 0, []
    for name in names:
        pairs = paired_entries(*(surveys[engine, name].entry for engine in ENGINES))
        count += count_decided(pairs)
        found = list(contradictions(pairs, ENGINES))
        for engine in ENGINES:
            survey, sources = surveys[engine, name], ("its closed form", f"quadrature on {engine}")
            found += contradictions(paired(findings(survey.entry), survey.integrals), sources)
        faults += [f"{name}: {fault}" for fault in found]
    if faults:
        raise Disagreement("\n".join(["the cross-check failed", *faults]))
    return count
