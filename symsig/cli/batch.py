"""The output of `symsig signature --from`: each row is written as it arrives, and the document is always closed."""

import signal
import sys
import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import replace

from symsig.cli.command import Status
from symsig.cli.formula_file import Listed
from symsig.cli.options import Format
from symsig.cli.output import progress_bar, tell
from symsig.coordinates.signature.result import Only
from symsig.report.signatures.results import Row
from symsig.report.signatures.streams import stream_for


def write_rows(
    rows: Generator[Row, None, None], listed: Sequence[Listed], total: int, form: Format, digits: int, only: Only = None
) -> Status:
    """In the status, a failure of symsig's own outranks bad input, and that outranks what is unknown."""
    stream, interrupts = stream_for(form, digits, any(each.name for each in listed), only), _Interrupts()
    done = refused = undecided = failed = 0
    # On a terminal, the rows themselves show the progress.
    bar = nullcontext(lambda stage, fraction: None) if sys.stdout.isatty() else progress_bar()
    with interrupts.held(), closing(rows), bar as progress:
        _write(stream.opening())
        try:
            while (row := interrupts.next_of(rows)) is not None:
                row = replace(row, line=listed[row.index].line, name=listed[row.index].name or None)
                _write(stream.row(row, is_first=not done))
                done += 1
                refused += row.error is not None
                failed += row.failure is not None
                undecided += row.error is None and not row.is_decided
                tell_about(row)
                progress(f"{done:,} of {total:,}", done / total)
        except KeyboardInterrupt:
            tell("note", f"interrupted after {done:,} of {total:,} rows")
            raise
        finally:
            _write(stream.closing())
    if refused or undecided:
        subject = "coordinate" if only is None else "quantity"
        tell("note", f"of {total:,} rows, {refused:,} had bad input and {undecided:,} an unknown {subject}")
    if failed:
        return Status.FAILED
    return Status.BAD_INPUT if refused else Status.UNKNOWN if undecided else Status.DONE


def _write(text: str) -> None:
    sys.stdout.write(text)
    sys.stdout.flush()


def tell_about(row: Row) -> None:
    place = "" if row.line is None else f"line {row.line}: "
    if row.error is not None:
        tell("error", place + row.error)
    elif row.failure is not None:
        tell("error", f"{place}symsig itself failed on {row.activation[:60]}: {row.failure}")
    elif row.unknown:
        tell("note", place + row.unknown_note)


class _Interrupts:
    """Ctrl-C and SIGTERM take effect only while a row is awaited, so none is cut in half. A second one acts at once."""

    def __init__(self) -> None:
        self._is_waiting = self._has_come = self._was_raised = False

    @contextmanager
    def held(self) -> Iterator[None]:
        signals = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
        before = {number: signal.signal(number, self._handle) for number in signals}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    def _handle(self, number: int, frame: object) -> None:
        is_second, self._has_come = self._has_come, True
        if self._is_waiting or is_second:
            self._was_raised = True
            raise KeyboardInterrupt

    def next_of(self, rows: Generator[Row, None, None]) -> Row | None:
        """An interrupt goes through the batch, which first hands out the rows that are finished."""
        self._is_waiting = True
        try:
            if self._has_come and not self._was_raised:
                self._was_raised = True
                return rows.throw(KeyboardInterrupt)
            return next(rows, None)
        finally:
            self._is_waiting = False
