"""The release. It stands apart from the package's own module, which every other one lies under."""

__version__ = "0.1.0"
