"""What a node's neighbours say for it, without reading them all.

The neighbours that matter most are leaders, and a join finds all of those. A few others stand for the rest.
"""

import numpy as np

from akgp.retrieval.flat import ABSENT, Pairs, reduced
from akgp.retrieval.scores import Asked, Joins, Scores
from akgp.retrieval.signals import NeighbourSignals

SAMPLED = 6  # neighbours of each node
CLOSE_TO_TOPIC, CLOSENESS_STEP = 0.5, 0.125  # such a neighbour counts once, and e times more for each step
UNSEEN_NEIGHBOURS = 3  # counted as unrelated, so that one lucky neighbour gives no high mean


def neighbour_signals(joins: Joins, nodes: Pairs, asked: Asked, seen: Scores) -> NeighbourSignals:
    by_text, by_sight = joins.between(nodes, asked.leaders), joins.between(nodes, seen.leaders)
    degree, count = joins.edges.degrees(nodes.ids), len(nodes)
    found, sampled = joins.edges.sample(nodes.ids, SAMPLED)
    others = joins.edges.target[found]
    is_new = asked.leaders.find(nodes.rows[sampled], others) == ABSENT
    sampled, others = sampled[is_new], others[is_new]

    owners = np.concatenate([by_text.source, sampled])
    close = np.concatenate([asked.closeness[by_text.target], asked.closeness_of(nodes.rows[sampled], others)])
    stands_for = np.concatenate([np.ones(len(by_text.source)), (degree[sampled] / SAMPLED).clip(1)])
    mass = reduced(np.add, owners, stands_for * np.exp((close - CLOSE_TO_TOPIC) / CLOSENESS_STEP), count)
    return NeighbourSignals(
        log_degree=np.log1p(degree),
        best_topic=reduced(np.maximum, owners, close, count),
        best_wording=reduced(np.maximum, by_text.source, asked.wording[by_text.target], count),
        best_seen=reduced(np.maximum, by_sight.source, seen.values[by_sight.target], count),
        log_topic_mass=np.log1p(mass),
        mean_topic=reduced(np.add, owners, stands_for * close, count) / (degree + UNSEEN_NEIGHBOURS),
    )
