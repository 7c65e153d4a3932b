import pytest
import torch
from torch.nn.functional import normalize

from akgp.retrieval.gallery import Gallery, Reference
from akgp.retrieval.recognition import FAMILIAR_LEAD, FAMILIAR_PICTURE

ENTITIES, SIZE = 20, 256


def photographer(seed=0):
    """Entities that differ little, under lighting that differs much."""
    rng = torch.Generator().manual_seed(seed)
    looks, lights = torch.randn(ENTITIES, SIZE, generator=rng), torch.randn(3, SIZE, generator=rng)

    def photo(entity):
        noise = 1.5 * torch.randn(3, generator=rng) @ lights + 0.9 * torch.randn(SIZE, generator=rng)
        return normalize(looks[entity] + noise, dim=0)

    return photo


def gallery_of(photo, counts):
    references = [Reference(e, f"{e}-{n}") for e, count in enumerate(counts) for n in range(count)]
    vectors = torch.stack([photo(reference.entity) for reference in references])
    return Gallery(references, vectors), vectors


def accuracy(score, photo, entities):
    return sum(int(score(photo(e)).argmax()) == e for e in entities for _ in range(20)) / (20 * len(entities))


def test_what_varies_among_one_entitys_pictures_is_discounted():
    photo = photographer()
    gallery, vectors = gallery_of(photo, [4] * ENTITIES)
    means = normalize(vectors.view(ENTITIES, 4, SIZE).mean(1))
    assert accuracy(gallery.likeness, photo, range(ENTITIES)) > 0.9
    assert accuracy(lambda vector: means @ vector, photo, range(ENTITIES)) < 0.6


def test_an_entity_with_one_picture_holds_its_own_among_those_with_many():
    photo = photographer()
    gallery, _ = gallery_of(photo, [1] * 4 + [8] * (ENTITIES - 4))
    assert accuracy(gallery.likeness, photo, range(4)) > 0.8


def test_a_held_out_picture_is_not_its_own_reference_and_its_entity_keeps_the_others():
    gallery, vectors = gallery_of(photographer(), [4] * ENTITIES)
    without = gallery.without("0-0")
    assert gallery.closest(vectors[0]) > 0.9999 > without.closest(vectors[0])
    assert without.counts.tolist() == [3] * ENTITIES
    assert gallery.without("another picture") is gallery


@pytest.mark.parametrize("counts", [[2] * 10, [40, *[2] * 9], [1] * 10])
def test_a_stranger_in_the_gallerys_style_is_close_to_its_pictures_but_has_no_lead(counts):
    rng = torch.Generator().manual_seed(0)
    style, looks = torch.randn(SIZE, generator=rng), torch.randn(11, SIZE, generator=rng)

    def drawing(entity):
        return normalize(2 * style + looks[entity] + 0.3 * torch.randn(SIZE, generator=rng), dim=0)

    gallery, _ = gallery_of(drawing, counts)
    assert gallery.closest(drawing(10)) > FAMILIAR_PICTURE
    assert gallery.lead(drawing(10)) < FAMILIAR_LEAD < min(gallery.lead(drawing(e)) for e in range(10)) / 2
