"""Images, masks and video: bytes to pixels and back. Nothing here imports torch."""
