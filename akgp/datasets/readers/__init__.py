"""One reader for each benchmark: `read(path, split, training) -> Source`."""
