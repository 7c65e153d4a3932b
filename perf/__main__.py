"""`python -m perf [CASE]... [--json]`. Each case runs in a process of its own, so keep the machine idle."""

import importlib
import json
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from multiprocessing import get_context
from typing import Annotated

import typer

from akgp.errors import AkgpError
from perf.timing import Row

CASES = (
    "answer",
    "encode",
    "overhead",
    "gpu",
    "demo",
    "commands",
    "pages",
    "store",
)


def main(
    cases: Annotated[list[str] | None, typer.Argument(help=f"By default, all: {', '.join(CASES)}.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a list of rows.")] = False,
    smoke: Annotated[bool, typer.Option(help="Tiny inputs: check that a case runs.")] = False,
) -> None:
    """Time AKGP beside its peer."""
    if unknown := set(cases or ()) - set(CASES):
        raise typer.BadParameter(f"There is no case {min(unknown)!r}. Choose from: {', '.join(CASES)}.")
    rows: list[Row] = []
    for case in cases or CASES:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            try:
                measured = process.submit(importlib.import_module(f"perf.{case}").measure, smoke).result()
            except AkgpError as error:
                typer.echo(f"{case}: not measured. {error}", err=True)
                continue
        rows += measured
        for row in measured:
            peer = f", peer {row.peer:.3g} s, ratio {row.ratio:.2f}" if row.peer else ""
            typer.echo(f"{row.case} ({row.size}): ours {row.ours:.3g} s{peer}. {row.note}", err=as_json)
    if as_json:
        print(json.dumps([{**asdict(row), "ratio": row.ratio} for row in rows], indent=2))
    raise typer.Exit(0 if rows else 1)


if __name__ == "__main__":
    typer.run(main)
