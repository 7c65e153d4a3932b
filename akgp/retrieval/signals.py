"""What the frozen models say of a subgraph's nodes and paths. Each field is a column of input."""

from typing import NamedTuple

import numpy as np

MOST_PICTURES = 2


class SightSignals(NamedTuple):
    """A node against one picture, in standard deviations above the mean concept."""

    score: np.ndarray
    below_best: np.ndarray
    name_likeness: np.ndarray  # to the concept that it borrows its scores from; 1 for its own
    whole: np.ndarray  # in the whole picture, centred on the training pictures
    best_part: np.ndarray
    uncentred: np.ndarray
    whole_share: np.ndarray  # the square root of its share among the concepts, by each of those three
    best_part_share: np.ndarray
    uncentred_share: np.ndarray


class TextSignals(NamedTuple):
    """A node against the query's text."""

    sentence: np.ndarray  # cosine with the whole text
    topic: np.ndarray  # and with its content words
    named: np.ndarray  # how much of the node's name is in the text
    covers: np.ndarray  # how much of the text is in its name
    log_length: np.ndarray  # of its name, in words
    in_graph: np.ndarray  # a choice or a backbone's guess may be no entity


class AnswerSignals(NamedTuple):
    """A node as an answer, by the memory of training examples and by the backbone."""

    log_count: np.ndarray  # of the training examples that had it as their answer
    closest_text: np.ndarray  # among those examples
    closest_picture: np.ndarray
    log_vote: np.ndarray  # its share among the examples that are close in both
    like_expected: np.ndarray  # cosine with the answers of like questions
    like_voted: np.ndarray  # and with the answers that were voted for
    log_guess: np.ndarray  # the backbone's probability of it
    guess: np.ndarray
    is_first_guess: np.ndarray
    like_guesses: np.ndarray


class NeighbourSignals(NamedTuple):
    """What all of a node's facts say for it, those that the pool has no room for included."""

    log_degree: np.ndarray
    best_topic: np.ndarray  # of a neighbour
    best_wording: np.ndarray
    best_seen: np.ndarray
    log_topic_mass: np.ndarray  # a soft count of the neighbours that are close to the topic
    mean_topic: np.ndarray


class PathSignals(NamedTuple):
    has_second_hop: np.ndarray
    first_relation: np.ndarray  # cosine with the text
    second_relation: np.ndarray
    sentence: np.ndarray  # cosine of its entities together with the text
    ends_alike: np.ndarray  # cosine of its first entity with its last


NODE_SIGNALS = MOST_PICTURES * len(SightSignals._fields) + sum(
    len(group._fields) for group in (TextSignals, AnswerSignals, NeighbourSignals)
)
PATH_SIGNALS = len(PathSignals._fields)
