"""The search for a cover or a witness. Nothing here is trusted."""
