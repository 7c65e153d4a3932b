"""`python -m perf [CASE]... [--json]`. Each case runs in a process of its own, so keep the machine idle."""

import json
import os
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from multiprocessing import get_context
from pathlib import Path
from typing import Annotated

import typer

from akgp.errors import AkgpError
from perf.inputs import SHARE_VARIABLE
from perf.timing import Row, rows_of
from perf.workspaces import GIVEN

CASES = (
    "encode",
    "answer",
    "rag",
    "serve",
    "retrieve",
    "scale",
    "gpu",
    "demo",
    "overhead",
    "commands",
    "pages",
    "store",
)


def main(
    cases: Annotated[list[str] | None, typer.Argument(help=f"By default, all: {', '.join(CASES)}.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a list of rows.")] = False,
    smoke: Annotated[bool, typer.Option(help="Tiny inputs: check that a case runs.")] = False,
    share: Annotated[
        float, typer.Option(min=0.001, max=1, help="Use this share of the large inputs, to finish sooner.")
    ] = 1,
    workspace: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Time commands and pages on a copy of this workspace.")
    ] = None,
) -> None:
    """Time AKGP beside its peer."""
    if unknown := set(cases or ()) - set(CASES):
        raise typer.BadParameter(f"There is no case {min(unknown)!r}. Choose from: {', '.join(CASES)}.")
    os.environ[SHARE_VARIABLE] = str(share)
    if workspace:
        os.environ[GIVEN] = str(workspace.resolve())
    rows: list[Row] = []
    for case in cases or CASES:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            try:
                rows += process.submit(rows_of, case, smoke, as_json).result()
            except AkgpError as error:
                typer.echo(f"{case}: not measured. {error}", err=True)
    if as_json:
        print(json.dumps([{**asdict(row), "ratio": row.ratio} for row in rows], indent=2))
    raise typer.Exit(0 if rows else 1)


if __name__ == "__main__":
    typer.run(main)
