"""The ``mmvcod`` command: one module a subcommand, each parses and calls."""
