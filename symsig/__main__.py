"""`python -m symsig` is the `symsig` command."""

from symsig.cli.main import main

if __name__ == "__main__":
    main()
