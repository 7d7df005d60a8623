"""Layouts, pairing, splits, lists, checks and statistics, without torch."""
