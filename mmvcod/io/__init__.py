"""Frames, masks, video and folder layouts. Nothing here imports torch."""
