"""Opens text and JSON, and turns each way that this can fail into one message."""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

import pyarrow as pa

from akgp.errors import InputError

COMPRESSIONS = (".gz", ".bz2", ".zst")
DELIMITED = (".csv", ".tsv", ".txt")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
JSON_FORMATS = (".json", ".jsonl", ".ndjson")
SUFFIXES = (*DELIMITED, *WORKBOOKS, *JSON_FORMATS, ".parquet")

JSON = json.JSONDecoder(parse_int=str, parse_float=str)  # numbers stay as they are written


def format_of(path: Path) -> str:
    """A file's lower-case suffix, under any compression."""
    return (Path(path.stem) if path.suffix in COMPRESSIONS else path).suffix.lower()


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Open UTF-8 text, compressed or not. A failure to read it becomes an `InputError`."""
    try:
        with io.TextIOWrapper(pa.input_stream(path), encoding="utf-8-sig", newline="") as file:
            yield file
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8 (in Excel, as CSV UTF-8).") from error
    except FileNotFoundError as error:
        raise InputError(f"{path} does not exist. Check the path.") from error
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error}. Check that it is a whole file.") from error


def read_json(path: Path) -> Any:
    """A whole JSON file, with numbers kept as their text."""
    with open_text(path) as file:
        return parse_json(path, file.read(), 1)


def parse_json(path: Path, text: str, line: int) -> Any:
    """`text` starts on that line of the file."""
    try:
        value = JSON.decode(text)
        if "\\ud" in text.lower():  # an escape may be half of a character, which nothing can store
            json.dumps(value, ensure_ascii=False).encode()
        return value
    except UnicodeEncodeError as error:
        raise InputError(
            f"{path}, from line {line}: a \\u escape is half of a character. Remove it."
        ) from error
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {line + error.lineno - 1}: not valid JSON ({error.msg}). "
            "A table is a list of objects, or one whole object on each line."
        ) from error
    except RecursionError as error:
        raise InputError(f"{path} is nested too deeply to be a table. Flatten it.") from error
