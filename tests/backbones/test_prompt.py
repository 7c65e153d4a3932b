from akgp.backbones.prompt import LONGEST_TEXT, instructed
from akgp.datasets.example import Query, Task


def test_a_long_question_keeps_both_its_ends():
    text = f"Read the label. {'It says so much. ' * 500}What does it weigh?"
    prompt = instructed(Query(("a",), text), Task.ANSWER, ()).text
    assert prompt.startswith("Read the label.") and "What does it weigh?\n" in prompt
    assert len(prompt) < LONGEST_TEXT + 50
