"""Pipeline steps for one frame and its mask."""
