"""What the columns of a graph's tables can hold, and which of a graph's `columns` a table takes."""

from collections.abc import Sequence

from akgp.columns import Columns, for_file, names_file
from akgp.knowledge.source_file import SourceFile
from akgp.knowledge.spelling import relation_words
from akgp.tables import Role, Table, column_name

ENDS = (  # names that belong together: beside `entity` and `value`, `source` is a citation
    *(("head", "tail"), ("subject", "object"), ("node1", "node2"), ("entity1", "entity2"), ("e1", "e2")),
    *(("entity", "value"), ("from", "to"), ("source", "target"), ("start", "end"), ("src", "dst")),
    *(("s", "o"), ("h", "t")),
)
RELATION_NAMES = (
    *("relation", "predicate"),  # these outrank the others
    *("relationship", "property", "attribute", "rel", "prop", "edge", "p", "r"),
)

HEAD = Role("head", tuple(head for head, _ in ENDS), required=True, shared=True)
RELATION = Role("relation", shared=True)
TAIL = Role("tail", tuple(tail for _, tail in ENDS), required=True, shared=True)
NEGATED = Role("negated", ("is_negated",), shared=True)
UNIT = Role("unit", ("units",), shared=True)  # of the tail
HOLDS = Role("holds", shared=True)  # whether the row's fact is true

ID = Role("id", shared=True)
NAME = Role("name", several=True, shared=True)  # the first that is filled
ALIASES = Role("aliases", several=True, shared=True)
DESCRIPTION = Role("description", several=True, shared=True)
PICTURES = Role("pictures", several=True, shared=True)
TYPE = Role("type", several=True, shared=True)
IGNORE = Role("ignore", several=True, shared=True)
LINK = Role("link", several=True, shared=True)  # a column, or a relation of a table of facts, that holds ids
NUMBERS = Role("number", several=True, shared=True)  # likewise, one whose numbers are never ids

FACT_ROLES = (HEAD, RELATION, TAIL, UNIT, NEGATED, HOLDS, DESCRIPTION, IGNORE)
ENTITY_ROLES = (ID, NAME, ALIASES, DESCRIPTION, PICTURES, TYPE, LINK, IGNORE)
ROLE_NAMES = (*dict.fromkeys(role.name for role in (*FACT_ROLES, *ENTITY_ROLES, NUMBERS)), "sheet")


def bare(role: str) -> str:
    return column_name(role.rpartition(":")[2])


def options_of(file: SourceFile, *roles: str) -> list[tuple[str, str]]:
    """The graph's options for these roles, less those that name another file."""
    options = ((role, column) for role, column in file.config.columns if bare(role) in roles)
    return [(role, column) for role, column in options if ":" not in role or names_file(role, file.path)]


def options_for(file: SourceFile, table: Table, roles: Sequence[Role]) -> Columns:
    """An option that names no file applies to each table that has its column.

    One that names the file applies even without, so that the mistake is reported, unless the file has sheets.
    """
    whole_file = not table.sheet
    return tuple(
        (role, column)
        for role, column in options_of(file, *(each.name for each in roles))
        if not column or table.find(column) or (":" in role and whole_file)
    )


def take_options(file: SourceFile, table: Table, roles: Sequence[Role]) -> Columns:
    """`options_for`, under their bare roles. The file remembers them, so that a stray option is found."""
    options = options_for(file, table, roles)
    file.options.update(options)
    return for_file(options, file.path)


def take_relations(file: SourceFile, role: Role) -> set[str]:
    """The relations that the user gives a role. A table of facts has no column for them to be checked by."""
    options = options_of(file, role.name)
    file.options.update(options)
    return {relation_words(relation) for _, relation in options}
