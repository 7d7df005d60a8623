"""Looking at a model and its data: size and speed, training clips, inner maps."""
