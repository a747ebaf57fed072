"""The signature of an activation: nine coordinates, its class and its properties."""

from symsig.coordinates.assembly import compute
from symsig.coordinates.request import Request

__all__ = ["Request", "compute"]
