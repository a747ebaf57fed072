"""The seeded soundness campaign. `python -m tests.campaign --help` says how to run it at length."""
