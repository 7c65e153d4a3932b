"""`akgp score` and `akgp download`. Neither needs a workspace."""

import json
import sys
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from typer import Argument, Option

from akgp.columns import COLUMN_HELP, parse_columns
from akgp.datasets.benchmarks import BENCHMARKS
from akgp.datasets.releases import PUBLISHED
from akgp.errors import InputError


def score(
    name: Annotated[str, Argument(help=f"One of: {', '.join(BENCHMARKS)}.")],
    predictions: Annotated[Path, Argument(help="A result file, or any table of ids and answers.")],
    data: Annotated[Path | None, Option(help="The benchmark's folder, or a custom table.")] = None,
    split: Annotated[str, Option(help="The split to score.", show_default="the benchmark's first")] = "",
    subset: Annotated[
        bool, Option("--subset", help="Score only the questions that the file answers.")
    ] = False,
    column: Annotated[list[str] | None, Option(help=COLUMN_HELP)] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Score a prediction file as it is given. Needs no pictures and no model."""
    from akgp.datasets.config import DatasetConfig
    from akgp.evaluation.result_columns import columns_for_predictions
    from akgp.evaluation.score_file import score_file

    of_predictions, of_questions = columns_for_predictions(parse_columns(column), predictions)
    config = DatasetConfig(benchmark=name, path=data, split=split, columns=of_questions)
    scored = score_file(predictions, config, subset, of_predictions)
    if as_json:
        about = {"benchmark": name, "split": config.split, "scorer": scored.scorer}
        print(json.dumps({**scored.metrics, "n": scored.n, "subset": scored.n < scored.total, **about}))
        return
    print("\n".join(account.text() for account in scored.accounts), end="\n\n", file=sys.stderr)
    size = f"a subset of {scored.n:,} of {scored.total:,}" if scored.n < scored.total else f"{scored.n:,}"
    print(f"{BENCHMARKS[name].title} ({config.split}), {size} questions, scored by {scored.scorer}")
    width = max(map(len, scored.metrics))
    for metric, value in scored.metrics.items():
        print(f"{metric:<{width}}  {value:6.2f}")


def download(
    name: Annotated[str, Argument(help=f"One of: {', '.join(PUBLISHED)}.")],
    folder: Annotated[Path | None, Argument(help="Where to put it.", show_default="data/NAME")] = None,
    pictures: Annotated[bool, Option(help="Also fetch pictures that come apart (OK-VQA: 20 GB).")] = True,
    mirror: Annotated[str, Option(help="Fetch the same file names from under this address instead.")] = "",
) -> None:
    """Fetch what is public of a benchmark or graph, and say how to get the rest. Run it again to resume."""
    from akgp.datasets.download import fetch, file_name

    if name not in PUBLISHED:
        raise InputError(f"There is no download named {name!r}. Choose from: {', '.join(PUBLISHED)}.")
    if mirror and (urlsplit(mirror).scheme not in ("http", "https") or "@" in urlsplit(mirror).netloc):
        raise InputError("Give --mirror as an http:// or https:// address, with no user name or password.")
    published, folder = PUBLISHED[name], folder or Path("data", name)
    for url in published.files + (published.pictures if pictures else ()):
        fetched = fetch(f"{mirror.rstrip('/')}/{file_name(url)}" if mirror else url, folder)
        print(f"{file_name(url)}: {'now' if fetched else 'already'} in {folder}")
    if published.rest:
        print(f"{published.rest} Put the files in {folder}.")
