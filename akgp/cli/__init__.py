"""The command line. Each command imports what it needs when it runs, so that the others start fast."""

import atexit
import gc
import os
import sys
import warnings

import typer

from akgp.cli import (
    answers,
    app,
    backup,
    cache,
    flows,
    leaderboard,
    removal,
    runs,
    service,
    studies,
    workspace,
)
from akgp.cli.benchmarks import download, score
from akgp.cli.graph import graph
from akgp.errors import AkgpError, UnavailableError
from akgp.full_disk import full_disk_explained
from akgp.garbage import collect_garbage_seldom

cli = typer.Typer(
    help="Find out whether a knowledge graph makes your vision-language model better.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
cli.command()(workspace.init)
cli.command()(answers.ask)
cli.command()(answers.predict)
cli.command()(answers.reproduce)
cli.command()(service.promote)
cli.command()(service.rollback)
cli.command()(service.serve)
cli.command()(removal.delete)
cli.command()(removal.gc)
cli.command()(flows.deploy)
cli.command()(flows.worker)
cli.add_typer(flows.experiment, name="experiment")
cli.add_typer(cache.cache, name="cache")
cli.add_typer(workspace.stage, name="stage", hidden=True)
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
cli.command()(score)
cli.command()(download)
cli.add_typer(graph, name="graph")
cli.command()(app.app)
cli.add_typer(studies.study, name="study")
cli.add_typer(studies.invite, name="invite")


def main() -> None:
    """A passing fault has its own exit status, so that a scheduler knows to try again."""
    collect_garbage_seldom()
    atexit.register(gc.freeze)  # collecting at exit frees nothing that the exit would not
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    warnings.filterwarnings("ignore", "`torch.jit.script` is deprecated")  # importing PyG calls it
    try:
        with full_disk_explained():
            cli()
    except (AkgpError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(os.EX_TEMPFAIL if isinstance(error, UnavailableError) else 1)
