"""Great Expectations suites for datasets and snapshots."""
