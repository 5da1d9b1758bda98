"""A round's timeline: a lane for each player, each attempt with its uncertainty, the sound, and a tick a frame."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from referee.media.cuts import Cut
from referee.rules import Round, Settings, Shout

from . import words
from .margin import Margin, uncertainty_of
from .story import ANSWER_S
from .style import AMBER, CALLS, LINE, MUTED, NIGHT, SLATE, WHITE, Rgb, colour_of, fitting, font, shortened

#: It is drawn this much larger, to smooth it. The lengths below are pixels of the finished sheet.
ZOOM = 2
NAMES, LANE, HEAD, FOOT, TEXT = 210, 104, 56, 84, 30
#: The axis starts and ends this far from what happened, so that a photo finish is spread out.
SPARE_S = 0.2
#: A shouted name lasts about this long.
WORD_S = 0.5
#: The axis is labelled at the first of these steps that needs no more than so many labels.
STEPS_S, MOST_LABELS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 600, 3600), 6
#: Frame ticks closer than this would merge into a bar.
LEAST_TICK_GAP = 5
#: The sound's lane is this tall, with a bar of its waveform at each such step.
SOUND_LANE, BAR_STEP = 160, 3
#: The waveform fills its lane, unless it is quieter than this share of full scale: hiss must not look like a shout.
QUIET = 0.05

Peaks = Callable[[Cut, int], np.ndarray]
"""The loudest sample in each of so many slices of a cut."""


class Entry(NamedTuple):
    player: str
    at: float
    uncertainty: float
    label: str
    colour: Rgb
    shouted: bool = False


def draw_timeline(
    played: Round,
    settings: Settings,
    margin: Margin | None,
    frame_times: Sequence[float],
    interval: float,
    peaks: Peaks | None,
    width: int,
) -> Image.Image:
    """Times are seconds after the flip. With `peaks`, the waveform is drawn under the players."""
    entries = list(_entries(played, settings, margin, interval))
    players = [player for player in settings.players if any(entry.player == player for entry in entries)]
    closed = [played.closed_at] if played.right and played.closed_at is not None else []
    start, end = _span(played, entries, closed)
    sound_top = HEAD + LANE * len(players)
    axis = sound_top + (SOUND_LANE if peaks else 0)
    picture = Image.new("RGB", (width * ZOOM, (axis + FOOT) * ZOOM), NIGHT)
    draw = ImageDraw.Draw(picture)

    def x_of(time: float) -> float:
        return NAMES + (width - NAMES) * min(max((time - start) / (end - start), 0), 1)

    def block(left: float, top: float, right: float, bottom: float, colour: Rgb, radius: float = 0) -> None:
        draw.rounded_rectangle([ZOOM * at for at in (left, top, right, bottom)], ZOOM * radius, colour)

    def label(text: str, x: float, y: float, colour: Rgb) -> tuple[float, float]:
        half = font(TEXT).getlength(text) / 2
        x = min(max(x, NAMES + half), width - half - 6)
        draw.text((ZOOM * x, ZOOM * y), text, colour, font(ZOOM * TEXT), "mm")
        return x - half, x + half

    for index in range(len(players)):
        block(NAMES, HEAD + index * LANE, width, HEAD + (index + 1) * LANE - 8, SLATE, 12)
    if peaks:
        middle, levels = (sound_top + axis - 8) / 2, peaks(Cut(start, end), (width - NAMES) // BAR_STEP)
        block(NAMES, sound_top, width, axis - 8, SLATE, 12)
        draw.text((0, ZOOM * middle), "sound", MUTED, font(ZOOM * TEXT), "lm")
        for index, half in enumerate(levels / max(levels.max(), QUIET) * (SOUND_LANE / 2 - 14) + 0.5):
            block(NAMES + index * BAR_STEP, middle - half, NAMES + (index + 0.6) * BAR_STEP, middle + half, MUTED)
        for entry in (entry for entry in entries if entry.shouted):
            top = HEAD + players.index(entry.player) * LANE + 68
            block(x_of(entry.at) - 1, top, x_of(entry.at) + 1, axis - 8, entry.colour)
    for index, player in enumerate(players):
        top, face = HEAD + index * LANE, fitting(player, ZOOM * 36, ZOOM * (NAMES - 16), bold=True)
        name, colour = shortened(player, face, ZOOM * (NAMES - 16)), colour_of(player, settings.players)
        draw.text((0, ZOOM * (top + LANE / 2 - 4)), name, colour, face, "lm")
        written = -math.inf
        for entry in (entry for entry in entries if entry.player == player):
            x, y = x_of(entry.at), top + 68
            block(x_of(entry.at - entry.uncertainty), y - 4, x_of(entry.at + entry.uncertainty), y + 4, entry.colour, 4)
            block(x - 12, y - 12, x + 12, y + 12, entry.colour, 12)
            if x - font(TEXT).getlength(entry.label) / 2 > written:
                _, written = label(entry.label, x, top + 28, entry.colour)
    for time in closed:
        block(x_of(time) - 1.5, HEAD - 8, x_of(time) + 1.5, axis, AMBER)
        label("round closes", x_of(time), HEAD / 2 - 4, AMBER)
    if (width - NAMES) * interval / (end - start) >= LEAST_TICK_GAP:
        draw.text((0, ZOOM * (axis + 10)), "frames", MUTED, font(ZOOM * TEXT), "lm")
        for time in (time for time in frame_times if start <= time <= end):
            block(x_of(time) - 1, axis + 2, x_of(time) + 1, axis + 18, LINE)
    draw.text((0, ZOOM * (axis + 54)), "after flip", MUTED, font(ZOOM * TEXT), "lm")
    step = next((step for step in STEPS_S if (end - start) / step <= MOST_LABELS), end - start)
    first, last = ((time - played.revealed_at) / step for time in (start, end))
    for count in range(math.ceil(first), math.floor(last) + 1):
        x = x_of(played.revealed_at + count * step)
        if NAMES + TEXT < x < width - 1.5 * TEXT:
            block(x - 1.5, axis + 2, x + 1.5, axis + 30, WHITE)
            label(f"{count * step:.1f} s", x, axis + 54, WHITE)
    return picture.reduce(ZOOM)


def _span(played: Round, entries: Sequence[Entry], closed: Sequence[float]) -> tuple[float, float]:
    """What happened, or with no attempt the time in which people answer."""
    if not entries:
        return played.revealed_at, played.revealed_at + ANSWER_S
    start = max(min(entry.at - entry.uncertainty for entry in entries), played.revealed_at) - SPARE_S
    return start, max(
        [*(entry.at + (WORD_S if entry.shouted else SPARE_S) for entry in entries), *closed]
    ) + SPARE_S / 2


def _entries(played: Round, settings: Settings, margin: Margin | None, interval: float) -> Iterator[Entry]:
    for attempt in played.attempts:
        call = words.call_on(attempt, played, settings)
        label, shouted = f"{words.named(attempt)} {call}", isinstance(attempt, Shout)
        yield Entry(attempt.player, attempt.at, uncertainty_of(attempt, interval), label, CALLS[call], shouted)
    if margin and margin.attempt is None:
        yield Entry(margin.rival, margin.rival_at, margin.uncertainty / 2, "hand arrives", MUTED)
