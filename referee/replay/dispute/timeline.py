"""A round's timeline: a lane for each player, each attempt with its uncertainty, the sound, and a tick a frame."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from referee.media.cuts import Cut
from referee.replay.margin import uncertainty_of
from referee.replay.outcomes import call_on
from referee.replay.style import (
    AMBER,
    CALLS,
    LINE,
    MUTED,
    NIGHT,
    SLATE,
    WHITE,
    Rgb,
    colour_of,
    fitting,
    font,
    shortened,
)
from referee.replay.video.captions import ANSWER_S, Chapter, Story
from referee.rules import Round, Shout

#: It is drawn this much larger, to smooth it. The lengths below are pixels of the finished sheet.
ZOOM = 2
NAMES, LANE, HEAD, FOOT, TEXT = 210, 104, 56, 84, 30
#: The axis starts and ends this far from what happened, so that a photo finish is spread out.
SPARE_S = 0.2
#: A shouted name lasts about this long.
WORD_S = 0.5
#: The axis is labelled at the smallest of these steps that fits.
STEPS_S = (0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 600, 3600)
#: So many labels fit.
MOST_LABELS = 6
#: Frame ticks closer than this would merge into a bar.
LEAST_TICK_GAP = 5
#: The sound's lane is this tall.
SOUND_LANE = 160
#: The bars of its waveform are this far apart.
BAR_STEP = 3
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
    story: Story,
    chapter: Chapter,
    frame_times: Sequence[float],
    interval: float,
    peaks: Peaks | None,
    width: int,
) -> Image.Image:
    """Times are seconds after the flip, if that was seen. With `peaks`, the waveform is drawn under the players."""
    played, settings, say = chapter.played, story.settings, story.words.say
    entries = sorted(_entries(story, chapter, interval), key=lambda entry: entry.at)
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

    def label(text: str, x: float, y: float, colour: Rgb, size: float = TEXT) -> None:
        half = font(int(size)).getlength(text) / 2
        x = min(max(x, NAMES + half), width - half - 6)
        draw.text((ZOOM * x, ZOOM * y), text, colour, font(ZOOM * int(size)), "mm")

    def legend(key: str, y: float) -> None:
        draw.text((0, ZOOM * y), say(key), MUTED, fitting(say(key), ZOOM * TEXT, ZOOM * NAMES), "lm")

    for index in range(len(players)):
        block(NAMES, HEAD + index * LANE, width, HEAD + (index + 1) * LANE - 8, SLATE, 12)
    if peaks:
        middle, levels = (sound_top + axis - 8) / 2, peaks(Cut(start, end), (width - NAMES) // BAR_STEP)
        block(NAMES, sound_top, width, axis - 8, SLATE, 12)
        legend("sound", middle)
        for index, half in enumerate(levels / max(levels.max(), QUIET) * (SOUND_LANE / 2 - 14) + 0.5):
            block(NAMES + index * BAR_STEP, middle - half, NAMES + (index + 0.6) * BAR_STEP, middle + half, MUTED)
        for entry in (entry for entry in entries if entry.shouted):
            top = HEAD + players.index(entry.player) * LANE + 68
            block(x_of(entry.at) - 1, top, x_of(entry.at) + 1, axis - 8, entry.colour)
    for index, player in enumerate(players):
        top, face = HEAD + index * LANE, fitting(player, ZOOM * 36, ZOOM * (NAMES - 16), bold=True)
        name, colour = shortened(player, face, ZOOM * (NAMES - 16)), colour_of(player, settings.players)
        draw.text((0, ZOOM * (top + LANE / 2 - 4)), name, colour, face, "lm")
        own = [entry for entry in entries if entry.player == player]
        widths = [font(TEXT).getlength(f" {entry.label} ") for entry in own]
        scale = min((width - NAMES) / sum(widths), 1)
        middles = _apart([x_of(entry.at) for entry in own], [scale * wide for wide in widths], NAMES, width)
        for entry, middle in zip(own, middles, strict=True):
            x, y = x_of(entry.at), top + 68
            block(x_of(entry.at - entry.uncertainty), y - 4, x_of(entry.at + entry.uncertainty), y + 4, entry.colour, 4)
            block(x - 12, y - 12, x + 12, y + 12, entry.colour, 12)
            label(entry.label, middle, top + 28, entry.colour, TEXT * scale)
    for time in closed:
        block(x_of(time) - 1.5, HEAD - 8, x_of(time) + 1.5, axis, AMBER)
        label(say("round_closes"), x_of(time), HEAD / 2 - 4, AMBER)
    if (width - NAMES) * interval / (end - start) >= LEAST_TICK_GAP:
        legend("frames", axis + 10)
        for time in (time for time in frame_times if start <= time <= end):
            block(x_of(time) - 1, axis + 2, x_of(time) + 1, axis + 18, LINE)
    legend("after_flip" if played.flip.flip_seen else "in_video", axis + 54)
    origin = played.revealed_at if played.flip.flip_seen else 0
    step = next((step for step in STEPS_S if (end - start) / step <= MOST_LABELS), end - start)
    first, last = ((time - origin) / step for time in (start, end))
    for count in range(math.ceil(first), math.floor(last) + 1):
        x = x_of(origin + count * step)
        if NAMES + TEXT < x < width - 1.5 * TEXT:
            block(x - 1.5, axis + 2, x + 1.5, axis + 30, WHITE)
            label(say.number(f"{count * step:.1f} s"), x, axis + 54, WHITE)
    return picture.reduce(ZOOM)


def _apart(wanted: Sequence[float], widths: Sequence[float], left: float, right: float) -> list[float]:
    """The middles of labels that stay in order, and clear of each other, as near as they can to where they belong."""

    def pushed(middles: Sequence[float], sizes: Sequence[float], edge: float) -> list[float]:
        result = []
        for middle, size in zip(middles, sizes, strict=True):
            result.append(max(middle, edge + size / 2))
            edge = result[-1] + size / 2
        return result

    def leftwards(middles: Sequence[float]) -> list[float]:
        return [-middle for middle in pushed([-at for at in middles[::-1]], widths[::-1], -right)[::-1]]

    one, other = leftwards(pushed(wanted, widths, left)), pushed(leftwards(wanted), widths, left)
    return [(a + b) / 2 for a, b in zip(one, other, strict=True)]


def _span(played: Round, entries: Sequence[Entry], closed: Sequence[float]) -> tuple[float, float]:
    """What happened, or with no attempt the time in which people answer."""
    if not entries:
        return played.revealed_at, played.revealed_at + ANSWER_S
    start = max(min(entry.at - entry.uncertainty for entry in entries), played.revealed_at) - SPARE_S
    return start, max(
        [*(entry.at + (WORD_S if entry.shouted else SPARE_S) for entry in entries), *closed]
    ) + SPARE_S / 2


def _entries(story: Story, chapter: Chapter, interval: float) -> Iterator[Entry]:
    played, margin, words = chapter.played, chapter.margin, story.words
    for attempt in played.attempts:
        call = call_on(attempt, played, story.settings)
        label, shouted = f"{words.named(attempt)} {words.call(call)}", isinstance(attempt, Shout)
        yield Entry(attempt.player, attempt.at, uncertainty_of(attempt, interval), label, CALLS[call], shouted)
    if margin:
        for player, at in margin.arrivals.items():
            yield Entry(player, at, margin.uncertainty / 2, words.say("arrives"), MUTED)
