"""`symsig.verify`, and saving a certificate. Nothing here loads sympy."""

from __future__ import annotations

import numbers
import os
from pathlib import Path

from symsig.errors import InputError, Undecided
from symsig.report.verifications import Verification
from symsig.runtime.budget import Budget
from symsig.runtime.files import write_whole
from symsig.verify import certificates
from symsig.verify.certificates import MAX_BYTES, Certificate

File = str | os.PathLike[str]

_SECONDS = 60


def verify(certificate: File | Certificate, *, timeout: float | None = None) -> Verification:
    """Checks a certificate, given as a file or as the `certificate` of a result. It is "verified" or "rejected".

    One that is not checked within `timeout` seconds is rejected. A file that cannot be read raises `InputError`.
    """
    if timeout is not None and (isinstance(timeout, bool) or not isinstance(timeout, numbers.Real) or not timeout > 0):
        raise InputError(f"timeout is {str(timeout)[:40]!r}. Type a positive number of seconds, such as 30.")
    content = certificate.to_json() if isinstance(certificate, Certificate) else _content(certificate)
    claim = None
    try:
        data = certificates.document(content)
        claim = data["claim"]
        judgement = Budget(float(timeout or _SECONDS)).attempt(lambda: certificates.read(data).judgement())
    except Undecided as fault:
        return Verification("rejected", claim, reason=str(fault))
    return Verification("verified", claim, judgement.assumed)


def _content(file: File) -> bytes:
    """No more is read than it takes to see that the file is too large."""
    try:
        with _path(file).open("rb") as stream:
            return stream.read(MAX_BYTES + 1)
    except OSError as failure:
        raise InputError(f"Cannot read {str(file)[:200]!r}: {failure.strerror or failure}.") from None


def _path(file: File) -> Path:
    if not isinstance(file, str | os.PathLike) or "\0" in str(file):
        raise InputError(f"A certificate is named by the path of its file, and not by a {type(file).__name__}.")
    return Path(file)


def destination(file: File) -> Path:
    """Refuses a place where a certificate could not go, or would replace something else, before any work is done."""
    path = _path(file)
    if os.path.isdir(path) or not os.path.isdir(path.parent):
        raise InputError(f"Cannot write {str(file)[:200]!r}: give the name of a file in a folder that exists.")
    if os.path.isfile(path) and (content := _content(path)).strip():
        try:
            certificates.document(content)
        except Undecided:
            raise InputError(f"{str(file)[:200]!r} exists, and is no certificate. Choose another name.") from None
    return path


def save(certificate: Certificate | None, path: Path | None) -> None:
    if certificate and path:
        write_whole({path: certificate.to_json().encode()})
