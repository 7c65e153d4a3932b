import math

import pytest

from akgp.backbones.protocol import Guess
from akgp.systems.blending import blended
from akgp.systems.proposals import Proposal, Proposals

NETWORK = Proposals([Proposal("surf", 0.5), Proposal("swim", 0.3)])


def guesses(**chances):
    return [Guess(text, math.log(chance)) for text, chance in chances.items()]


def test_the_network_settles_a_near_tie_whatever_the_form_of_the_word():
    answers = blended(NETWORK, guesses(Skiing=0.4, Surfing=0.3)).answers
    assert [proposal.answer for proposal in answers[:2]] == ["Surfing", "Skiing"]
    assert sum(proposal.chance for proposal in answers) == pytest.approx(0.7)


def test_a_sure_backbone_stands_and_a_silent_one_leaves_it_to_the_network():
    assert blended(NETWORK, guesses(Skiing=0.95)).answers[0].answer == "Skiing"
    assert blended(NETWORK, []) == NETWORK
