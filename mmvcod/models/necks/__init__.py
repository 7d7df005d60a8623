"""Necks: a feature pyramid in, one of the same shapes out."""
