"""Small made-up folders in each benchmark's official layout. Each returns the path that a user would name."""

import csv
import io
import json
from random import Random

from PIL import Image, ImageColor

from tests.datasets.toy import FRUITS

COLOURS = list(FRUITS)
TRAIN, TEST = range(16), range(16, 24)  # the numbers of the pictures


def colour(number):
    return COLOURS[number % len(COLOURS)]


def save_picture(path, number, format="JPEG"):
    """A square of the number's colour, with a corner of noise that no other number has."""
    picture = Image.new("RGB", (32, 32), ImageColor.getrgb(colour(number)))
    picture.paste(Image.frombytes("RGB", (8, 8), Random(number).randbytes(8 * 8 * 3)))
    path.parent.mkdir(parents=True, exist_ok=True)
    picture.save(path, format)


def save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="")
    return path


def json_lines(rows):
    return "".join(f"{json.dumps(row)}\n" for row in rows)


def csv_text(rows):
    file = io.StringIO()
    writer = csv.DictWriter(file, rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return file.getvalue()


def okvqa(root):
    for coco, numbers in (("train2014", TRAIN), ("val2014", TEST)):
        questions, annotations = [], []
        for n in numbers:
            save_picture(root / coco / f"COCO_{coco}_{n:012}.jpg", n)
            ids = {"image_id": n, "question_id": 10 * n + 5}
            answers = [{"answer": answer} for answer in [FRUITS[colour(n)]] * 8 + ["fruit"] * 2]
            questions.append({**ids, "question": "Which fruit has this colour?"})
            annotations.append({**ids, "question_type": "five", "answers": answers})
        save(root / f"OpenEnded_mscoco_{coco}_questions.json", json.dumps({"questions": questions}))
        save(root / f"mscoco_{coco}_annotations.json", json.dumps({"annotations": annotations}))
    return root


def fvqa(root):
    release, names = root / "new_dataset_release", [f"COCO_val2014_{n:012}.jpg" for n in (*TRAIN, *TEST)]
    facts = {f"fact/{c}": {"e1_label": c, "r": "/r/RelatedTo", "e2_label": f} for c, f in FRUITS.items()}
    questions = {}
    for n, name in enumerate(names):
        save_picture(release / "images" / name, n)
        questions[n] = {
            "question": "Which fruit has this colour?",
            "answer": f"A {FRUITS[colour(n)]}",
            "img_file": name,
            "kb_source": "conceptnet",
            "fact": [f"fact/{colour(n)}"],
            "fact_surface": "LEAK",
        }
    save(release / "all_qs_dict_release.json", json.dumps(questions))
    save(release / "all_fact_triples_release.json", json.dumps(facts))
    for split in range(5):
        Random(split).shuffle(names)
        save(root / "Name_Lists" / f"train_list_{split}.txt", "\n".join(names[:12]))
        save(root / "Name_Lists" / f"test_list_{split}.txt", "\n".join(names[12:]))
    return root


def snli_ve(root):
    def rows(numbers):
        for n in numbers:
            save_picture(root / "flickr30k_images" / f"{n}.jpg", n)
            claims = {"entailment": colour(n), "contradiction": colour(n + 1), "neutral": "a gift"}
            yield from (
                (n, f"{n}.jpg#0r1{label[0]}", f"It is {claim}.", label) for label, claim in claims.items()
            )

    for split, numbers in (("train", TRAIN), ("dev", TEST)):
        keys = ("Flickr30kID", "pairID", "sentence2", "gold_label")
        lines = ({**dict(zip(keys, row, strict=True)), "sentence1": "LEAK"} for row in rows(numbers))
        save(root / f"snli_ve_{split}.jsonl", json_lines(lines))
    relabelled = [
        {
            "": n,
            "pairID": pair,
            "Flickr30kID": f"{n}.jpg",
            "hypothesis": text,
            "gold_label": label,
            "explanation": "LEAK",
        }
        for n, pair, text, label in rows(TEST)
    ]
    save(root / "esnlive_dev.csv", csv_text(relabelled))
    return root


def nlvr2(root):
    """Training pictures lie in numbered folders and the others flat. Right-hand ones are JPEG, named PNG."""
    for split, sets in (("train", TRAIN), ("dev", TEST)):
        rows = []
        for n in sets:
            folder = root / "images" / "train" / str(n % 3) if split == "train" else root / split
            for pair, same in enumerate((True, False)):
                left = 16 * n + 8 * pair + n % 4
                save_picture(folder / f"{split}-{n}-{pair}-img0.png", left, "PNG")
                save_picture(folder / f"{split}-{n}-{pair}-img1.png", left + (4 if same else 101 * 4 + 1))
                sentence = "Both squares have the same colour."
                rows.append({"identifier": f"{split}-{n}-{pair}-0", "sentence": sentence, "label": str(same)})
        save(root / "data" / f"{split}.json", json_lines(rows))
    return root


def custom_rows(root):
    """Rows for a table in `root`, with their pictures saved."""
    for n in (*TRAIN, *TEST):
        save_picture(root / "pictures" / f"{n}.jpg", n)
    return [
        {
            "image": f"pictures/{n}.jpg",
            "question": "Which fruit has this colour?",
            "answer": FRUITS[colour(n)],
        }
        for n in (*TRAIN, *TEST)
    ]


def custom(root):
    return save(root / "questions.csv", csv_text(custom_rows(root)))


LAYOUTS = {"okvqa": okvqa, "fvqa": fvqa, "snli-ve": snli_ve, "nlvr2": nlvr2, "custom": custom}
