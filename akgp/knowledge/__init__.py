"""Knowledge sources, read into immutable snapshots."""
