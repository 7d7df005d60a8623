"""Decode heads: a feature pyramid in, logits out."""
