"""The verifier. It alone says that a claim is proved or refuted, from the claim as typed and a certificate.

It uses the parser, name resolution and interval arithmetic, and neither sympy nor any search. docs/certificates.md has
the format, and the argument behind each step.
"""
