"""What a computation may spend, and how it is stopped."""
