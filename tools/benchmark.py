"""The same as ``mmvcod bench``."""

import sys

from mmvcod.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["bench", *sys.argv[1:]]))
