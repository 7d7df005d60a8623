"""The shipped configs, and published weights."""
