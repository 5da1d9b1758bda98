"""The annotations drawn over the table: rings on the figures, the card's outline, players' names and shouts."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from PIL import Image, ImageDraw

from referee.languages import isolated
from referee.media.canvas import Box, Sticker
from referee.media.frame import Size
from referee.record import Record
from referee.rules import Attempt, Grab, Round, Shout
from referee.vision.geometry import as_array, from_hour

from .captions import Caption
from .colours import AMBER, BACKGROUND, OUTCOME_COLOURS, WHITE, Rgb, player_colour
from .drawing import ellipsize, font, from_bgr, rounded_rect, to_sprite
from .outcomes import Outcome, outcome_of
from .positions import PositionHistory, Positions, card_corners, rivals_of
from .sentences import Words

#: A ring of this radius clears the largest figure, and the fingers that close on it.
RING_MM = 36
#: A name lies this far from the grip, on the back of the hand, where it hides neither fingers nor figure.
WRIST_MM = 72
#: A player with no seat gets their name just below the grip, and their shouts at the bottom of the picture.
UNSEATED_DIRECTION, UNSEATED_HOUR = 0.5j, 6
#: If no view gives the scale, the frame's longer side is assumed to show this much table.
DEFAULT_SPAN_MM = 900
#: The padding around the grabbed figures in a close-up, which shows the hands and wrists.
CLOSE_UP_MM = 130
#: The padding around all the figures in a view of the table, which shows the card and the waiting hands.
TABLE_MM = 210
#: A flip or an attempt stays highlighted for this long.
HIGHLIGHT_S = 1.0
#: A shout's label is this much larger than a name.
SHOUT_SCALE = 1.3
#: A shout's label keeps this far from the edges, as x + yj, to clear the clock and the names there.
SHOUT_INSET_EMS = 1 + 2.25j
#: A name at the left or right edge is rotated if it is wider than this share of the picture.
MAX_EDGE_NAME_SHARE = 0.22
MAX_NAME_EMS = 9

Annotation = tuple[Sticker, int, int]
"""A sprite with its left and top."""


@dataclass(frozen=True)
class Viewport:
    """A box of the frame, shown at `size_wh` with text `text_px` tall."""

    box: Box
    size_wh: Size
    text_px: int
    edge_names: Collection[str] = ()
    """The players to name at the edge where their arms come in. In a close-up, a name on a hand would hide fingers."""

    @property
    def zoom(self) -> float:
        return self.size_wh[0] / (self.box[2] - self.box[0])

    def project(self, point: complex) -> complex:
        return (point - complex(*self.box[:2])) * self.zoom

    def contains(self, point: complex) -> bool:
        return self.box[0] <= point.real < self.box[2] and self.box[1] <= point.imag < self.box[3]


class Annotator:
    """Places a record's annotations on frames of size `frame_wh`."""

    def __init__(self, record: Record, frame_wh: Size, words: Words | None = None) -> None:
        self._words = words or Words(record.settings)
        self.frame_wh, self._settings, self._seats = frame_wh, record.settings, record.seats
        self.positions = PositionHistory(record.events, record.settings.players)

    def px_per_mm(self, seen: Positions) -> float:
        return seen.px_per_mm or max(self.frame_wh) / DEFAULT_SPAN_MM

    def table_box(self, played: Round) -> Box | None:
        """Return the square around all the figures, or None if no position is known."""
        seen = self.positions.at(played.revealed_at)
        places = [*seen.figures.values()] or self.places(played.attempts)
        return square_around(places, TABLE_MM * self.px_per_mm(seen), self.frame_wh) if places else None

    def close_up_box(self, played: Round, times: Collection[float]) -> Box | None:
        """Return the square around the figures that were grabbed at those times."""
        places = self.places([attempt for attempt in played.attempts if attempt.at in times])
        padding = CLOSE_UP_MM * self.px_per_mm(self.positions.at(played.revealed_at))
        return square_around(places, padding, self.frame_wh) if places else None

    def places(self, attempts: Collection[Attempt]) -> list[complex]:
        """Return where the figures of these grabs stood."""
        return [at for grab in attempts if isinstance(grab, Grab) and (at := self.positions.place(grab)) is not None]

    def annotate(self, time: float, caption: Caption, viewport: Viewport) -> Iterator[Annotation]:
        """Yield a frame's annotations, back to front. Until the verdict, only the answer's figure gets a ring."""
        seen, played = self.positions.at(time), caption.played
        recent = [a for a in played.attempts if 0 <= time - a.at < HIGHLIGHT_S] if played else []
        outcomes = {attempt: outcome_of(attempt, played, self._settings) for attempt in recent if played}
        # Views show the card only once it has been read, which is a moment after its flip.
        card = seen.card or (card_corners(played.flip)[0] if played and time - played.revealed_at < HIGHLIGHT_S else ())
        if card and not viewport.edge_names and all(map(viewport.contains, card)):
            yield _outline([viewport.project(corner) for corner in card], viewport.text_px)
        answer = played.answer if played and not caption.is_verdict else None
        taken = {grab.figure for grab in recent if isinstance(grab, Grab)}
        ringed = {answer} if answer else set() if viewport.edge_names else seen.figures.keys()
        colour = AMBER if answer else None
        for figure, place in seen.figures.items():
            if figure in ringed and figure not in taken and viewport.contains(place):
                yield (ring := self.ring(place, seen, viewport, colour))
                if not viewport.edge_names:
                    label = text_label(self._words.say.figure(figure), round(viewport.text_px * 0.75), colour)
                    yield _clamp(label, viewport.project(place) + 0.5j * ring[0].size_wh[1], viewport)
        for attempt, outcome in outcomes.items():
            for place in filter(viewport.contains, self.places([attempt])):
                yield self.ring(place, seen, viewport, OUTCOME_COLOURS[outcome])
        yield from self.names(seen, viewport, outcomes)

    def in_corner(self, sprite: Sticker, viewport: Viewport) -> Annotation:
        """Place a sprite in the corner that is furthest from any seat, and so from any name."""
        seats = [from_hour(hour) for hour in self._seats.values()]
        corner = max((-1 - 1j, 1 - 1j, -1 + 1j, 1 + 1j), key=lambda at: min((abs(at - s) for s in seats), default=0))
        return _clamp(sprite, _at_edge(sprite, corner, viewport, 0.4 + 0.4j), viewport)

    def ring(self, place: complex, seen: Positions, viewport: Viewport, colour: Rgb | None) -> Annotation:
        radius = min(RING_MM * self.px_per_mm(seen) * viewport.zoom, min(viewport.size_wh) / 2)
        sprite = _ring(2 * round(radius / 2), viewport.text_px, colour)
        corner = viewport.project(place) - complex(*sprite.size_wh) / 2
        return sprite, round(corner.real), round(corner.imag)

    def names(self, seen: Positions, viewport: Viewport, outcomes: Mapping[Attempt, Outcome]) -> list[Annotation]:
        """Label each shout in `outcomes`, and each hand with its player's name and the outcome of their grab."""
        words, players = self._words, self._settings.players
        ticks = {a.player: f" {words.call(outcome)}" for a, outcome in outcomes.items() if isinstance(a, Grab)}
        placed: list[Annotation] = []
        for shout, outcome in outcomes.items():
            if isinstance(shout, Shout):
                text = f"{_short_name(shout.player, viewport.text_px)}: {words.named(shout)} {words.call(outcome)}"
                sprite = text_label(text, round(SHOUT_SCALE * viewport.text_px), player_colour(shout.player, players))
                direction = from_hour(self._seats.get(shout.player, UNSEATED_HOUR))
                at = _at_edge(sprite, direction, viewport, SHOUT_INSET_EMS)
                placed.append(_avoid_overlap(placed, sprite, at, viewport))
        hands = [(name, grip) for name, grip in seen.hands if viewport.contains(grip)]
        at_edge = {*viewport.edge_names, *(name for name, _ in hands if viewport.edge_names)} & self._seats.keys()
        for name, grip in [*((name, None) for name in sorted(at_edge)), *(h for h in hands if h[0] not in at_edge)]:
            direction = from_hour(self._seats[name]) if name in self._seats else UNSEATED_DIRECTION
            text = _short_name(name, viewport.text_px) + ticks.get(name, "")
            sprite = text_label(text, viewport.text_px, player_colour(name, players))
            if grip is None:
                too_wide = sprite.size_wh[0] > MAX_EDGE_NAME_SHARE * viewport.size_wh[0]
                if too_wide and abs(direction.real) > abs(direction.imag):
                    sprite = Sticker(cv2.rotate(sprite.bgra, cv2.ROTATE_90_COUNTERCLOCKWISE))
                at = _at_edge(sprite, direction, viewport)
            else:
                at = viewport.project(grip + direction * WRIST_MM * self.px_per_mm(seen))
            placed.append(_avoid_overlap(placed, sprite, at, viewport))
        return placed


def paste_annotations(image: Image.Image, annotations: Iterable[Annotation]) -> None:
    for sprite, left, top in annotations:
        image.paste(rgba := from_bgr(sprite.bgra), (left, top), rgba)


def contenders(played: Round, players: Collection[str]) -> set[str]:
    """Return the players who grabbed a figure in this round, or reached for one."""
    grabs = [attempt for attempt in played.attempts if isinstance(attempt, Grab)]
    return {name for grab in grabs for name in (grab.player, *rivals_of(grab, players))}


@lru_cache(maxsize=128)
def text_label(text: str, size: int, colour: Rgb | None = None) -> Sticker:
    """Draw dark text on that colour, or with no colour light text on a translucent background."""
    face = font(size, bold=colour is not None)
    width, height = 2 * round((face.getlength(text) + 0.8 * size) / 2), 2 * round(0.7 * size)
    image = rounded_rect((width, height), colour or (*BACKGROUND, 190), 0.4 * size)
    ImageDraw.Draw(image).text((width / 2, height / 2), text, BACKGROUND if colour else WHITE, face, "mm")
    return to_sprite(image)


@lru_cache(maxsize=32)
def _short_name(name: str, size: int) -> str:
    return isolated(ellipsize(name, font(size, bold=True), MAX_NAME_EMS * size))


@lru_cache(maxsize=32)
def _ring(radius: int, text_px: int, colour: Rgb | None) -> Sticker:
    return _polygon(tuple(radius * (1 + 1j + from_hour(step / 6)) for step in range(72)), text_px, colour)


def _outline(corners: list[complex], text_px: int) -> Annotation:
    origin = complex(min(corner.real for corner in corners), min(corner.imag for corner in corners))
    sprite, border = _polygon(tuple(corner - origin for corner in corners), text_px, AMBER), _border(text_px)
    return sprite, round(origin.real) - border, round(origin.imag) - border


def _border(text_px: int) -> int:
    return text_px // 4 + 2


@lru_cache(maxsize=8)
def _polygon(points: tuple[complex, ...], text_px: int, colour: Rgb | None) -> Sticker:
    """Draw a closed line with a dark edge, which shows on any table. With no colour it is faint and thin."""
    border, thickness = _border(text_px), max(round(text_px / (8 if colour else 13)), 1)
    line = as_array(points) + border
    width, height = np.ceil(line.max(0)).astype(int) + border
    alpha, mask = np.zeros((2, height, width), np.uint8)
    fixed_point = [np.rint(line * 16).astype(np.int32)]
    cv2.polylines(alpha, fixed_point, True, 110 if colour else 40, thickness + 2, cv2.LINE_AA, shift=4)
    cv2.polylines(alpha, fixed_point, True, 255 if colour else 190, thickness, cv2.LINE_AA, shift=4)
    cv2.polylines(mask, fixed_point, True, 255, thickness, cv2.LINE_AA, shift=4)
    channels = [cv2.convertScaleAbs(mask, alpha=level / 255) for level in reversed(colour or WHITE)]
    return Sticker(cv2.merge([*channels, alpha]))


def _clamp(sprite: Sticker, centre: complex, viewport: Viewport) -> Annotation:
    (width, height), (right, bottom) = sprite.size_wh, viewport.size_wh
    left, top = round(centre.real - width / 2), round(centre.imag - height / 2)
    return sprite, max(min(left, right - width), 0), max(min(top, bottom - height), 0)


def _at_edge(sprite: Sticker, direction: complex, viewport: Viewport, inset_ems: complex = 0.15 + 0.15j) -> complex:
    """Return the sprite's centre when it is pushed from the viewport's centre in that direction, up to the inset."""
    room = (complex(*viewport.size_wh) - complex(*sprite.size_wh)) / 2 - viewport.text_px * inset_ems
    direction /= max(abs(direction.real), abs(direction.imag))
    return complex(*viewport.size_wh) / 2 + complex(direction.real * room.real, direction.imag * room.imag)


def _avoid_overlap(placed: list[Annotation], sprite: Sticker, centre: complex, viewport: Viewport) -> Annotation:
    """Place a sprite at or near `centre`, clear of those already placed, so that crossed wrists keep both names."""
    width, height = sprite.size_wh
    for step in (0, 1j, -1j, 0.6, -0.6, 1.1, -1.1, 2j, -2j):
        _, left, top = _clamp(sprite, centre + complex(step.real * width, step.imag * height), viewport)
        if not any(-width < left - x < one.size_wh[0] and -height < top - y < one.size_wh[1] for one, x, y in placed):
            break
    return sprite, left, top


def square_around(points: list[complex], padding: float, frame_wh: Size) -> Box:
    """Return the square that holds these points with that padding, moved and shrunk to lie inside the frame."""
    xs, ys = [point.real for point in points], [point.imag for point in points]
    side = max(round(min(max(max(xs) - min(xs), max(ys) - min(ys)) + 2 * padding, *frame_wh)), 1)
    left, top = (
        min(max(round((min(at) + max(at) - side) / 2), 0), limit - side)
        for at, limit in zip((xs, ys), frame_wh, strict=True)
    )
    return left, top, left + side, top + side
