"""What a team would write without AKGP, each with its best precision and batch size."""
