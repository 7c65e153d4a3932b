"""The picture encoder (Eq. 1), and its text tower, which grounds words in pictures."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import product

import numpy as np
import torch
from PIL.Image import Image

from akgp.encoders.checked import incomplete, load_errors_explained
from akgp.encoders.config import FeatureConfig, Precision
from akgp.encoders.frozen import FrozenModel, as_values, stacked
from akgp.encoders.layers import Weights
from akgp.encoders.parallel import across_cores, in_batches_ahead
from akgp.encoders.siglip import ACTIVATIONS, Preprocessing, TextTower, TowerConfig, VisionTower
from akgp.encoders.siglip_tokens import Tokenize, padding_tokenizer
from akgp.errors import InputError
from akgp.pictures.opening import OpenPicture

GRID = 3  # regions along each side
CORNERS = 4
CROP = 0.6  # a corner crop's share of each side
PICTURES_AT_ONCE = {"cpu": 1, "mps": 16, "cuda": 128}
PHRASES_AT_ONCE = {"cpu": 8, "mps": 128, "cuda": 512}
_CODE = tuple(
    f"encoders/{part}.py" for part in ("pictures", "siglip", "siglip_tokens", "layers", "attention")
)


class PictureEncoder(FrozenModel):
    """v = f_v(I), as unit vectors in the space that SigLIP shares with text.

    Patch tokens are too large to keep. SigLIP's own attention pooling, masked to each cell of a
    grid, gives a few region vectors in their place at almost no cost.
    """

    def __init__(self, name: str, precision: Precision) -> None:
        super().__init__(name, precision)
        if self.pretrained.config.get("model_type") != "siglip":
            raise InputError(f"features.vision must be a SigLIP model of fixed resolution. {name} is not.")
        self._pictures = self.cache("pictures", *_CODE, "pictures/opening.py")
        self._crops = self.cache("crops", *_CODE, "pictures/opening.py")
        self._phrases = self.cache("phrases", *_CODE)

    def pictures(self, names: Sequence[str], crops: bool) -> np.ndarray:
        """[pictures, views, size]: the whole picture, its regions, then any crops. Fill them first."""
        views = self._pictures.array(names).reshape(len(names), 1 + GRID**2, -1)
        if crops:
            return np.concatenate([views, self._crops.array(names).reshape(len(names), CORNERS, -1)], axis=1)
        return views

    def phrases(self, texts: Sequence[str]) -> np.ndarray:
        """[texts, size]"""
        self.fill_phrases(texts)
        return self._phrases.array(texts)

    def fill_pictures(self, names: Sequence[str], picture: OpenPicture, crops: bool) -> None:
        self.fill(self._pictures, names, partial(self.encode_pictures, picture=picture, crops=False))
        if crops:
            self.fill(self._crops, names, partial(self.encode_pictures, picture=picture, crops=True))

    def fill_phrases(self, texts: Sequence[str]) -> None:
        self.fill(self._phrases, texts, self.encode_phrases)

    def encode_pictures(self, names: list[str], picture: OpenPicture, crops: bool) -> Iterator[bytes]:
        device = self.runtime.frozen_device
        side, resample = self._config("vision").image_size, self._vision.preprocessing.resample

        def pixels(name: str) -> bytes:
            image = picture(name)
            views = _corners(image) if crops else [image]
            return b"".join(view.resize((side, side), resample).tobytes() for view in views)

        pool = partial(self._pool, side=side, regions=not crops)
        size = max(PICTURES_AT_ONCE[device.type] // (CORNERS if crops else 1), 1)
        return in_batches_ahead(pixels, pool, names, size, device)

    def encode_phrases(self, texts: list[str]) -> Iterator[bytes]:
        """SigLIP was trained on lower-case text padded to full length, and fails on anything else."""
        device, ids = self.runtime.frozen_device, self._tokenize([text.lower() for text in texts])
        batches = torch.from_numpy(np.array(ids)).split(PHRASES_AT_ONCE[device.type])
        for vectors in across_cores(self._text, batches, device):
            yield from as_values(vectors)

    def _pool(self, pixels: list[bytes], side: int, regions: bool) -> list[bytes]:
        """pixels: for each picture, [crops, side, side, 3]."""
        patches = self._vision.patches(stacked(pixels, torch.uint8).view(-1, side, side, 3))
        hidden = _region_masks(patches.shape[1])[: None if regions else 1].to(patches.device)
        return as_values(self._vision.pool(patches, hidden).reshape(len(pixels), -1, patches.shape[-1]))

    @cached_property
    def _vision(self) -> VisionTower:
        # A processor that was saved whole keeps these settings in a section of its own file.
        settings = self.pretrained.settings("processor_config.json").get("image_processor")
        settings = settings or self.pretrained.settings("preprocessor_config.json")
        if not settings:
            raise incomplete(self.pretrained, "has no preprocessor_config.json")
        with load_errors_explained(self.pretrained):
            return VisionTower(self._weights(), self._config("vision"), Preprocessing(**settings))

    @cached_property
    def _text(self) -> TextTower:
        with load_errors_explained(self.pretrained):
            return TextTower(self._weights(), self._config("text"))

    @cached_property
    def _tokenize(self) -> Tokenize:
        return padding_tokenizer(self.pretrained, self._text.length)

    def _weights(self) -> Weights:
        return Weights(self.pretrained, self.runtime, self.int8)

    def _config(self, tower: str) -> TowerConfig:
        config = TowerConfig(**self.pretrained.config.get(f"{tower}_config") or {})
        if config.hidden_act not in ACTIVATIONS:
            raise InputError(
                f"{self.pretrained.tag} uses {config.hidden_act} where SigLIP uses GELU. "
                "Name another model as `features.vision` in params.yaml."
            )
        return config


def _corners(image: Image) -> list[Image]:
    width, height = image.size
    return [
        image.crop(
            (int(x * width), int(y * height), int((x + CROP) * width) + 1, int((y + CROP) * height) + 1)
        )
        for y, x in product((0, 1 - CROP), repeat=2)
    ]


@cache
def _region_masks(patches: int) -> torch.Tensor:
    """[1 + regions, patches], true where a patch is hidden. The first row hides nothing."""
    side = round(patches**0.5)
    cell = torch.arange(side) * GRID // side
    region = (cell[:, None] * GRID + cell).flatten()
    return torch.cat([torch.zeros(1, patches, dtype=torch.bool), region != torch.arange(GRID**2)[:, None]])


_shared = cache(PictureEncoder)


def picture_encoder(config: FeatureConfig) -> PictureEncoder:
    """The process's one encoder for these settings."""
    return _shared(config.vision, config.precision)
