"""The command line. Each command imports what it needs when it runs, so that the others start fast."""

import sys

import typer

from akgp.cli.graph import graph
from akgp.errors import AkgpError

cli = typer.Typer(
    help="Find out whether a knowledge graph makes your vision-language model better.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
cli.add_typer(graph, name="graph")


def main() -> None:
    try:
        cli()
    except (AkgpError, OSError) as error:
        sys.exit(f"error: {error}")
