"""Reads Excel and OpenDocument workbooks as lists of cells."""

import re
from pathlib import Path
from zipfile import BadZipFile

from akgp.errors import InputError
from akgp.tables.rows import cell_text

SHOWN_DIGITS = 15  # a spreadsheet shows no more, so the rest is the noise of its arithmetic
ROWS_TO_FIND_FORMATS = 1000

_PERCENT = re.compile(r'[^"\\]*%')  # a sign in quotes or after a backslash does not scale the number
_LEADING_ZEROS = re.compile("00+")


def read_sheets(path: Path) -> dict[str, list[tuple[int, list[str]]]]:
    """The numbered, non-blank rows of each sheet that has any. A formula gives its last result."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

    if not path.is_file():
        raise InputError(f"{path} does not exist. Check the path.")
    try:
        with CalamineWorkbook.from_path(path) as workbook:
            names = [sheet.name for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            found = (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names)
            grids = {sheet.name: sheet.to_python(skip_empty_area=False) for sheet in found}
        texts = {name: [list(map(_shown, row)) for row in grid] for name, grid in grids.items()}
        if path.suffix.lower() in (".xlsx", ".xlsm"):
            _apply_formats(path, texts)
    except (CalamineError, OSError, BadZipFile, KeyError, TypeError, ValueError, SyntaxError) as error:
        raise InputError(
            f"{path} cannot be read as a workbook ({error}). Save it again, with no password."
        ) from error
    sheets = {name: [row for row in enumerate(rows, start=1) if any(row[1])] for name, rows in texts.items()}
    return {name: records for name, records in sheets.items() if records}


def _shown(cell: object) -> str:
    if isinstance(cell, float) and not cell.is_integer():
        cell = float(f"{cell:.{SHOWN_DIGITS}g}")
    return cell_text(cell)


def _apply_formats(path: Path, texts: dict[str, list[list[str]]]) -> None:
    """5% is stored as 0.05, and 007 as 7. Only openpyxl tells formats, and it is slow, so it stops early."""
    from openpyxl import load_workbook

    with path.open("rb") as file:
        workbook = load_workbook(file, read_only=True, data_only=True)
        for name, rows in texts.items():
            has_formats, sheet = False, workbook[name]
            sheet.reset_dimensions()  # some programs state a wrong size
            for number, (row, cells) in enumerate(zip(rows, sheet.iter_rows(), strict=False)):
                if number == ROWS_TO_FIND_FORMATS and not has_formats:
                    break
                for place, cell in enumerate(cells):
                    if type(cell.value) in (int, float):
                        text = _formatted(row[place], cell.number_format)
                        has_formats |= text != row[place]
                        row[place] = text


def _formatted(number: str, format: str) -> str:
    if _PERCENT.match(format):
        return f"{float(number) * 100:.{SHOWN_DIGITS}g}%"
    return number.zfill(len(format)) if _LEADING_ZEROS.fullmatch(format) and number.isdecimal() else number
