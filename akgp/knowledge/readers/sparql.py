"""The result of a SPARQL query in JSON, XML or TSV, as a table. In CSV it is a table already."""

import re
from collections.abc import Iterator
from pathlib import Path

import pyoxigraph as rdf

from akgp.errors import InputError
from akgp.knowledge.readers.linked_data import in_language
from akgp.knowledge.source_file import SourceFile
from akgp.tables import Row, column_name, open_text, table_of

_SIGNS = (
    (
        re.compile(r'(?s)\{.*?"(head"\s*:\s*\{.*?"vars|results"\s*:\s*\{.*?"bindings)"\s*:'),
        rdf.QueryResultsFormat.JSON,
    ),
    (re.compile(r"(<\?xml[^>]*>\s*)?<sparql\s"), rdf.QueryResultsFormat.XML),
    (re.compile(r"\?\w+(\t\?\w+)+\r?\n"), rdf.QueryResultsFormat.TSV),
)


def recognises(path: Path, start: str) -> bool:
    return any(sign.match(start[:2000]) for sign, _ in _SIGNS)


def parts(file: SourceFile) -> list[SourceFile]:
    with open_text(file.path) as opened:
        text = opened.read().lstrip()
    syntax = next(syntax for sign, syntax in _SIGNS if sign.match(text[:2000]))
    left_out: list[str] = []
    try:
        solutions = rdf.parse_query_results(text, syntax)
        if not isinstance(solutions, rdf.QuerySolutions):
            raise InputError(f"{file.path} is the answer to an ASK query. Export a SELECT query's result.")
        headings = {column_name(variable.value): variable.value for variable in solutions.variables}
        rows = list(_rows(solutions, headings, file.config.language, left_out))
    except SyntaxError as error:
        raise InputError(
            f"{file.path} is not a valid SPARQL result: {error.msg}. Export it again."
        ) from error
    return file.parts([table_of(file.path, headings, rows, left_out)])


def _rows(
    solutions: rdf.QuerySolutions, headings: dict[str, str], language: str, left_out: list[str]
) -> Iterator[Row]:
    foreign = 0
    for number, solution in enumerate(solutions, start=1):
        terms = {column: solution[variable] for column, variable in headings.items()}
        if all(in_language(getattr(term, "language", None) or "", language) for term in terms.values()):
            yield Row(number, {column: getattr(term, "value", "").strip() for column, term in terms.items()})
        else:
            foreign += 1
    if foreign:
        left_out.append(f"rows with text in another language than {language}: {foreign:,}")
