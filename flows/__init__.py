"""Prefect flows. They order the work, and the rest of AKGP does it."""

import os

# Prefect and Ray read these when they are imported, and send usage statistics unless told not to.
os.environ.setdefault("DO_NOT_TRACK", "1")
os.environ.setdefault("PREFECT_SERVER_ANALYTICS_ENABLED", "false")
os.environ.setdefault("PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY", "false")
os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
# Prefect saves a failed flow's exception, by default as a pickle.
os.environ.setdefault("PREFECT_RESULTS_DEFAULT_SERIALIZER", "json")
