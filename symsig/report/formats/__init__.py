"""One writer for each output format. None knows what it writes about."""
