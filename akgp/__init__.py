"""AKGP: does this knowledge graph make our vision-language model better, by how much, and why?

`akgp.ask` and `akgp.predict` put questions to a trained run.
"""

import os
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from akgp.serving.asking import ask, predict

__all__ = ["ask", "predict"]

if sys.platform == "win32":  # an exit prints the message alone, where an ImportError would add a traceback
    sys.exit(
        "error: AKGP runs on Linux and macOS. On Windows, run `wsl --install`, and install AKGP inside WSL."
    )

# OpenMP's idle threads spin for milliseconds by default, so two processes on the same cores starve each
# other. If they slept at once, waking them would take a third of a small network's training. Torch reads
# these when it is imported.
if "OMP_WAIT_POLICY" not in os.environ:
    os.environ["OMP_WAIT_POLICY"] = "PASSIVE"
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")  # some tens of microseconds


def __getattr__(name: str) -> object:
    """Imports them on first use, so that importing any other part of AKGP stays fast."""
    if name not in __all__:
        raise AttributeError(f"module 'akgp' has no attribute {name!r}")
    from akgp.serving import asking

    return getattr(asking, name)
