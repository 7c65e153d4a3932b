"""Finds resized, recompressed or mirrored copies of pictures, and tells them from look-alikes.

Thumbnails give each picture a few candidates, through a k-d tree. Each candidate is then compared closely:
resizing and compression leave faint differences everywhere, while two shots of one shelf, or two flags
that differ in an emblem or a shade, leave a strong one somewhere.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial

import numpy as np
from PIL import Image, ImageFilter, ImageOps

THUMBNAIL_SIDE = 16
INDEX_SIDE = 4  # the tree holds thumbnails this small, since it is slow in many dimensions
NEIGHBOURS = 16  # that the tree gives for each picture
CANDIDATES = 3  # the nearest of those, which are compared closely
COMPARED_SIDE = 192  # at most
KEPT_OPEN = 8
PHOTO_ENTROPY = 4  # bits of brightness; a plainer picture, such as a flag or an arrow, is new if mirrored
SEARCH_SLACK = 1  # the tree may miss what lies beyond half of its radius, which makes it several times faster

# The most by which a copy differs, in levels of 0 to 255. Copies of real photographs and of flags, scaled
# down to a quarter or saved at JPEG quality 30, stay within these.
INDEX_DIFFERENCE = 6  # root mean square
THUMBNAIL_DIFFERENCE = 10  # root mean square
PATCH_DIFFERENCE = 9  # in the brightness or colour of any wide patch
PATCH_RADIUS = 3  # JPEG stores colour about this coarsely
EDGE_DIFFERENCE = 40  # in brightness, at all but one pixel in a hundred; resizing changes every edge a little
SPOT_DIFFERENCE = 14  # in brightness, at any pixel, beyond what the edges explain
EDGE_SPREAD = 2  # how many times worse than the other edges the worst may be
DETAIL_DIFFERENCE = 30  # root mean square in any small window, beyond a share of its own contrast
DETAIL_SHARE = 0.4
DETAIL_WINDOW = 5
ROUNDING = 1  # what even a blank picture may change by
CONTRAST_SHARE = 0.2  # of the picture's own contrast, so that two dark or faint pictures are told apart


def thumbnail(picture: Image.Image) -> np.ndarray:
    """[side, side, 3] bytes."""
    return np.asarray(picture.resize((THUMBNAIL_SIDE, THUMBNAIL_SIDE), Image.Resampling.BILINEAR))


def find_copies(
    pictures: Mapping[str, np.ndarray],
    originals: Mapping[str, np.ndarray],
    open_picture: Callable[[str], Image.Image],
) -> dict[str, list[str]]:
    """For each of `pictures` that is a copy, which of `originals` it copies. Both map names to thumbnails."""
    opened = lru_cache(KEPT_OPEN)(open_picture)
    copies: dict[str, list[str]] = {}
    for name, original in _candidates(pictures, originals):
        if name == original or is_copy(opened(name), opened(original)):
            copies.setdefault(name, []).append(original)
    mirrored = {name: small[:, ::-1] for name, small in pictures.items() if name not in copies}
    for name, original in _candidates(mirrored, originals):
        picture = opened(name)
        if picture.convert("L").entropy() > PHOTO_ENTROPY and is_copy(
            ImageOps.mirror(picture), opened(original)
        ):
            copies.setdefault(name, []).append(original)
    return copies


def is_copy(first: Image.Image, second: Image.Image) -> bool:
    return _agree_broadly(first, second) and _agree_in_detail(first, second)


def _agree_in_detail(first: Image.Image, second: Image.Image) -> bool:
    """Two patches of unrelated detail average out alike, so this looks at up to the full resolution."""
    from scipy.ndimage import uniform_filter

    width, height = (min(*sides, COMPARED_SIDE) for sides in zip(first.size, second.size, strict=True))
    a, b = (_planes(picture, width, height)[0] for picture in (first, second))
    nearby = partial(uniform_filter, size=DETAIL_WINDOW)
    variance = np.maximum(nearby(a * a) - nearby(a) ** 2, nearby(b * b) - nearby(b) ** 2)
    allowed = DETAIL_DIFFERENCE + DETAIL_SHARE * np.sqrt(variance.clip(0))
    return bool((nearby((a - b) ** 2) <= allowed**2).all())


def _agree_broadly(first: Image.Image, second: Image.Image) -> bool:
    """At half of the smaller picture's size, where compression has left little trace."""
    sides = zip(first.size, second.size, strict=True)
    width, height = (max(1, min(a // 2, b // 2, COMPARED_SIDE)) for a, b in sides)
    (bright, patches), (other_bright, other_patches) = (_planes(p, width, height) for p in (first, second))
    difference = np.abs(bright - other_bright)
    edges = np.percentile(difference, 99)
    overall = np.sqrt(np.square(difference).mean() + np.square(patches - other_patches)[..., 1:].mean())
    contrast = np.sqrt(bright.var() + patches[..., 1:].var(axis=(0, 1)).sum())
    return bool(
        np.abs(patches - other_patches).max() <= PATCH_DIFFERENCE
        and edges <= EDGE_DIFFERENCE
        and difference.max() <= SPOT_DIFFERENCE + EDGE_SPREAD * edges
        and overall <= ROUNDING + CONTRAST_SHARE * contrast
    )


def _planes(picture: Image.Image, width: int, height: int) -> tuple[np.ndarray, np.ndarray]:
    """Brightness as [height, width], and that and two colours of wide patches as [height, width, 3]."""
    small = picture.resize((width, height), Image.Resampling.BILINEAR)
    patches = small.filter(ImageFilter.GaussianBlur(PATCH_RADIUS)).convert("YCbCr")
    return np.asarray(small.convert("L"), np.float32), np.asarray(patches, np.float32)


def _candidates(
    pictures: Mapping[str, np.ndarray], originals: Mapping[str, np.ndarray]
) -> Iterator[tuple[str, str]]:
    if not pictures or not originals:
        return
    from scipy.spatial import KDTree

    names = list(originals)
    points = _points(originals)
    radius = INDEX_DIFFERENCE * np.sqrt(points.shape[1])
    _, nearest = KDTree(points).query(
        _points(pictures), NEIGHBOURS, SEARCH_SLACK, distance_upper_bound=radius
    )
    for (name, small), found in zip(pictures.items(), nearest.tolist(), strict=True):
        near = [names[i] for i in found if i < len(names)]
        distances = {n: np.sqrt(np.square(originals[n] - small.astype(np.float32)).mean()) for n in near}
        for original in sorted(near, key=distances.__getitem__)[:CANDIDATES]:
            if distances[original] <= THUMBNAIL_DIFFERENCE:
                yield name, original


def _points(thumbnails: Mapping[str, np.ndarray]) -> np.ndarray:
    """[pictures, 48]: the mean colours of a coarse grid."""
    patch = THUMBNAIL_SIDE // INDEX_SIDE
    grid = np.stack(list(thumbnails.values())).reshape(-1, INDEX_SIDE, patch, INDEX_SIDE, patch, 3)
    return grid.mean(axis=(2, 4), dtype=np.float32).reshape(len(grid), -1)
