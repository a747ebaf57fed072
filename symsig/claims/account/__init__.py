"""A verdict in words: its argument, or what is left open."""
