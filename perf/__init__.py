"""Speed measurements beside a peer. Run them with `python -m perf`."""
