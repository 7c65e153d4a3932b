"""Opens any ordinary picture as a person would see it: upright, in RGB, on white."""

import io
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image, ImageFile, ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener

from akgp.errors import InputError

FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "HEIF")
MAX_PIXELS = 80_000_000
MAX_BYTES = 100_000_000
# Cameras put 10 or 12 bits into 16 without saying so. White is the least of these that no pixel exceeds.
WHITES = (1, 255, 1023, 4095, 65535)

OpenPicture = Callable[[str], Image.Image]
"""Opens a picture by its name, which is the hash of its file."""

register_heif_opener()
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # MAX_PIXELS is the stricter


def read_picture(source: Path | bytes) -> bytes:
    """A picture's file, undecoded."""
    if isinstance(source, bytes):
        return source
    if not source.is_file():
        raise InputError(f"{source} is not a file. Check the picture's path.")
    if source.stat().st_size > MAX_BYTES:
        raise InputError(f"{source} is larger than {MAX_BYTES // 10**6} MB. Scale it down.")
    return source.read_bytes()


def open_picture(source: Path | bytes) -> Image.Image:
    """Decode a picture by its content, whatever its name says. An animation gives its first frame."""
    name = source if isinstance(source, Path) else "The picture"
    data = read_picture(source)
    try:
        picture = Image.open(io.BytesIO(data), formats=FORMATS)
        if picture.width * picture.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        upright = _in_full_colour(picture, data)
        ImageOps.exif_transpose(upright, in_place=True)
        return _to_rgb(upright)
    except Image.DecompressionBombError as error:
        raise InputError(
            f"{name} has more than {MAX_PIXELS // 10**6} million pixels. Scale it down."
        ) from error
    except UnidentifiedImageError as error:
        raise InputError(f"{name} is not a picture. Save it as one of {', '.join(FORMATS)}.") from error
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
        raise InputError(f"{name} is truncated or damaged ({error}). Replace it.") from error


def _in_full_colour(picture: ImageFile.ImageFile, data: bytes) -> Image.Image:
    """Of a 16-bit colour PNG, Pillow keeps each sample's high byte, which leaves 12 bits nearly black."""
    if picture.format != "PNG" or not picture.tile or picture.tile[0].args not in ("RGB;16B", "RGBA;16B"):
        return picture
    high = np.asarray(picture)[..., :3].astype(np.uint16) << 8
    if high.max() > WHITES[-2]:
        return picture
    swapped = Image.open(io.BytesIO(data), formats=["PNG"])  # read as little-endian, it gives the low bytes
    swapped.tile = [tile._replace(args=f"{swapped.mode};16L") for tile in swapped.tile]
    samples = np.asarray(swapped).astype(np.float32)
    samples[..., :3] += high
    samples[..., :3] *= _scale(float(samples[..., :3].max()))
    if picture.mode == "RGBA":  # the low bytes say nothing of opacity, which has a depth of its own
        opacity = np.asarray(picture)[..., 3] * 256.0 + np.asarray(swapped)[..., 3]
        samples[..., 3] = opacity * _scale(float(opacity.max()))
    brightened = Image.fromarray(samples.round().astype(np.uint8))
    brightened.info = picture.info
    return brightened


def _scale(brightest: float) -> float:
    return 255 / next((white for white in WHITES if brightest <= white), brightest)


def _to_rgb(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith(("I", "F")):  # Pillow's own conversion clips these at 255
        picture = picture.convert("F")
        brightest = picture.getextrema()[1]
        assert isinstance(brightest, float)
        scale = _scale(brightest)
        picture = picture.point(lambda value: value * scale + 0.5).convert("L")
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    return picture if picture.mode == "RGB" else picture.convert("RGB")
