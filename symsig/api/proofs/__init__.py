"""The functions about theorems: `check` and `audit`."""
