"""`symsig.batch`: many signatures, each of which succeeds or fails by itself."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, takewhile
from typing import TYPE_CHECKING, Any

from symsig.activation import Activation
from symsig.activation.reading.parameter_names import one_by_one
from symsig.activation.reading.sources import Reading, given_values, read
from symsig.api.parallel.workers import WorkerCrashed, WorkerLost, Workers, some_done
from symsig.api.signatures import (
    Act,
    Numeric,
    estimator_named,
    is_several,
    reading_terms,
    require_used,
    several,
    share_of,
    with_terms,
)
from symsig.coordinates import Request, compute
from symsig.coordinates.signature.result import selection
from symsig.errors import InputError, Undecided, summary
from symsig.language.python_numbers import scalar
from symsig.report.signatures.results import Row
from symsig.runtime import interrupts
from symsig.runtime.precision import own_precision

if TYPE_CHECKING:
    from symsig.estimate.methods import Method

MOST_JOBS = 1024

_WINDOW = 256
_GRACE = 20  # seconds, beyond its time limit, in which a row's process must have started and answered


@dataclass(frozen=True)
class _Task:
    """All that a worker needs. It pickles, since a callable was read beforehand. `blank` is the row before any work."""

    act: str | Reading
    parameters: Mapping[str, Numeric]
    sigma: Numeric
    mean: Numeric
    timeout: float
    method: Method | None
    blank: Row

    @own_precision
    def __call__(self) -> Row:
        blank = self.blank
        try:
            shared = share_of(self.act, self.parameters) if isinstance(self.act, str) else None
            activation = Activation(self.act, shared or None)
        except InputError as error:
            return blank.refused(error)
        settings = (self.sigma, self.mean, blank.digits, blank.engine)
        found = compute(activation, *settings, timeout=self.timeout, method=self.method, only=blank.only, kind=Row)
        return replace(found, index=blank.index)


@reading_terms
def batch(
    acts: Iterable[Act],
    sigma: Numeric | Iterable[Numeric] = 1,
    mean: Numeric = 0,
    digits: int = 15,
    engine: str = "auto",
    *,
    executor: Executor | None = None,
    jobs: int | None = None,
    ordered: bool = False,
    window: int | None = None,
    only: str | Iterable[str] | None = None,
    parameters: Mapping[str, Numeric] | None = None,
    timeout: float | None = None,
    method: str = "certified",
    nodes: int | None = None,
    samples: int | None = None,
    seed: int | None = None,
) -> Generator[Row, None, None]:
    """The signature of each activation at each sigma, as each finishes, or with `ordered` in the order given.

    The work runs on `executor`, or else on `jobs` processes (one by default). At most `window` rows are taken from
    `acts` ahead of those handed out, so memory stays flat. A row's `index` is the place of its activation in `acts`.

    A bad setting raises `InputError` at once. A bad activation gives a row with an `error`, and a crash or a hang
    gives one whose values are unknown, with a `failure` if the fault is symsig's. Closing the generator cancels the
    rest.
    """
    if executor is not None and not isinstance(executor, Executor):
        raise InputError("executor must be a concurrent.futures.Executor. For Dask, give client.get_executor().")
    if executor is not None and jobs is not None:
        raise InputError("The executor decides how many jobs run. Give either executor or jobs.")
    count = whole_number(jobs, "jobs", 1, MOST_JOBS)
    ahead = whole_number(window, "window", max(_WINDOW, 2 * count), 10**6)
    requests = [(each, Request.of(each, mean, digits, engine, timeout)) for each in several(sigma)]
    if not requests:
        raise InputError("There is no sigma. Give at least one.")
    estimator, parameters = estimator_named(method, nodes, samples, seed), one_by_one(parameters or {})
    names = selection(only)
    acts = acts if is_several(acts) else several(acts)
    _check_parameters(acts, parameters)

    def tasks() -> Iterator[_Task | Row]:
        for index, act in enumerate(acts):
            portable = _portable(with_terms(act, digits, engine, timeout), parameters)
            for each, request in requests:
                blank = Row.blank(index, _label(act, portable), request, names)
                if isinstance(portable, InputError):
                    yield blank.refused(portable)
                else:
                    yield _Task(portable, parameters, scalar(each), scalar(mean), request.seconds, estimator, blank)

    def rows() -> Generator[Row, None, None]:
        if executor is not None:
            yield from _streamed(executor, tasks(), ahead, ordered)
            return
        with Workers(count, 1.2 * requests[0][1].seconds + _GRACE) as workers:
            yield from _streamed(workers, tasks(), ahead, ordered)

    return rows()


def whole_number(given: object, name: str, default: int, most: int) -> int:
    if given is None:
        return default
    if isinstance(given, bool) or not isinstance(given, numbers.Integral) or not 1 <= int(given) <= most:
        raise InputError(f"{name} must be a whole number from 1 to {most:,}.")
    return int(given)


def _check_parameters(acts: Iterable[Act], parameters: Mapping[str, Numeric]) -> None:
    """A misspelt name would leave a default in place. That can be seen beforehand only in a sequence."""

    def shares() -> Iterator[Mapping[str, Numeric]]:
        for act in acts:
            with suppress(InputError):
                yield share_of(act, parameters)

    given_values(parameters)
    if isinstance(acts, Sequence):
        require_used(parameters, shares())


def _portable(act: Act, parameters: Mapping[str, Numeric]) -> str | Reading | InputError:
    if isinstance(act, str):
        if (place := act.find("\ufffd")) >= 0:
            return InputError("This character was lost in decoding. Save the file as UTF-8.", act, (place, place + 1))
        return act
    try:
        return act.reading if isinstance(act, Activation) else read(act, share_of(act, parameters))
    except InputError as error:
        return error


def _label(act: Act, portable: str | Reading | InputError) -> str:
    if isinstance(portable, InputError):
        return str(getattr(act, "__name__", act))
    return portable if isinstance(portable, str) else portable.source


def _streamed(executor: Executor, tasks: Iterator[_Task | Row], window: int, ordered: bool) -> Iterator[Row]:
    """Submits one task at a time, and in between hands out what has finished, since `tasks` may be slow."""
    pending: dict[Future[Row], Row] = {}

    def finished(in_order: bool) -> Iterator[Row]:
        with interrupts.postponed():
            done = list(takewhile(_is_done, pending) if in_order else filter(_is_done, pending))
        for future in done:
            with interrupts.postponed():
                row = _outcome(future.result, pending[future])
            del pending[future]  # no call stands between this and the yield, so Ctrl-C cannot lose the row
            yield row

    def wait_for_one() -> None:
        some_done(islice(pending, 1 if ordered else None))

    try:
        for task in tasks:
            if isinstance(task, Row):
                pending[_already(task)] = task
            else:
                with interrupts.postponed():
                    pending[executor.submit(task)] = task.blank
            yield from finished(ordered)
            while len(pending) >= window:
                wait_for_one()
                yield from finished(ordered)
        while pending:
            wait_for_one()
            yield from finished(ordered)
    except (KeyboardInterrupt, Exception):
        yield from finished(in_order=False)
        raise
    finally:
        with interrupts.postponed():
            for future in pending:
                future.cancel()


def _is_done(future: Future[Row]) -> bool:
    return future.done()


def _already(row: Row) -> Future[Row]:
    future: Future[Row] = Future()
    future.set_result(row)
    return future


def _outcome(result: Callable[[], Any], blank: Row) -> Row:
    try:
        return result()
    except WorkerCrashed as failure:
        return blank.failed(str(failure))
    except (WorkerLost, Undecided) as failure:
        return blank.given_up(str(failure))
    except Exception as failure:  # noqa: BLE001 - whatever went wrong costs this row alone
        return blank.failed(f"the work failed with {summary(failure)}")
