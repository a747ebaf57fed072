"""The value of a closed term, with the quantities and means in it."""
