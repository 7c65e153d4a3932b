"""Tuning the generative backbone with Eq. 10."""
