"""Signatures as tables, data and streams, and read back from saved JSON."""
