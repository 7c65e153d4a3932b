"""What every reader yields: batches of head, relation and tail, each with its row in the file."""

from collections.abc import Iterable, Iterator
from itertools import islice

import pyarrow as pa

STATEMENTS = pa.schema({"head": pa.string(), "relation": pa.string(), "tail": pa.string(), "row": pa.int64()})
BATCH_ROWS = 50_000

# Statements with these relations are not facts. They give the words for an id: (Q5, ENTITY_LABEL, human).
ENTITY_LABEL = "\0entity label"
RELATION_LABEL = "\0relation label"

Statement = tuple[str, str, str, int]


def batches(statements: Iterable[Statement]) -> Iterator[pa.Table]:
    remaining = iter(statements)
    while batch := list(islice(remaining, BATCH_ROWS)):
        yield pa.table(list(zip(*batch, strict=True)), schema=STATEMENTS)
