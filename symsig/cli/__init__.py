"""The command line: one module for each command, registered in `main`.

A command imports the mathematics inside its function, so that `--help` starts without sympy.
"""
