"""The band under a replay's picture: the card, the answer, the call and the scores. It covers none of the table."""

import math
from collections.abc import Mapping

from PIL import Image, ImageDraw

from referee.media.canvas import Box, even
from referee.media.resize import Size
from referee.replay.icons import card_icon, figure_icon
from referee.replay.style import (
    AMBER,
    LINE_SPACING,
    MUTED,
    NIGHT,
    SLATE,
    TONES,
    WHITE,
    Rgb,
    colour_of,
    fitting,
    font,
    pill,
    shortened,
    wrapped,
)

from .captions import Beat, Story

#: Lengths below are in units of which a wide picture is 1280 across, and an upright or square one 720.
WIDE, NARROW = 1280, 720
#: A narrow one is watched on an upright phone. Its letters are this much larger, and its detail has rows of its own.
NARROW_TYPE, DETAIL_HEIGHT = 1.4, 122
#: A picture of this shape or wider has room for the scores beside the call.
WIDE_SHAPE = 1.3
PAD, CARD_HEIGHT, TEXT_LEFT = 12, 104, 192
CHIP_HEIGHT, CHIP_GAP, CHIP_ROWS, CHIP_COLUMNS = 38, 6, 3, 4


class Panel:
    """The layout for a picture of `picture_wh` and this story, with room for the scores if it knows them."""

    def __init__(self, picture_wh: Size, story: Story) -> None:
        self._players, self._words = story.settings.players, story.words
        count = len(self._players) if story.numbered else 0
        wide = picture_wh[0] >= WIDE_SHAPE * picture_wh[1]
        self.unit = picture_wh[0] / (WIDE if wide else NARROW)
        self._wide, self._type = wide, 1 if wide else NARROW_TYPE
        height = 2 * PAD + CARD_HEIGHT + (0 if wide else DETAIL_HEIGHT)
        if wide:
            self._columns = max(math.ceil(count / CHIP_ROWS), 1)
            rows, width = math.ceil(count / self._columns), min(176 * self._columns, 440) if count else 0
            tall = min(rows * (CHIP_HEIGHT + CHIP_GAP), CARD_HEIGHT + CHIP_GAP)
            self._scores_box = WIDE - PAD - width + CHIP_GAP, (height - tall + CHIP_GAP) / 2, width, tall
            self._text_width = WIDE - 2 * PAD - width - TEXT_LEFT
        else:
            rows = math.ceil(count / CHIP_COLUMNS)
            self._columns, tall = (
                math.ceil(count / rows) if rows else 1,
                rows * round(CHIP_HEIGHT * self._type + CHIP_GAP),
            )
            self._scores_box = PAD, height, NARROW - 2 * PAD + CHIP_GAP, tall
            self._text_width = NARROW - PAD - TEXT_LEFT
            height += tall + CHIP_GAP * bool(rows)
        self.size_wh = picture_wh[0], even(height * self.unit)

    def draw(self, beat: Beat) -> Image.Image:
        picture = Image.new("RGBA", self.size_wh, NIGHT)
        self._card(picture, beat)
        self._call(ImageDraw.Draw(picture), beat)
        self._scores(picture, beat.scores)
        return picture

    def _px(self, length: float) -> int:
        return round(length * self.unit)

    def _card(self, picture: Image.Image, beat: Beat) -> None:
        px, draw = self._px, ImageDraw.Draw(picture)
        if beat.played is None:
            picture.alpha_composite(pill(card_icon(None, px(CARD_HEIGHT)).size, SLATE, px(7)), (px(PAD), px(PAD)))
            return
        picture.alpha_composite(card_icon(beat.played.card, px(CARD_HEIGHT)), (px(PAD), px(PAD)))
        if answer := beat.played.answer:
            draw.text((px(95), px(PAD + 42)), "→", MUTED, font(px(22)), "mm")
            picture.alpha_composite(figure_icon(answer, answer.colour, px(68)), (px(108), px(PAD + 6)))
            name = self._words.say.figure(answer)
            draw.text((px(138), px(PAD + 92)), name, AMBER, fitting(name, px(19), px(104), bold=True), "mm")

    def _call(self, draw: ImageDraw.ImageDraw, beat: Beat) -> None:
        px, left, width = self._px, self._px(TEXT_LEFT), self._px(self._text_width)
        title, small = beat.title.upper(), font(px(16 * self._type), True)
        draw.text((left, px(24 * self._type)), title, MUTED, small, "ls")
        if beat.played:
            after = left + small.getlength(f"{title}   ")
            draw.text((after, px(24 * self._type)), self._words.standing(beat.played).upper(), AMBER, small, "ls")
        if self._wide:
            face = fitting(beat.headline, px(32), width, bold=True)
            draw.text((left, px(60)), shortened(beat.headline, face, width), TONES[beat.tone], face, "ls")
            self._fill(draw, beat.detail, (left, px(68), width, px(58)), 20, WHITE)
        else:
            self._fill(draw, beat.headline, (left, px(38), width, px(86)), 42, TONES[beat.tone], bold=True)
            below = px(PAD), px(PAD + CARD_HEIGHT + 8), px(NARROW - 2 * PAD), px(DETAIL_HEIGHT)
            self._fill(draw, beat.detail, below, 31, WHITE)

    def _fill(
        self, draw: ImageDraw.ImageDraw, text: str, box_xywh: Box, size: int, colour: Rgb, bold: bool = False
    ) -> None:
        """Smaller letters are better than losing a correction or a fault."""
        left, top, width, height = box_xywh
        for share in (1, 0.8, 0.75):
            face = font(self._px(size * share), bold)
            most = max(int(height / (face.size * LINE_SPACING) + 0.05), 1)
            if len(wrapped(text, face, width, most + 1)) <= most:
                break
        for index, line in enumerate(wrapped(text, face, width, most)):
            draw.text((left, top + face.size * (1 + index * LINE_SPACING)), line, colour, face, "ls")

    def _scores(self, picture: Image.Image, scores: Mapping[str, int]) -> None:
        px, draw, (left, top, wide, tall) = self._px, ImageDraw.Draw(picture), self._scores_box
        rows = math.ceil(len(scores) / self._columns)
        for index, (name, cards) in enumerate(scores.items()):
            row, column = divmod(index, self._columns)
            x, y = px(left + column * wide / self._columns), px(top + row * tall / rows)
            width, height = px(wide / self._columns - CHIP_GAP), px(tall / rows - CHIP_GAP)
            picture.alpha_composite(pill((width, height), SLATE, px(8)), (x, y))
            number = font(px(25 * self._type), True)
            room = width - number.getlength(str(cards)) - px(26)
            face, colour = fitting(name, px(21 * self._type), room, bold=True), colour_of(name, self._players)
            draw.text((x + px(10), y + height / 2), shortened(name, face, room), colour, face, "lm")
            draw.text((x + width - px(10), y + height / 2), str(cards), WHITE, number, "rm")
