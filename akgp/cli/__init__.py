"""The command line. Each command imports what it needs when it runs, so that the others start fast."""

import sys

import typer

from akgp.cli import backup, leaderboard, runs
from akgp.cli.graph import graph
from akgp.errors import AkgpError

cli = typer.Typer(
    help="Find out whether a knowledge graph makes your vision-language model better.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
cli.command()(leaderboard.leaderboard)
cli.command()(leaderboard.report)
cli.command()(runs.runs)
cli.command()(runs.explain)
cli.command()(runs.compare)
cli.command("import")(runs.import_)
cli.command()(runs.export)
cli.command()(runs.rescore)
cli.command()(backup.backup)
cli.command()(backup.restore)
cli.add_typer(graph, name="graph")


def main() -> None:
    try:
        cli()
    except (AkgpError, OSError) as error:
        sys.exit(f"error: {error}")
