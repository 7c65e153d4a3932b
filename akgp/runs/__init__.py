"""What a run leaves behind: its record, predictions and weights."""
