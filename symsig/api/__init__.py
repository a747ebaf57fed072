"""The public functions, one module for each command. Each checks all of its input before any long work."""
