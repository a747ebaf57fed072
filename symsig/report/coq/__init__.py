"""A decided claim as a file for Coq and CoqInterval. Nothing here is trusted: Coq checks the file afresh."""
