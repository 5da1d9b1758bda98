"""Colours and lettering. Colours are RGB, as Pillow takes them."""

import re
import unicodedata
from collections.abc import Sequence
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
from referee.replay.video.captions import CALL_TONES, Tone

Rgb = tuple[int, int, int]

NIGHT, SLATE, LINE = (17, 20, 28), (32, 37, 50), (74, 82, 102)
WHITE, MUTED = (245, 246, 250), (176, 184, 202)
GREEN, RED, AMBER = (88, 222, 140), (255, 116, 108), (255, 200, 80)
TONES = {Tone.PLAIN: WHITE, Tone.GOOD: GREEN, Tone.BAD: RED, Tone.UNSURE: AMBER}
CALLS = {call: TONES[tone] for call, tone in CALL_TONES.items()}
#: Light enough to carry dark letters, and none is the green or the red of a ruling. The pages use the same.
PLAYERS = (
    (92, 200, 255),
    (255, 142, 196),
    (187, 162, 255),
    (255, 164, 92),
    (79, 227, 207),
    (243, 236, 138),
    (217, 221, 232),
    (206, 190, 150),
)
FONTS = Path(__file__).with_name("fonts")
LINE_SPACING = 1.25
#: Pillow draws shapes without smoothing, so they are drawn this much larger and then shrunk.
OVERSAMPLING = 3
#: Dim close-ups are brightened until their highlights reach this level.
HIGHLIGHT_LEVEL = 210
#: With more gain, noise takes over.
MOST_GAIN = 2.5
#: No line holds more characters, and measuring a very long text over and over would take long.
LONGEST_LINE = 160
#: What no line break may split. A number keeps its unit or its ±, and French signs their unbreakable space.
WORD = re.compile(r"(?:\(± )?[\S\xa0]+(?: m?s\b[\S\xa0]*)?")


class Font(ImageFont.FreeTypeFont):
    """Joins Arabic letters, and sets them and Hebrew from right to left.

    Pillow can do so itself only with a system library that Windows and macOS lack.
    """

    def getlength(self, text: Any, *options: Any, **named: Any) -> float:
        return super().getlength(as_drawn(text), *options, **named)

    def getbbox(self, text: Any, *options: Any, **named: Any) -> Any:
        return super().getbbox(as_drawn(text), *options, **named)

    def getmask2(self, text: Any, *options: Any, **named: Any) -> Any:
        return super().getmask2(as_drawn(text), *options, **named)


def as_drawn(text: str) -> str:
    """The glyphs from left to right, without the characters that only steer the others."""
    if runs_leftwards(text):
        text = get_display(reshape(text), base_dir="L")
    return text if text.isascii() else "".join(glyph for glyph in text if unicodedata.category(glyph) != "Cf")


def colour_of(player: str, players: Sequence[str]) -> Rgb:
    return PLAYERS[players.index(player)]


@cache
def font(size: int, bold: bool = False) -> Font:
    file = FONTS / ("DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf")
    return Font(file, max(size, 1), layout_engine=ImageFont.Layout.BASIC)


def shortened(text: str, face: Font, width: float) -> str:
    """The text on one line, ending in an ellipsis if it is too wide."""
    text = " ".join(unicodedata.normalize("NFC", text).split())[:LONGEST_LINE]
    while len(text) > 1 and face.getlength(text) > width:
        text = text[:-2].rstrip() + "…"
    return text


def wrapped(text: str, face: Font, width: float, most_lines: int) -> list[str]:
    lines: list[str] = []
    for word in WORD.findall(text):
        if lines and (len(lines) == most_lines or face.getlength(f"{lines[-1]} {word}") <= width):
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return [shortened(line, face, width) for line in lines]


def fitting(text: str, size: float, width: float, bold: bool = False, least: float = 0.7) -> Font:
    """The font of that size, or one down to `least` of it in which the text fits on a line."""
    share = width / (font(round(size), bold).getlength(text[:LONGEST_LINE]) + size / 2)
    return font(int(size * min(max(share, least), 1)), bold)


def pill(size_wh: tuple[int, int], fill: tuple[int, ...], radius: float) -> Image.Image:
    """A smooth RGBA rectangle with round corners."""
    width, height = (max(side, 1) * OVERSAMPLING for side in size_wh)
    mask = Image.new("L", (width, height))
    ImageDraw.Draw(mask).rounded_rectangle((0, 0, width - 1, height - 1), radius * OVERSAMPLING, (*fill, 255)[3])
    picture = Image.new("RGB", (width // OVERSAMPLING, height // OVERSAMPLING), fill[:3])
    picture.putalpha(mask.reduce(OVERSAMPLING))
    return picture


def lit(crops: np.ndarray) -> np.ndarray:
    """(n, h, w, 3) uint8 pictures, all brightened alike."""
    gain = np.clip(HIGHLIGHT_LEVEL / max(np.percentile(crops[:, ::4, ::4].max(-1), 98), 1), 1, MOST_GAIN)
    return np.minimum(crops * np.float32(gain), 255).astype(np.uint8)


def to_sticker(picture: Image.Image) -> Sticker:
    return Sticker(cv2.cvtColor(np.asarray(picture.convert("RGBA")), cv2.COLOR_RGBA2BGRA))


def from_bgr(pixels: np.ndarray) -> Image.Image:
    """An (h, w, 3) BGR or (h, w, 4) BGRA picture as RGBA."""
    return Image.fromarray(cv2.cvtColor(pixels, cv2.COLOR_BGRA2RGBA if pixels.shape[2] == 4 else cv2.COLOR_BGR2RGBA))
