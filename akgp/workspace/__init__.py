"""A workspace: its folders, its params.yaml, and how a new one is made."""
