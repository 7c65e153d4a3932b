"""`akgp study` and `akgp invite`."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from akgp.cli.app import DEFAULT_PORT
from akgp.workspace.layout import Workspace

if TYPE_CHECKING:
    from sqlalchemy import Engine

study = typer.Typer(help="Have people rate the answers of two or more runs, blind.", no_args_is_help=True)
invite = typer.Typer(help="Links with which people rate, without an account.", no_args_is_help=True)


class TableFormat(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"
    LATEX = "latex"
    CSV = "csv"


def _store() -> "Engine":
    from akgp.store.database import open_store

    return open_store(Workspace.find().database_url)


@contextmanager
def _changing() -> Iterator["Engine"]:
    """The store, backed up once the block has changed it."""
    from akgp.store.backup import back_up_ratings

    yield (engine := _store())
    back_up_ratings(engine)


@study.command("create")
def create_study(
    name: Annotated[str, typer.Argument(help="Raters never see it.")],
    runs: Annotated[list[str], typer.Argument(help="Two or more ids or variants, the baseline first.")],
    questions: Annotated[int, typer.Option(help="How many to sample.")] = 100,
    raters: Annotated[int, typer.Option(help="How many people rate each question.")] = 3,
    checks: Annotated[int, typer.Option(help="Attention checks for each rater.")] = 0,
    seed: Annotated[int, typer.Option(help="Of the sample.")] = 0,
    instructions: Annotated[str, typer.Option(help="In place of the task's own.")] = "",
    catalogue: Annotated[
        bool, typer.Option("--catalogue", help="Show raters the entry of what each picture shows.")
    ] = False,
) -> None:
    """Sample questions, and copy all that their raters will see."""
    from akgp.ratings import creation
    from akgp.store.ingest import sync
    from akgp.store.queries import find_run

    workspace = Workspace.find()
    with _changing() as engine:
        sync(workspace, engine)
        chosen = [find_run(engine, run) for run in runs]
        wanted = creation.StudyOptions(name, chosen, questions, raters, checks, seed, instructions, catalogue)
        made = creation.create_study(workspace, engine, wanted)
        print(f"Made {made.name}, with {made.questions} questions. Raters see it as {made.id}.")
        print("Rate it in `akgp app`, or make a link for a rater with `akgp invite create NAME`.")


@study.command("list")
def list_studies() -> None:
    """Every study, and how far it is."""
    from akgp.ratings import results, studies, summaries

    engine = _store()
    found = [results.results(engine, each) for each in studies.list_studies(engine)]
    print(
        summaries.study_table(found).text()
        if found
        else "There is no study yet. See `akgp study create --help`."
    )


@study.command("results")
def show_results(
    name: str, form: Annotated[TableFormat, typer.Option("--format")] = TableFormat.TEXT
) -> None:
    """Print Table 3. As text, with the raters and their comments."""
    from akgp.ratings import results, studies, summaries

    engine = _store()
    found = results.results(engine, studies.find_study(engine, name))
    print(getattr(summaries.table3(found), form)().rstrip())
    for table in (summaries.rater_table(found), summaries.comment_table(engine, found.study)):
        if form == TableFormat.TEXT and table.rows:
            print(f"\n{table.text()}")


@study.command()
def export(name: str) -> None:
    """Print every rating and skip as CSV."""
    from akgp.ratings import studies, summaries

    engine = _store()
    print(summaries.rating_table(engine, studies.find_study(engine, name)).csv(), end="")


@study.command()
def close(name: str, reopen: Annotated[bool, typer.Option("--reopen", help="Undo this.")] = False) -> None:
    """Take no more ratings."""
    from akgp.ratings import studies

    with _changing() as engine:
        studies.set_closed(engine, studies.find_study(engine, name), not reopen)


@invite.command("create")
def create_invite(
    rater: str,
    only: Annotated[str | None, typer.Option("--study", help="Open this study only.")] = None,
) -> None:
    """Print a new link, at AKGP_APP_URL if that is set. It cannot be shown again."""
    from akgp.app.sign_in import app_url
    from akgp.ratings import invites, studies

    with _changing() as engine:
        token = invites.create_invite(engine, rater, studies.find_study(engine, only) if only else None)
        print(invites.invite_link(app_url() or f"http://localhost:{DEFAULT_PORT}", token))
    if not app_url():
        typer.echo(
            "AKGP_APP_URL is not set, so this link works on this machine only. Serve it with "
            "`akgp app --sign-in`: without sign-in, whoever opens the app can see every page.",
            err=True,
        )


@invite.command("list")
def list_invites() -> None:
    """Who was invited."""
    from akgp.ratings import invites, studies, summaries

    engine = _store()
    print(summaries.invite_table(invites.list_invites(engine), studies.list_studies(engine)).text())


@invite.command()
def revoke(rater: str) -> None:
    """End a rater's link at once. Their ratings stay."""
    from akgp.ratings import invites

    with _changing() as engine:
        invites.revoke_invite(engine, rater)
