"""Binary numbers as decimal text and as floats, rounded in a stated direction."""
