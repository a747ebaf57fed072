"""The result of `derive`."""
