"""Graph files to a validated snapshot."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from akgp.errors import InputError
from akgp.fixes import NO_FIXES, Fixes
from akgp.knowledge.collect import Collected, collect
from akgp.knowledge.config import GraphConfig
from akgp.knowledge.snapshot import Snapshot
from akgp.knowledge.source_file import account_of, account_text


def build_snapshot(config: GraphConfig, out: Path, report: Path, fixes: Fixes = NO_FIXES) -> Snapshot:
    """Read, validate and merge, and print how each file was understood.

    `report` is an HTML page, which is written even when validation fails.
    """
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise InputError(f"{out} exists already, and a snapshot never changes. Name a new folder.")
    collected = collect(config, fixes)
    print(account_text(collected.sources, collected.left_out), flush=True)

    with ThreadPoolExecutor(1) as aside:
        aside.submit(lambda: collected.merged)  # if that fails, validation says why, or else `write` does
        _validate(collected, report)
    return collected.write(out)


def _validate(collected: Collected, report: Path) -> None:
    # Great Expectations takes seconds to import, so a file that cannot be read is refused first.
    from akgp.validation.snapshot_suites import suites_of
    from akgp.validation.suite import notes, validate

    accounts = [account_of(source) for source in collected.sources]
    for note in notes(validate("The graph", suites_of(collected), report, accounts=accounts)):
        print(note)
