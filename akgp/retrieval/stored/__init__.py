"""All that depends only on a snapshot and the text encoder: built once, then mapped from the cache."""
