"""Backbones: frames in, a feature pyramid out."""
