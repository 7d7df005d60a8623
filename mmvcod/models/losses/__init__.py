"""Losses for one logit a pixel."""
