"""`python -m icdbench`."""

from icdbench.cli import main

main()
