"""Scorers, statistics and error causes."""
