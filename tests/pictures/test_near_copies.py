from random import Random

import pytest
from PIL import Image, ImageDraw, ImageOps

from akgp.pictures.near_copies import find_copies, thumbnail
from akgp.pictures.opening import open_picture
from tests.pictures.scenes import recompressed, scene


def copies(pictures, originals):
    small = [{name: thumbnail(picture) for name, picture in each.items()} for each in (pictures, originals)]
    return find_copies(*small, (pictures | originals).get)


def tricolour(*colours, emblem=""):
    picture = Image.new("RGB", (240, 160))
    for i, colour in enumerate(colours):
        picture.paste(colour, (80 * i, 0, 80 * i + 80, 160))
    ImageDraw.Draw(picture).text((100, 70), emblem, fill="black", font_size=14)
    return picture


def cornered(seed):
    picture = Image.new("RGB", (32, 32), "yellow")
    picture.paste(Image.frombytes("RGB", (8, 8), Random(seed).randbytes(8 * 8 * 3)))
    return picture


@pytest.mark.parametrize(("scale", "quality"), [(1, 30), (0.5, 75), (0.3, 75), (1.7, 60)])
def test_each_copy_is_traced_to_its_original(scale, quality):
    originals = {f"original {n}": scene(n) for n in range(6)}
    pictures = {str(n): recompressed(scene(n), scale, quality) for n in range(3, 9)}
    assert copies(pictures, originals) == {str(n): [f"original {n}"] for n in range(3, 6)}


def test_a_mirrored_photo_is_a_copy():
    mirrored = recompressed(ImageOps.mirror(scene(1)), 0.5, 75)
    assert copies({"mirrored": mirrored}, {"1": scene(1), "2": scene(2)}) == {"mirrored": ["1"]}


LOOK_ALIKES = {
    "two flags, mirrored": (tricolour("green", "gold", "red"), tricolour("red", "gold", "green")),
    "two shots": (scene(1), scene(1, shift=2)),
    "another light": (scene(1), scene(1).point(lambda level: level + 12)),
    "another shade": (tricolour("#00205b", "gold", "red"), tricolour("#002b7f", "gold", "red")),
    "an emblem": (tricolour("green", "gold", "red"), tricolour("green", "gold", "red", emblem="*")),
    "one digit": tuple(tricolour("red", "white", "red", emblem=text) for text in ("500 g", "600 g")),
    "blank": (Image.new("RGB", (32, 32), (40, 40, 40)), Image.new("RGB", (32, 32), (44, 44, 44))),
    "a corner of detail": tuple(cornered(n) for n in (0, 1)),
    "dark": tuple(scene(n).point(lambda level: level // 20) for n in (1, 2)),
}


@pytest.mark.parametrize(("first", "second"), LOOK_ALIKES.values(), ids=LOOK_ALIKES)
def test_look_alikes_are_no_copies(first, second):
    assert copies({"first": first}, {"second": second}) == {}


def test_of_real_photos_only_the_copies_are_found(real_data):
    photos = {
        file.name: open_picture(file) for file in sorted((real_data / "grocery/photos").iterdir())[:150]
    }
    chosen = list(photos)[::10]
    made = {f"copy of {name}": recompressed(photos[name], 0.4, 60) for name in chosen}
    found = copies(photos | made, photos)
    assert found == {name: [name] for name in photos} | {f"copy of {name}": [name] for name in chosen}
