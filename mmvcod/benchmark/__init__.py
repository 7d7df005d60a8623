"""Side-by-side timings of every interface, on generated data."""
