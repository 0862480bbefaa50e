"""`python -m plyground` is the `plyground` command."""

import sys

from plyground.cli import main

if __name__ == "__main__":
    sys.exit(main())
