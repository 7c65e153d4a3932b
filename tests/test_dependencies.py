"""A package that only happens to be installed here would be missing for users."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

CLONE = Path(__file__).parents[1]


def normalised(requirement):
    return re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-")


def imported_by(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module


def test_every_import_is_a_declared_dependency():
    project = tomllib.loads((CLONE / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [
        item for name, items in project["optional-dependencies"].items() if name != "dev" for item in items
    ]
    declared = set(map(normalised, [*project["dependencies"], *extras]))
    provided = {
        module
        for module, packages in packages_distributions().items()
        if declared & set(map(normalised, packages))
    }
    files = [file for folder in ("akgp", "app", "flows") for file in (CLONE / folder).rglob("*.py")]
    imported = {module.split(".")[0] for file in files for module in imported_by(file)}
    assert imported - provided - sys.stdlib_module_names == {"akgp"}
