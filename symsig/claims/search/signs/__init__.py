"""The search for a proof that one expression keeps a sign on a region."""
