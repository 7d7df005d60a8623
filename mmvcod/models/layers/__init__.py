"""Plain building blocks, not in any registry."""
