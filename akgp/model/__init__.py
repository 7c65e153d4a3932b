"""The method, one part to a file."""
