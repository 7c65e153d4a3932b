"""Every table, each after those that it refers to. Run folders can refill the results, and nothing else."""

from akgp.store import answer_tables, dataset_tables, rating_tables, result_tables
from akgp.store.table_base import Base

METADATA = Base.metadata
TABLES = METADATA.sorted_tables

_OF_RESULTS = {module.__name__ for module in (dataset_tables, result_tables, answer_tables)}
_RESULTS = {row.__table__ for row in Base.__subclasses__() if row.__module__ in _OF_RESULTS}

RESULT_TABLES = [table for table in TABLES if table in _RESULTS]
RATING_TABLES = [table for table in TABLES if table not in {*_RESULTS, rating_tables.SignOutRow.__table__}]
