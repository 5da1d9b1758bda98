"""Small image operations, and conversions between Pillow and OpenCV."""

import cv2
import numpy as np
from PIL import Image, ImageDraw

from referee.media.canvas import Sticker

#: Pillow draws shapes without anti-aliasing, so they are drawn this much larger and then shrunk.
SUPERSAMPLING = 3
#: Dim close-ups are brightened until their highlights reach this level. With more than `MAX_GAIN`, noise takes over.
HIGHLIGHT_LEVEL, MAX_GAIN = 210, 2.5


def rounded_rect(size_wh: tuple[int, int], fill: tuple[int, ...], radius: float) -> Image.Image:
    """Draw an anti-aliased RGBA rectangle with round corners. `fill` is RGB or RGBA."""
    width, height = (max(side, 1) * SUPERSAMPLING for side in size_wh)
    mask = Image.new("L", (width, height))
    ImageDraw.Draw(mask).rounded_rectangle((0, 0, width - 1, height - 1), radius * SUPERSAMPLING, (*fill, 255)[3])
    image = Image.new("RGB", (width // SUPERSAMPLING, height // SUPERSAMPLING), fill[:3])
    image.putalpha(mask.reduce(SUPERSAMPLING))
    return image


def brighten(crops: np.ndarray) -> np.ndarray:
    """Brighten an (h, w, 3) uint8 image, or an (n, h, w, 3) batch with one gain for all."""
    highlights = np.percentile(crops[..., ::4, ::4, :].max(-1), 98)
    gain = np.clip(HIGHLIGHT_LEVEL / max(highlights, 1), 1, MAX_GAIN)
    return np.minimum(crops * np.float32(gain), 255).astype(np.uint8)


def to_sprite(image: Image.Image) -> Sticker:
    return Sticker(cv2.cvtColor(np.asarray(image.convert("RGBA")), cv2.COLOR_RGBA2BGRA))


def from_bgr(pixels: np.ndarray) -> Image.Image:
    """Convert an (h, w, 3) BGR or (h, w, 4) BGRA array to an RGBA image."""
    return Image.fromarray(cv2.cvtColor(pixels, cv2.COLOR_BGRA2RGBA if pixels.shape[2] == 4 else cv2.COLOR_BGR2RGBA))
