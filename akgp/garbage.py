"""How often a process of AKGP's own looks for garbage. A program that imports AKGP keeps its setting."""

import gc

YOUNG_OBJECTS = 200_000


def collect_garbage_seldom() -> None:
    """Imports, and the reading of facts, make many objects and few cycles."""
    gc.set_threshold(YOUNG_OBJECTS)
