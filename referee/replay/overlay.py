"""All that is drawn over the table: rings on the figures, the card's outline, names on wrists, and shouted words."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from PIL import ImageDraw

from referee.languages import isolated
from referee.media.canvas import Box, Sticker
from referee.media.resize import Size
from referee.record import Record
from referee.replay.video.captions import Beat
from referee.rules import Attempt, Grab, Round, Shout
from referee.vision.geometry import as_array, from_hour

from .outcomes import Outcome, call_on
from .positions import PositionLog, Positions, card_of, rivals_of
from .sentences import Words
from .style import AMBER, CALLS, NIGHT, WHITE, Rgb, colour_of, font, pill, shortened, to_sticker

#: Clears the largest figure, and the fingers that close on it.
RING_MM = 36
#: A name lies this far from the grip, on the back of the hand, where it hides neither fingers nor figure.
WRIST_MM = 72
#: With no seat to say where the wrist is, the name goes just below the grip.
UNSEATED_WAY = 0.5j
#: Where no view gives the scale, the picture's longer side is taken to show this much table.
USUAL_SPAN_MM = 900
#: A close-up shows this much table around the figures that were taken: the hands and their wrists.
CLOSE_UP_MM = 130
#: A view of the table shows this much around all the figures, which takes in the card and the waiting hands.
TABLE_MM = 210
#: A flip or an attempt is marked for this long.
MARKED_S = 1.0
#: A shouted word is this much larger than a name.
SHOUT_SIZE = 1.3
#: With no seat to say where it came from, it goes at the bottom.
UNSEATED_HOUR = 6
#: It keeps this far from the picture's edges, which clears the clock and the names there.
CLOCK_EMS = 1 + 2.25j
#: A name that would reach further in from the side than this share of the picture is turned to lie along the rim.
RIM_SHARE = 0.22
#: Longer names are cut short, in widths of a letter "m".
NAME_EMS = 9

Mark = tuple[Sticker, int, int]
"""A sticker with the left and top at which it goes."""


@dataclass(frozen=True)
class Lens:
    """A box of the frame, shown at `size_wh` with letters `text_px` tall."""

    box: Box
    size_wh: Size
    text_px: int
    rim: Collection[str] = ()
    """In a close-up a name would cover fingers. These players are named at the rim, where their arms come in."""

    @property
    def zoom(self) -> float:
        return self.size_wh[0] / (self.box[2] - self.box[0])

    def __call__(self, point: complex) -> complex:
        return (point - complex(*self.box[:2])) * self.zoom

    def shows(self, point: complex) -> bool:
        return self.box[0] <= point.real < self.box[2] and self.box[1] <= point.imag < self.box[3]


class Marks:
    """The marks of a record, for frames of `frame_wh`."""

    def __init__(self, record: Record, frame_wh: Size, words: Words | None = None) -> None:
        self._words = words or Words(record.settings)
        self.frame_wh, self._settings, self._seats = frame_wh, record.settings, record.seats
        self.positions = PositionLog(record.events, record.settings.players)

    def px_per_mm(self, seen: Positions) -> float:
        return seen.px_per_mm or max(self.frame_wh) / USUAL_SPAN_MM

    def table(self, played: Round) -> Box | None:
        """The square around all the figures, if it is known where any stood."""
        seen = self.positions.at(played.revealed_at)
        places = [*seen.figures.values()] or self.places(played.attempts)
        return square_around(places, TABLE_MM * self.px_per_mm(seen), self.frame_wh) if places else None

    def close_up(self, played: Round, times: Collection[float]) -> Box | None:
        """The square around the figures that were taken at those times."""
        places = self.places([attempt for attempt in played.attempts if attempt.at in times])
        margin = CLOSE_UP_MM * self.px_per_mm(self.positions.at(played.revealed_at))
        return square_around(places, margin, self.frame_wh) if places else None

    def places(self, attempts: Collection[Attempt]) -> list[complex]:
        """Where the figures of these grabs stood."""
        return [at for grab in attempts if isinstance(grab, Grab) and (at := self.positions.place(grab)) is not None]

    def over(self, time: float, beat: Beat, lens: Lens) -> Iterator[Mark]:
        """The marks on the whole table, back to front. Of the figures, only the answer is marked while hands race."""
        seen, played = self.positions.at(time), beat.played
        attempts = [a for a in played.attempts if 0 <= time - a.at < MARKED_S] if played else []
        calls = {a: call_on(a, played, self._settings) for a in attempts} if played else {}
        # Views show the card only once it has been read, which is a moment after its flip.
        card = seen.card or (card_of(played.flip)[0] if played and time - played.revealed_at < MARKED_S else ())
        if card and not lens.rim and all(map(lens.shows, card)):
            yield _outline([lens(corner) for corner in card], lens.text_px)
        answer = played.answer if played and not beat.settled else None
        taken = {grab.figure for grab in attempts if isinstance(grab, Grab)}
        for figure, place in seen.figures.items():
            if (figure is answer or not (answer or lens.rim)) and figure not in taken and lens.shows(place):
                colour = AMBER if answer else None
                ring, left, top = self.ring(place, seen, lens, colour)
                yield ring, left, top
                if not lens.rim:
                    label = tag(self._words.say.figure(figure), round(lens.text_px * 0.75), colour)
                    yield _within(label, lens(place) + 0.5j * ring.size_wh[1], lens)
        for attempt, call in calls.items():
            if isinstance(attempt, Grab) and (stood := self.positions.place(attempt)) is not None and lens.shows(stood):
                yield self.ring(stood, seen, lens, CALLS[call])
        yield from self.names(seen, lens, calls)

    def in_a_corner(self, sticker: Sticker, lens: Lens) -> Mark:
        """In the one that is furthest from any seat, and so from any name."""
        seats = [from_hour(hour) for hour in self._seats.values()]
        corner = max((-1 - 1j, 1 - 1j, -1 + 1j, 1 + 1j), key=lambda at: min((abs(at - s) for s in seats), default=0))
        return _within(sticker, _at_edge(sticker, corner, lens, 0.4 + 0.4j), lens)

    def ring(self, place: complex, seen: Positions, lens: Lens, colour: Rgb | None) -> Mark:
        radius = min(RING_MM * self.px_per_mm(seen) * lens.zoom, min(lens.size_wh) / 2)
        sticker = _ring(2 * round(radius / 2), lens.text_px, colour)
        corner = lens(place) - complex(*sticker.size_wh) / 2
        return sticker, round(corner.real), round(corner.imag)

    def names(self, seen: Positions, lens: Lens, calls: Mapping[Attempt, Outcome]) -> Iterator[Mark]:
        """Each of these shouts, and each hand's name, with a tick or a cross if one of these grabs is its player's."""
        ticks = {grab.player: f" {self._words.call(call)}" for grab, call in calls.items() if isinstance(grab, Grab)}
        placed: list[Mark] = []
        for shout, call in calls.items():
            if isinstance(shout, Shout):
                text = f"{_short(shout.player, lens.text_px)}: {self._words.named(shout)} {self._words.call(call)}"
                sticker = tag(text, round(SHOUT_SIZE * lens.text_px), colour_of(shout.player, self._settings.players))
                way = from_hour(self._seats.get(shout.player, UNSEATED_HOUR))
                placed.append(_clear_of(placed, sticker, _at_edge(sticker, way, lens, CLOCK_EMS), lens))
        hands = [(name, grip) for name, grip in seen.hands if lens.shows(grip)]
        at_rim = {*lens.rim, *(name for name, _ in hands if lens.rim)} & self._seats.keys()
        for name, grip in [*((name, None) for name in sorted(at_rim)), *(h for h in hands if h[0] not in at_rim)]:
            way = from_hour(self._seats[name]) if name in self._seats else UNSEATED_WAY
            text = _short(name, lens.text_px) + ticks.get(name, "")
            sticker = tag(text, lens.text_px, colour_of(name, self._settings.players))
            if grip is None and abs(way.real) > abs(way.imag) and sticker.size_wh[0] > RIM_SHARE * lens.size_wh[0]:
                sticker = Sticker(cv2.rotate(sticker.bgra, cv2.ROTATE_90_COUNTERCLOCKWISE))
            at = _at_edge(sticker, way, lens) if grip is None else lens(grip + way * WRIST_MM * self.px_per_mm(seen))
            placed.append(_clear_of(placed, sticker, at, lens))
        return iter(placed)


def contenders(played: Round, players: Collection[str]) -> set[str]:
    """Those who took a figure in this round, or went for one."""
    grabs = [attempt for attempt in played.attempts if isinstance(attempt, Grab)]
    return {name for grab in grabs for name in (grab.player, *rivals_of(grab, players))}


@lru_cache(maxsize=128)
def tag(text: str, size: int, colour: Rgb | None = None) -> Sticker:
    """Dark letters on that colour, or light ones on smoked glass."""
    face = font(size, bold=colour is not None)
    width, height = 2 * round((face.getlength(text) + 0.8 * size) / 2), 2 * round(0.7 * size)
    picture = pill((width, height), colour or (*NIGHT, 190), 0.4 * size)
    ImageDraw.Draw(picture).text((width / 2, height / 2), text, NIGHT if colour else WHITE, face, "mm")
    return to_sticker(picture)


@lru_cache(maxsize=32)
def _short(name: str, size: int) -> str:
    return isolated(shortened(name, font(size, bold=True), NAME_EMS * size))


@lru_cache(maxsize=32)
def _ring(radius: int, text_px: int, colour: Rgb | None) -> Sticker:
    return _stroke(tuple(radius * (1 + 1j + from_hour(step / 6)) for step in range(72)), text_px, colour)


def _outline(corners: list[complex], text_px: int) -> Mark:
    origin = complex(min(corner.real for corner in corners), min(corner.imag for corner in corners))
    sticker, border = _stroke(tuple(corner - origin for corner in corners), text_px, AMBER), _border(text_px)
    return sticker, round(origin.real) - border, round(origin.imag) - border


def _border(text_px: int) -> int:
    return text_px // 4 + 2


@lru_cache(maxsize=8)
def _stroke(points: tuple[complex, ...], text_px: int, colour: Rgb | None) -> Sticker:
    """A closed line with a dark edge, which shows on any table. With no colour it is faint and thin."""
    border, thickness = _border(text_px), max(round(text_px / (8 if colour else 13)), 1)
    line = as_array(points) + border
    width, height = np.ceil(line.max(0)).astype(int) + border
    cover, ink = np.zeros((2, height, width), np.uint8)
    fixed = [np.rint(line * 16).astype(np.int32)]
    cv2.polylines(cover, fixed, True, 110 if colour else 40, thickness + 2, cv2.LINE_AA, shift=4)
    cv2.polylines(cover, fixed, True, 255 if colour else 190, thickness, cv2.LINE_AA, shift=4)
    cv2.polylines(ink, fixed, True, 255, thickness, cv2.LINE_AA, shift=4)
    channels = [cv2.convertScaleAbs(ink, alpha=level / 255) for level in reversed(colour or WHITE)]
    return Sticker(cv2.merge([*channels, cover]))


def _within(sticker: Sticker, middle: complex, lens: Lens) -> Mark:
    (width, height), (right, bottom) = sticker.size_wh, lens.size_wh
    left, top = round(middle.real - width / 2), round(middle.imag - height / 2)
    return sticker, max(min(left, right - width), 0), max(min(top, bottom - height), 0)


def _at_edge(sticker: Sticker, way: complex, lens: Lens, inset_ems: complex = 0.15 + 0.15j) -> complex:
    """The sticker's middle when it is pushed that way from the picture's middle, until it is near the edge."""
    room = (complex(*lens.size_wh) - complex(*sticker.size_wh)) / 2 - lens.text_px * inset_ems
    way /= max(abs(way.real), abs(way.imag))
    return complex(*lens.size_wh) / 2 + complex(way.real * room.real, way.imag * room.imag)


def _clear_of(placed: list[Mark], sticker: Sticker, middle: complex, lens: Lens) -> Mark:
    """Moved aside if need be: two wrists that cross must not hide each other's names."""
    width, height = sticker.size_wh
    for step in (0, 1j, -1j, 0.6, -0.6, 1.1, -1.1, 2j, -2j):
        mark = _within(sticker, middle + complex(step.real * width, step.imag * height), lens)
        if not any(_overlap(mark, other) for other in placed):
            break
    return mark


def _overlap(one: Mark, other: Mark) -> bool:
    (a, ax, ay), (b, bx, by) = one, other
    return -a.size_wh[0] < ax - bx < b.size_wh[0] and -a.size_wh[1] < ay - by < b.size_wh[1]


def square_around(points: list[complex], margin: float, frame_wh: Size) -> Box:
    """The square inside the frame that holds these points and a margin, as far as it can."""
    xs, ys = [point.real for point in points], [point.imag for point in points]
    side = max(round(min(max(max(xs) - min(xs), max(ys) - min(ys)) + 2 * margin, *frame_wh)), 1)
    left, top = (
        min(max(round((min(at) + max(at) - side) / 2), 0), limit - side)
        for at, limit in zip((xs, ys), frame_wh, strict=True)
    )
    return left, top, left + side, top + side
