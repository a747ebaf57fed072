"""The names of the language: mathematical functions, the catalogue, and each framework's conventions."""
