"""Figures that others published for the full benchmarks. They are shown apart and never ranked."""

from typing import NamedTuple


class Published(NamedTuple):
    system: str
    score: float
    source: str


_PAPER = "the AKGP-LVLM paper, Table 1"
_PROPHET = "MILVLG/prophet, README"
_LAVIS = "salesforce/LAVIS, docs/benchmark.rst"

PUBLISHED = {
    "okvqa": (
        Published("Prophet", 61.1, _PROPHET),
        Published("BLIP", 55.4, _LAVIS),
        Published("ALBEF", 54.7, _LAVIS),
        Published("MCAN", 53.0, _PROPHET),
        Published("AKGP-LVLM", 41.82, _PAPER),
        Published("GKN", 40.35, _PAPER),
        Published("KRISP", 39.70, _PAPER),
        Published("LXMERT", 37.26, _PAPER),
    ),
    "fvqa": (
        Published("AKGP-LVLM", 57.05, _PAPER),
        Published("GKN", 55.72, _PAPER),
        Published("KRISP", 54.50, _PAPER),
        Published("LXMERT", 52.30, _PAPER),
    ),
    "snli-ve": (
        Published("ALBEF", 81.04, _LAVIS),
        Published("AKGP-LVLM", 77.32, _PAPER),
        Published("GKN", 76.45, _PAPER),
        Published("KRISP", 75.80, _PAPER),
        Published("LXMERT", 74.05, _PAPER),
    ),
    "nlvr2": (
        Published("BEiT-3 large", 90.0, "microsoft/unilm, beit3/README.md"),
        Published("BLIP", 83.25, _LAVIS),
        Published("ALBEF", 82.91, _LAVIS),
        Published("AKGP-LVLM", 74.65, _PAPER),
        Published("LXMERT", 74.50, "airsplay/lxmert, README"),
        Published("GKN", 73.90, _PAPER),
        Published("KRISP", 73.25, _PAPER),
        Published("LXMERT", 71.31, _PAPER),
    ),
}
