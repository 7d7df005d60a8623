"""SAM 2: loading, tracking and refining."""
