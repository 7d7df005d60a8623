"""The same as ``mmvcod test``."""

import sys

from mmvcod.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["test", *sys.argv[1:]]))
