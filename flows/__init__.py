"""Prefect flows: thin, over akgp.pipeline."""
