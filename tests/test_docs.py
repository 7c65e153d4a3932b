"""The manual names only pages, headings, commands and options that exist."""

import re
from pathlib import Path

import pytest
from typer.main import get_command

from akgp.cli import cli

CLONE = Path(__file__).parents[1]
README = CLONE / "README.md"
PAGES = sorted((CLONE / "docs").glob("*.md"))
FENCED = re.compile(r"```.*?```", re.DOTALL)

every_page = pytest.mark.parametrize("page", [README, *PAGES], ids=lambda page: page.name)


def prose(page):
    return FENCED.sub("", page.read_text("utf-8"))


def links(page):
    """Each local one, as a file and a heading."""
    targets = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / file).resolve() if file else page, heading) for file, heading in targets]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def unknown_words(line):
    command, words = get_command(cli), line.split()
    while hasattr(command, "commands") and words and re.fullmatch("[a-z]+", words[0]):
        if words[0] not in command.commands:
            return words[:1]
        command = command.commands[words.pop(0)]
    known = {name for option in command.params for name in (*option.opts, *option.secondary_opts)}
    return sorted(set(re.findall(r"--[a-z-]+", line)) - known - {"--help"})


@every_page
def test_links_lead_somewhere(page):
    broken = [
        f"{file.name}#{heading}"
        for file, heading in links(page)
        if not file.exists() or (heading and heading not in anchors(file))
    ]
    assert broken == []


@every_page
def test_commands_and_their_options_exist(page):
    lines = re.findall(r"(?:^|`)akgp ([^`\n#&]*)", page.read_text("utf-8"), re.MULTILINE)
    assert {line: unknown for line in lines if (unknown := unknown_words(line))} == {}


def test_the_readme_lists_every_page():
    assert set(PAGES) <= {file for file, _ in links(README)}
