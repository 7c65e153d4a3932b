"""The two training stages, checkpoints and prediction."""
