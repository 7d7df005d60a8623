"""Video camouflaged object detection for MMSegmentation."""

__version__ = "0.1.0"
