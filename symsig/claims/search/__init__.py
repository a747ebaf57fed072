"""The search for a proof or a witness. Nothing here is trusted: the verifier checks whatever it proposes."""
