"""`python -m fsr` is the same as `fsr`."""

from fsr.cli import main

if __name__ == "__main__":
    main()
