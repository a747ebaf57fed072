"""Name resolution: from a term as typed to one in which every name has its one meaning. No sympy is used."""
