"""Draw a round's timeline: a lane for each player, attempts with error bars, the waveform and frame ticks."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from PIL import Image, ImageDraw

from referee.media.files.writer import Sound
from referee.media.timing import Cut
from referee.replay.captions import ANSWER_S, Commentary, Segment
from referee.replay.colours import AMBER, BACKGROUND, LINE, MUTED, OUTCOME_COLOURS, SURFACE, WHITE, Rgb, player_colour
from referee.replay.drawing import ellipsize, fit_font, font
from referee.replay.margin import uncertainty_of
from referee.replay.outcomes import outcome_of
from referee.replay.video import Replay
from referee.rules import Round, Shout

#: The timeline is drawn this much larger, for anti-aliasing. The lengths below are pixels of the finished sheet.
SCALE = 2
NAME_WIDTH, TEXT_SIZE = 210, 30
#: Heights, from top to bottom.
HEADER, LANE, SOUND_LANE, FOOTER = 56, 104, 160, 84
#: The axis extends only this far beyond the attempts, so that a photo finish is spread out.
PADDING_S = 0.2
#: A shouted name lasts about this long.
WORD_S = 0.5
#: The axis is labelled at the smallest of these steps that gives at most `MAX_LABELS`.
STEPS_S, MAX_LABELS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 600, 3600), 6
#: Frame ticks closer than this would merge into a bar.
MIN_TICK_GAP = 5
WAVEFORM_STEP = 3
#: The waveform is scaled to fill its lane, but not from below this share of full scale: hiss must not look like speech.
MIN_PEAK = 0.05


class Marker(NamedTuple):
    player: str
    at: float
    uncertainty: float
    label: str
    colour: Rgb
    shouted: bool = False


def draw_timeline(replay: Replay, segment: Segment, times: Sequence[float], interval: float, width: int) -> Image.Image:
    """`times` are the frames' timestamps. The axis counts from the flip, if that was seen."""
    played, settings, say = segment.played, replay.settings, replay.words.say
    markers = sorted(_markers(replay, segment, interval), key=lambda marker: marker.at)
    players = [player for player in settings.players if any(marker.player == player for marker in markers)]
    closed = [played.closed_at] if played.right and played.closed_at is not None else []
    start, end = _span(played, markers, closed)
    sound_top = HEADER + LANE * len(players)
    axis = sound_top + (SOUND_LANE if replay.is_audible(played) else 0)
    image = Image.new("RGB", (width * SCALE, (axis + FOOTER) * SCALE), BACKGROUND)
    draw = ImageDraw.Draw(image)

    def x_of(time: float) -> float:
        return NAME_WIDTH + (width - NAME_WIDTH) * min(max((time - start) / (end - start), 0), 1)

    def rect(left: float, top: float, right: float, bottom: float, colour: Rgb, radius: float = 0) -> None:
        draw.rounded_rectangle([SCALE * at for at in (left, top, right, bottom)], SCALE * radius, colour)

    def label(text: str, x: float, y: float, colour: Rgb, size: float = TEXT_SIZE) -> None:
        half = font(int(size)).getlength(text) / 2
        x = min(max(x, NAME_WIDTH + half), width - half - 6)
        draw.text((SCALE * x, SCALE * y), text, colour, font(SCALE * int(size)), "mm")

    def legend(key: str, y: float) -> None:
        draw.text((0, SCALE * y), say(key), MUTED, fit_font(say(key), SCALE * TEXT_SIZE, SCALE * NAME_WIDTH), "lm")

    for index in range(len(players)):
        rect(NAME_WIDTH, HEADER + index * LANE, width, HEADER + (index + 1) * LANE - 8, SURFACE, 12)
    if axis > sound_top:
        centre = (sound_top + axis - 8) / 2
        levels = Sound(replay.video, [Cut(start, end)]).peaks((width - NAME_WIDTH) // WAVEFORM_STEP)
        rect(NAME_WIDTH, sound_top, width, axis - 8, SURFACE, 12)
        legend("sound", centre)
        for index, half in enumerate(levels / max(levels.max(), MIN_PEAK) * (SOUND_LANE / 2 - 14) + 0.5):
            left = NAME_WIDTH + index * WAVEFORM_STEP
            rect(left, centre - half, left + 0.6 * WAVEFORM_STEP, centre + half, MUTED)
        for marker in (marker for marker in markers if marker.shouted):
            top = HEADER + players.index(marker.player) * LANE + 68
            rect(x_of(marker.at) - 1, top, x_of(marker.at) + 1, axis - 8, marker.colour)
    for index, player in enumerate(players):
        top, face = HEADER + index * LANE, fit_font(player, SCALE * 36, SCALE * (NAME_WIDTH - 16), bold=True)
        name, colour = ellipsize(player, face, SCALE * (NAME_WIDTH - 16)), player_colour(player, settings.players)
        draw.text((0, SCALE * (top + LANE / 2 - 4)), name, colour, face, "lm")
        own = [marker for marker in markers if marker.player == player]
        widths = [font(TEXT_SIZE).getlength(f" {marker.label} ") for marker in own]
        scale = min((width - NAME_WIDTH) / sum(widths), 1)
        centres = _spread_labels([x_of(marker.at) for marker in own], [scale * size for size in widths], width)
        for marker, centre in zip(own, centres, strict=True):
            x, y = x_of(marker.at), top + 68
            earliest, latest = x_of(marker.at - marker.uncertainty), x_of(marker.at + marker.uncertainty)
            rect(earliest, y - 4, latest, y + 4, marker.colour, 4)
            rect(x - 12, y - 12, x + 12, y + 12, marker.colour, 12)
            label(marker.label, centre, top + 28, marker.colour, TEXT_SIZE * scale)
    for time in closed:
        rect(x_of(time) - 1.5, HEADER - 8, x_of(time) + 1.5, axis, AMBER)
        label(say("round_closes"), x_of(time), HEADER / 2 - 4, AMBER)
    if (width - NAME_WIDTH) * interval / (end - start) >= MIN_TICK_GAP:
        legend("frames", axis + 10)
        for time in (time for time in times if start <= time <= end):
            rect(x_of(time) - 1, axis + 2, x_of(time) + 1, axis + 18, LINE)
    legend("after_flip" if played.flip.flip_seen else "in_video", axis + 54)
    origin = played.revealed_at if played.flip.flip_seen else 0
    step = next((step for step in STEPS_S if (end - start) / step <= MAX_LABELS), end - start)
    first, last = ((time - origin) / step for time in (start, end))
    for count in range(math.ceil(first), math.floor(last) + 1):
        x = x_of(origin + count * step)
        if NAME_WIDTH + TEXT_SIZE < x < width - 1.5 * TEXT_SIZE:
            rect(x - 1.5, axis + 2, x + 1.5, axis + 30, WHITE)
            label(say.number(f"{count * step:.1f} s"), x, axis + 54, WHITE)
    return image.reduce(SCALE)


def _spread_labels(wanted: Sequence[float], widths: Sequence[float], right: float) -> list[float]:
    """Return centres for labels that keep their order, do not overlap, and lie near the `wanted` centres."""

    def pushed(centres: Sequence[float], sizes: Sequence[float], edge: float) -> list[float]:
        result = []
        for centre, size in zip(centres, sizes, strict=True):
            result.append(max(centre, edge + size / 2))
            edge = result[-1] + size / 2
        return result

    def leftwards(centres: Sequence[float]) -> list[float]:
        return [-centre for centre in pushed([-at for at in centres[::-1]], widths[::-1], -right)[::-1]]

    one, other = leftwards(pushed(wanted, widths, NAME_WIDTH)), pushed(leftwards(wanted), widths, NAME_WIDTH)
    return [(a + b) / 2 for a, b in zip(one, other, strict=True)]


def _span(played: Round, markers: Sequence[Marker], closed: Sequence[float]) -> tuple[float, float]:
    """Return the axis's start and end: around the markers, or with none the time in which people usually answer."""
    if not markers:
        return played.revealed_at, played.revealed_at + ANSWER_S
    start = max(min(marker.at - marker.uncertainty for marker in markers), played.revealed_at) - PADDING_S
    ends = [marker.at + (WORD_S if marker.shouted else PADDING_S) for marker in markers]
    return start, max([*ends, *closed]) + PADDING_S / 2


def _markers(commentary: Commentary, segment: Segment, interval: float) -> Iterator[Marker]:
    played, margin, words = segment.played, segment.margin, commentary.words
    for attempt in played.attempts:
        outcome = outcome_of(attempt, played, commentary.settings)
        label, colour = f"{words.named(attempt)} {words.call(outcome)}", OUTCOME_COLOURS[outcome]
        error = uncertainty_of(attempt, interval)
        yield Marker(attempt.player, attempt.at, error, label, colour, isinstance(attempt, Shout))
    if margin:
        for player, at in margin.arrivals.items():
            yield Marker(player, at, margin.uncertainty / 2, words.say("arrives"), MUTED)
