"""The signature of an activation: nine coordinates, its class and its properties."""

from symsig.coordinates.request import Request
from symsig.coordinates.signature.assembly import compute

__all__ = ["Request", "compute"]
