"""Leaderboards and the paper's tables, built from the store."""
