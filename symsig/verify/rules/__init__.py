"""The steps of a proof, and the argument that the verifier carries out for each."""
