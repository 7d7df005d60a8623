"""Video camouflaged object detection for MMSegmentation."""

import os

__version__ = "0.2.0"

# torch's idle threads would spin, and two jobs on one machine would then take many
# times as long as one. A short spin still bridges the gap between two layers.
# OpenMP reads these once, when torch is imported.
if "OMP_WAIT_POLICY" not in os.environ:
    os.environ["OMP_WAIT_POLICY"] = "PASSIVE"
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
