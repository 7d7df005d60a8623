"""Video camouflaged object detection for MMSegmentation."""

import os

__version__ = "0.2.0"

# torch's idle threads would spin, and two jobs on one machine would then take many
# times as long as one. OpenMP reads this once, when torch is imported.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
