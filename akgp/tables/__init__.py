"""The one reader of users' tables, and the one writer of CSV that a spreadsheet opens safely."""

from akgp.tables.account import Account
from akgp.tables.delimited import read_records, write_csv
from akgp.tables.files import DELIMITED, SUFFIXES, WORKBOOKS, format_of, open_text, read_json
from akgp.tables.header import header_position
from akgp.tables.reading import numbered_columns, read_headerless, read_table, read_tables, table_of
from akgp.tables.roles import Layout, MappedTable, Role, advice, map_columns, missing_role, read_mapped
from akgp.tables.rows import Row, Table, column_name

__all__ = [
    "DELIMITED",
    "SUFFIXES",
    "WORKBOOKS",
    "Account",
    "Layout",
    "MappedTable",
    "Role",
    "Row",
    "Table",
    "advice",
    "column_name",
    "format_of",
    "header_position",
    "map_columns",
    "missing_role",
    "numbered_columns",
    "open_text",
    "read_headerless",
    "read_json",
    "read_mapped",
    "read_records",
    "read_table",
    "read_tables",
    "table_of",
    "write_csv",
]
