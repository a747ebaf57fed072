"""Where a smooth function vanishes, and its signs in between."""
