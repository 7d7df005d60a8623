"""Labelling footage with SAM 2, and sharpening a detector's maps with it."""

# ruff: noqa: E402
from mmvcod.errors import require_framework

require_framework()

from mmvcod.annotation.annotate import annotate
from mmvcod.annotation.folder import AnnotationFolder
from mmvcod.sam.refiner import Refiner

__all__ = ["AnnotationFolder", "Refiner", "annotate"]
