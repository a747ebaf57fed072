"""The results of `check` and `audit`."""
