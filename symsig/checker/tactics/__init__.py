"""The search for proofs of single steps. Nothing here is trusted: every theorem comes from a rule of the kernel."""
