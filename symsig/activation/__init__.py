"""Activations: reading a formula or a catalogue name, and splitting it into analytic pieces."""

from symsig.activation.function import Activation

__all__ = ["Activation"]
