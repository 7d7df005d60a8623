"""What one published method alone needs, a folder each."""
