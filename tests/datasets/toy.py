"""A tiny dataset of coloured squares, and the facts that answer it."""

import io

from PIL import Image, ImageColor

from akgp.datasets.dataset import write_dataset
from akgp.datasets.example import Example, Part, Task
from akgp.hashing import hash_bytes
from akgp.knowledge.fact import Fact

FRUITS = {"red": "cherry", "yellow": "banana", "green": "lime", "blue": "blueberry"}
MOODS = {"red": "anger", "yellow": "joy", "green": "envy", "blue": "sadness"}
TOPICS = {"fruit": ("colour of", FRUITS), "mood": ("symbol of", MOODS)}
TOY_FACTS = [
    *(Fact(colour, relation, tail) for relation, tails in TOPICS.values() for colour, tail in tails.items()),
    *(Fact(fruit, "is a", "fruit") for fruit in FRUITS.values()),
    *(Fact(mood, "is a", "mood") for mood in MOODS.values()),
]
PARTS = [Part.TRAIN] * 4 + [Part.VALIDATION] + [Part.TEST] * 2  # of each shade


def square(colour, shade=0, format="PNG"):
    """A picture's file. Each shade has other pixels."""
    rgb = tuple(abs(channel - 4 * shade) for channel in ImageColor.getrgb(colour))
    file = io.BytesIO()
    Image.new("RGB", (32, 32), rgb).save(file, format)
    return file.getvalue()


def toy_dataset(folder, task=Task.ANSWER, pictures=1, benchmark="custom", split="test", missing=0):
    """32 training, 8 validation and 16 test examples, two on each picture. Labels are True and False."""
    files, examples, colours = {}, [], list(FRUITS)
    for shade, part in enumerate(PARTS):
        for i, colour in enumerate(colours):
            for j, (topic, (relation, tails)) in enumerate(TOPICS.items()):
                true = (shade + i + j) % 2 == 0
                other = colour if true else colours[(i + 1) % len(colours)]
                shown = [square(c, shade) for c in (colour, other)[:pictures]]
                files.update({hash_bytes(file): file for file in shown})
                claim = (
                    f"Both go with the same {topic}." if pictures == 2 else f"Its {topic} is {tails[other]}."
                )
                text, answer = {
                    Task.ANSWER: (f"Which {topic} goes with this colour?", tails[colour]),
                    Task.LABEL: (claim, str(true)),
                    Task.CAPTION: (
                        f"Describe the {topic}.",
                        f"a {colour} square that stands for {tails[colour]}",
                    ),
                }[task]
                names = tuple(map(hash_bytes, shown))
                support = (Fact(colour, relation, tails[colour]),)
                examples.append(
                    Example(str(len(examples)), part, names, text, (answer,), names[0], topic, support)
                )
    labels = ("False", "True") if task == Task.LABEL else ()
    return write_dataset(
        folder,
        examples,
        files.get,
        benchmark=benchmark,
        split=split,
        task=task,
        labels=labels,
        missing=missing,
    )
