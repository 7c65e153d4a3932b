"""One file a schema, named `NNNN_topic.py` after its revision."""
