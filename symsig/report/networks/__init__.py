"""The results of the commands about networks."""
