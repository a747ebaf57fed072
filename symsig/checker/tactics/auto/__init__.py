"""`by auto`: a search for the reasons of a step. It is not trusted: each theorem comes from the kernel."""
