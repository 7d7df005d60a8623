"""The same as ``mmvcod train``."""

import sys

from mmvcod.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
