"""The panel under a replay's picture: the card, the answer, the caption and the scores."""

import math
from collections.abc import Mapping

from PIL import Image, ImageDraw

from referee.media.canvas import Box, even
from referee.media.frame import Size

from .captions import Caption, Commentary
from .colours import AMBER, BACKGROUND, MUTED, SURFACE, WHITE, Rgb, player_colour
from .drawing import LINE_SPACING, ellipsize, fit_font, font, rounded_rect, wrap_text
from .icons import card_icon, figure_icon

#: Lengths are in layout units. A wide picture is 1280 units across, and an upright or square one 720.
WIDE, NARROW = 1280, 720
#: A narrow picture is watched on an upright phone, so its text is larger and its detail text has its own rows.
NARROW_TEXT_SCALE, DETAIL_HEIGHT = 1.4, 122
#: From this aspect ratio on, the scores fit beside the caption.
MIN_WIDE_ASPECT = 1.3
PAD, CARD_HEIGHT, TEXT_LEFT = 12, 104, 192
CHIP_HEIGHT, CHIP_GAP, CHIP_ROWS, CHIP_COLUMNS = 38, 6, 3, 4


class Panel:
    """Draws the panel for a picture of `picture_wh`. It has room for the scores only if they are known."""

    def __init__(self, picture_wh: Size, commentary: Commentary) -> None:
        self._players, self._words = commentary.settings.players, commentary.words
        count = len(self._players) if commentary.numbered else 0
        wide = picture_wh[0] >= MIN_WIDE_ASPECT * picture_wh[1]
        self.unit = picture_wh[0] / (WIDE if wide else NARROW)
        self._wide, self._scale = wide, 1 if wide else NARROW_TEXT_SCALE
        height = 2 * PAD + CARD_HEIGHT + (0 if wide else DETAIL_HEIGHT)
        if wide:
            self._columns = max(math.ceil(count / CHIP_ROWS), 1)
            rows, width = math.ceil(count / self._columns), min(176 * self._columns, 440) if count else 0
            scores_height = min(rows * (CHIP_HEIGHT + CHIP_GAP), CARD_HEIGHT + CHIP_GAP)
            top = (height - scores_height + CHIP_GAP) / 2
            self._scores_box = WIDE - PAD - width + CHIP_GAP, top, width, scores_height
            self._text_width = WIDE - 2 * PAD - width - TEXT_LEFT
        else:
            rows = math.ceil(count / CHIP_COLUMNS)
            self._columns = math.ceil(count / rows) if rows else 1
            scores_height = rows * round(CHIP_HEIGHT * self._scale + CHIP_GAP)
            self._scores_box = PAD, height, NARROW - 2 * PAD + CHIP_GAP, scores_height
            self._text_width = NARROW - PAD - TEXT_LEFT
            height += scores_height + CHIP_GAP * bool(rows)
        self.size_wh = picture_wh[0], even(height * self.unit)

    def draw(self, caption: Caption) -> Image.Image:
        image = Image.new("RGBA", self.size_wh, BACKGROUND)
        self._draw_card(image, caption)
        self._draw_caption(ImageDraw.Draw(image), caption)
        self._draw_scores(image, caption.scores)
        return image

    def _px(self, length: float) -> int:
        return round(length * self.unit)

    def _draw_card(self, image: Image.Image, caption: Caption) -> None:
        px, draw = self._px, ImageDraw.Draw(image)
        icon = card_icon(caption.played.card if caption.played else None, px(CARD_HEIGHT))
        image.alpha_composite(icon if caption.played else rounded_rect(icon.size, SURFACE, px(7)), (px(PAD), px(PAD)))
        if caption.played and (answer := caption.played.answer):
            draw.text((px(95), px(PAD + 42)), "→", MUTED, font(px(22)), "mm")
            image.alpha_composite(figure_icon(answer, answer.colour, px(68)), (px(108), px(PAD + 6)))
            name = self._words.say.figure(answer)
            draw.text((px(138), px(PAD + 92)), name, AMBER, fit_font(name, px(19), px(104), bold=True), "mm")

    def _draw_caption(self, draw: ImageDraw.ImageDraw, caption: Caption) -> None:
        px, left, width = self._px, self._px(TEXT_LEFT), self._px(self._text_width)
        title, small = caption.title.upper(), font(px(16 * self._scale), True)
        draw.text((left, px(24 * self._scale)), title, MUTED, small, "ls")
        if caption.played:
            after = left + small.getlength(f"{title}   ")
            draw.text((after, px(24 * self._scale)), self._words.standing(caption.played).upper(), AMBER, small, "ls")
        if self._wide:
            face = fit_font(caption.headline, px(32), width, bold=True)
            draw.text((left, px(60)), ellipsize(caption.headline, face, width), caption.colour, face, "ls")
            self._draw_wrapped(draw, caption.detail, (left, px(68), width, px(58)), 20, WHITE)
        else:
            self._draw_wrapped(draw, caption.headline, (left, px(38), width, px(86)), 42, caption.colour, bold=True)
            below = px(PAD), px(PAD + CARD_HEIGHT + 8), px(NARROW - 2 * PAD), px(DETAIL_HEIGHT)
            self._draw_wrapped(draw, caption.detail, below, 31, WHITE)

    def _draw_wrapped(
        self, draw: ImageDraw.ImageDraw, text: str, box_xywh: Box, size: int, colour: Rgb, bold: bool = False
    ) -> None:
        """Wrap text into a box, in a smaller font if need be, so that no correction or fault is cut off."""
        left, top, width, height = box_xywh
        for scale in (1, 0.8, 0.75):
            face = font(self._px(size * scale), bold)
            max_lines = max(int(height / (face.size * LINE_SPACING) + 0.05), 1)
            if len(wrap_text(text, face, width, max_lines + 1)) <= max_lines:
                break
        for index, line in enumerate(wrap_text(text, face, width, max_lines)):
            draw.text((left, top + face.size * (1 + index * LINE_SPACING)), line, colour, face, "ls")

    def _draw_scores(self, image: Image.Image, scores: Mapping[str, int]) -> None:
        px, draw, (left, top, box_width, box_height) = self._px, ImageDraw.Draw(image), self._scores_box
        rows = math.ceil(len(scores) / self._columns)
        for index, (name, cards) in enumerate(scores.items()):
            row, column = divmod(index, self._columns)
            x, y = px(left + column * box_width / self._columns), px(top + row * box_height / rows)
            width, height = px(box_width / self._columns - CHIP_GAP), px(box_height / rows - CHIP_GAP)
            image.alpha_composite(rounded_rect((width, height), SURFACE, px(8)), (x, y))
            number = font(px(25 * self._scale), True)
            room = width - number.getlength(str(cards)) - px(26)
            face, colour = fit_font(name, px(21 * self._scale), room, bold=True), player_colour(name, self._players)
            draw.text((x + px(10), y + height / 2), ellipsize(name, face, room), colour, face, "lm")
            draw.text((x + width - px(10), y + height / 2), str(cards), WHITE, number, "rm")
