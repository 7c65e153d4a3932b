"""Benchmarks and a team's own tables, read into one example schema."""
