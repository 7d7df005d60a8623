"""Each input's masks, pictures and tables on disk."""
