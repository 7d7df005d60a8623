"""Streaming, the inferencer, results on disk, and export."""
