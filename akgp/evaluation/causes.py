"""The causes of a wrong answer (section 4.5.6), and what helps with each. `diagnosis` tells them apart."""

from enum import StrEnum


class Cause(StrEnum):
    WRONG_ENTITY = "wrong entity recognised"
    NOT_IN_GRAPH = "not in the graph"
    NEEDS_MORE_HOPS = "needs more hops"
    NOT_RETRIEVED = "not retrieved"
    NOT_USED = "retrieved but not used"
    REFERENCES_DISAGREE = "references disagree"


REMEDIES: dict[str, str] = {
    Cause.WRONG_ENTITY: "more reference pictures of the entities that are confused",
    Cause.NOT_IN_GRAPH: "add or correct the facts",
    Cause.NEEDS_MORE_HOPS: "add facts that shorten the path",
    Cause.NOT_RETRIEVED: "entity names that match the pictures and questions; more training examples",
    Cause.NOT_USED: "more training examples; fewer facts that compete",
    Cause.REFERENCES_DISAGREE: "nothing in the graph: check the references",
}
