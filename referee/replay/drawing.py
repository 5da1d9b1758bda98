"""Drawing helpers: the bundled font, right-to-left text, fitting text into a width, and small image operations."""

import re
import unicodedata
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from arabic_reshaper import reshape
from bidi import get_display
from PIL import Image, ImageDraw, ImageFont

from referee.languages import runs_leftwards
from referee.media.canvas import Sticker

FONTS = Path(__file__).with_name("fonts")
LINE_SPACING = 1.25
#: `fit_font` shrinks text to no less than this share of its size.
MIN_FONT_SCALE = 0.7
#: No line holds more characters. Longer text is cut first, since measuring it repeatedly is slow.
MAX_LINE_CHARACTERS = 160
#: A run of text that no line break may split: a word, a number with its unit or its ±, or French punctuation.
WORD = re.compile(r"(?:\(± )?[\S\xa0]+(?: m?s\b[\S\xa0]*)?")
#: Pillow draws shapes without anti-aliasing, so they are drawn this much larger and then shrunk.
SUPERSAMPLING = 3
#: Dim close-ups are brightened until their highlights reach this level. With more than `MAX_GAIN`, noise takes over.
HIGHLIGHT_LEVEL, MAX_GAIN = 210, 2.5


class Font(ImageFont.FreeTypeFont):
    """A font that shapes Arabic and lays out right-to-left text.

    Pillow can do so itself only with libraqm, which Windows and macOS lack.
    """

    def getlength(self, text: Any, *args: Any, **kwargs: Any) -> float:
        return super().getlength(visual_order(text), *args, **kwargs)

    def getbbox(self, text: Any, *args: Any, **kwargs: Any) -> Any:
        return super().getbbox(visual_order(text), *args, **kwargs)

    def getmask2(self, text: Any, *args: Any, **kwargs: Any) -> Any:
        return super().getmask2(visual_order(text), *args, **kwargs)


def visual_order(text: str) -> str:
    """Return the glyphs from left to right, without Unicode's formatting characters."""
    if runs_leftwards(text):
        text = get_display(reshape(text), base_dir="L")
    return text if text.isascii() else "".join(glyph for glyph in text if unicodedata.category(glyph) != "Cf")


@cache
def font(size: int, bold: bool = False) -> Font:
    file = FONTS / ("DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf")
    return Font(file, max(size, 1), layout_engine=ImageFont.Layout.BASIC)


def fit_font(text: str, size: float, width: float, bold: bool = False) -> Font:
    """Return the font of that size, or a smaller one in which the text fits on a line."""
    scale = width / (font(round(size), bold).getlength(text[:MAX_LINE_CHARACTERS]) + size / 2)
    return font(int(size * min(max(scale, MIN_FONT_SCALE), 1)), bold)


def ellipsize(text: str, face: Font, width: float) -> str:
    """Put the text on one line, ending in an ellipsis if it is too wide."""
    text = " ".join(unicodedata.normalize("NFC", text).split())[:MAX_LINE_CHARACTERS]
    while len(text) > 1 and face.getlength(text) > width:
        text = text[:-2].rstrip() + "…"
    return text


def wrap_text(text: str, face: Font, width: float, max_lines: int) -> list[str]:
    lines: list[str] = []
    for word in WORD.findall(text):
        if lines and (len(lines) == max_lines or face.getlength(f"{lines[-1]} {word}") <= width):
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return [ellipsize(line, face, width) for line in lines]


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
