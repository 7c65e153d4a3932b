"""What a graph must hold, and what is implausible in one: the marks that a misread file leaves."""

import great_expectations.expectations as gxe
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from tqdm import tqdm

from akgp.errors import InputError
from akgp.knowledge.collect import Collected, in_words
from akgp.knowledge.fact import Fact
from akgp.knowledge.readers.headerless import WORDS_FOR_RELATIONS
from akgp.knowledge.spelling import ADDRESS, NUMBER, label_keys, tidy
from akgp.knowledge.statements import ENTITY_LABEL, column, distinct, of_kind, places
from akgp.pictures.opening import open_picture
from akgp.validation.suite import Check, Suite

MAX_LENGTH = 2000  # characters in a node or a relation
MAX_UNREADABLE = 0.5  # the share of a file's heads that may be numbers or addresses
MIN_NAMES_PER_ID = 0.5
QUOTED_LENGTH = 60

_HEADINGS = pa.array(sorted(name for name in WORDS_FOR_RELATIONS if len(name) > 1 and name != "relationship"))


def suites_of(collected: Collected) -> list[Suite]:
    suites = [_facts(collected)]
    if len(collected.facts):
        suites.append(_files(collected))
    if collected.pictures:
        suites.append(_pictures(collected))
    return suites


def _facts(collected: Collected) -> Suite:
    facts = collected.facts
    relations, relation_of_row = distinct(facts["relation"])
    lengths = [*_lengths(collected.ends.cells)[collected.ends.of_facts], _lengths(relations)[relation_of_row]]
    frame = facts.select(["dangling", "unlabelled"]).to_pandas()
    frame["shortest"], frame["longest"] = np.min(lengths, axis=0), np.max(lengths, axis=0)
    frame["heading"] = (places(pc.utf8_lower(relations), _HEADINGS) >= 0)[relation_of_row]
    checks = [
        Check(
            "The graph has facts",
            gxe.ExpectTableRowCountToBeBetween(min_value=1),
            "Keep more relations, or add a table of facts.",
        ),
        Check(
            "Every fact has a head, a relation and a tail",
            gxe.ExpectColumnValuesToBeBetween(column="shortest", min_value=1),
            "Fill the empty cell, or delete the row.",
        ),
        Check(
            f"No part of a fact is over {MAX_LENGTH:,} characters",
            gxe.ExpectColumnValuesToBeBetween(column="longest", max_value=MAX_LENGTH),
            "Put long texts in a table of passages, with the columns title and text.",
        ),
        Check(
            "No fact dangles: every id is in a label table or a catalogue",
            gxe.ExpectColumnValuesToBeInSet(column="dangling", value_set=[False]),
            "Add the id to that table, or delete the row.",
        ),
        Check(
            "Every id has a label",
            gxe.ExpectColumnValuesToBeInSet(column="unlabelled", value_set=[False]),
            "These facts are kept, but a model can make nothing of an id. Add a table of id and label.",
            fatal=False,
        ),
        Check(
            "No header is among the facts",
            gxe.ExpectColumnValuesToBeInSet(column="heading", value_set=[False]),
            "These rows were kept as facts. Delete any that is a header.",
            fatal=False,
        ),
    ]

    def locate(index: int) -> str:
        words = in_words(pa.array([facts[part][index] for part in Fact._fields]), collected.terms).to_pylist()
        parts = ", ".join(repr(part[:QUOTED_LENGTH]) for part in words)
        return f"{collected.path_of(index)}, row {facts['row'][index]}: {parts}"

    return Suite("facts", frame, checks, locate)


def _files(collected: Collected) -> Suite:
    rows = [_measures(collected, own) for own in collected.rows_of_sources()]
    checks = [
        Check(
            "A file has more entities than relations",
            gxe.ExpectColumnPairValuesAToBeGreaterThanB(
                column_A="nodes", column_B="relations", or_equal=True
            ),
            "Its columns may be in another order. If so, say which is which with --column relation=COLUMN.",
            fatal=False,
        ),
        Check(
            "A file's entities have names, and not numbers or addresses",
            gxe.ExpectColumnValuesToBeBetween(column="unreadable", max_value=MAX_UNREADABLE),
            "A model can make nothing of those. Add a table of id and label, or pass --column name=COLUMN.",
            fatal=False,
        ),
        Check(
            "Few of a file's ids share one name",
            gxe.ExpectColumnValuesToBeBetween(
                column="names_per_id", min_value=MIN_NAMES_PER_ID, strict_min=True
            ),
            "A type may have been read as the name. If so, pass --column name=COLUMN.",
            fatal=False,
        ),
    ]
    return Suite("files", pd.DataFrame(rows), checks, lambda index: collected.sources[index].name)


def _measures(collected: Collected, rows: slice) -> dict[str, float]:
    """Of one file's facts. A catalogue's row may go without a name, since its pictures can tell it."""
    facts, terms, ends = collected.facts[rows], collected.terms, collected.ends
    nodes = ends.cells.filter(ends.among(ends.of_facts[:, rows]))
    heads = ends.cells.filter(ends.among(ends.of_facts[0, rows]) & ~ends.among(ends.catalogued))
    unreadable = pc.match_substring_regex(in_words(heads, terms), f"{NUMBER}|{ADDRESS}")
    labelled = nodes.filter(places(nodes, column(of_kind(terms, ENTITY_LABEL), "head")) >= 0)
    names = pc.unique(label_keys(in_words(labelled, terms)))
    return {
        "nodes": len(nodes),
        "relations": len(pc.unique(facts["relation"])),
        "unreadable": pc.mean(unreadable).as_py() or 0.0,
        # Two namesakes are no sign of anything.
        "names_per_id": len(names) / len(labelled) if len(labelled) > 2 else 1.0,
    }


def _pictures(collected: Collected) -> Suite:
    pictures = list(collected.pictures.values())
    faults = []
    for picture in tqdm(pictures, "Checking reference pictures", delay=1, mininterval=1):
        try:
            open_picture(picture.file)
            faults.append("")
        except InputError as error:
            faults.append(str(error))
    check = Check(
        "Every reference picture opens",
        gxe.ExpectColumnValuesToBeInSet(column="fault", value_set=[""]),
        "Replace the picture, or take it out.",
    )
    frame = pd.DataFrame({"fault": faults})
    return Suite("pictures", frame, [check], lambda index: f"{pictures[index].place}: {faults[index]}")


def _lengths(cells: pa.Array) -> np.ndarray:
    return pc.utf8_length(tidy(cells)).to_numpy()
