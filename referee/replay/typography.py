"""The bundled font, right-to-left text, and fitting text into a width."""

import re
import unicodedata
from functools import cache
from pathlib import Path
from typing import Any

from arabic_reshaper import reshape
from bidi import get_display
from PIL import ImageFont

from referee.languages import runs_leftwards

FONTS = Path(__file__).with_name("fonts")
LINE_SPACING = 1.25
#: `fit_font` shrinks text to no less than this share of its size.
MIN_FONT_SCALE = 0.7
#: No line holds more characters. Longer text is cut first, since measuring it repeatedly is slow.
MAX_LINE_CHARACTERS = 160
#: A run of text that no line break may split: a word, a number with its unit or its ±, or French punctuation.
WORD = re.compile(r"(?:\(± )?[\S\xa0]+(?: m?s\b[\S\xa0]*)?")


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
