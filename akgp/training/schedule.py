"""The learning rate over a stage of training."""


def learning_rate(peak: float, done: float, warm_up: float) -> float:
    """Rises in a line, then falls in one. `done` and `warm_up` are shares of the steps."""
    return peak * min(done / warm_up, (1 - done) / (1 - warm_up))
