"""One look at a picture: where the figures, the cards and the hands are."""

import cmath
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import count

import cv2
import numpy as np

from referee.media import Frame
from referee.rules import Figure
from referee.vision.geometry import Similarity, as_array, as_json, degrees_between, unit

from . import channels
from .network import gain, run
from .paint import Paint, to_lab

Kind = Figure | str
Paints = Mapping[Figure, Paint]
FACE, BACK, HAND = "face", "back", "hand"
KINDS: list[Kind] = [*Figure, FACE, BACK, HAND]

#: Fainter peaks are not reported. From CLEAR up, a peak is rarely anything else, but among fingers only from PLAIN up.
FAINT, CLEAR, PLAIN = 0.25, 0.5, 0.65
#: An arm's pixels agree on where its shoulder is to within this; a crossing arm's do not.
ONE_ARM_DEGREES = 22
#: Where a forearm is behind a grip, and how sure that is if it is not seen.
FOREARM_CELLS, PROBABLY_AN_ARM = (4, 24), 0.4
#: A patch of a look's picture that holds a figure and little else.
PATCH_PX = 18
#: A patterned cloth has many faint peaks. Only so many of a kind are kept.
MOST_PEAKS = 12
#: How much of a table's picture is paper-white: the ghost and a card's border, at least.
SHARE_WHITE = 0.002
#: A lamp or a camera's own balance weakens a colour by less than this. Beyond it, there is no white in view.
MOST_TINT = 1.5


@dataclass(frozen=True)
class Detection:
    """A figure, a card or a hand's grip, in the units of its sighting.

    `scale` is those units a millimetre, `held` the probability that it is in a hand, and `axes` a card's half length
    and half width. `holds` is the probability that each figure shows in a hand, and `side` is above 0 if landmarks
    show a right hand and below if a left one.
    """

    kind: Kind
    at: complex
    score: float
    scale: float = 1.0
    held: float = 0.0
    to_shoulder: complex = 0j
    axes: tuple[complex, complex] = (0j, 0j)
    holds: Mapping[Figure, float] = field(default_factory=dict)
    side: float = 0.0

    @property
    def corners(self) -> list[complex]:
        """A card's corners, clockwise, starting with a short side."""
        long, short = self.axes
        return [self.at - long - short, self.at - long + short, self.at + long + short, self.at + long - short]

    def moved(self, by: Similarity) -> "Detection":
        long, short = (axis * by.factor for axis in self.axes)
        to_shoulder, scale = self.to_shoulder * unit(by.factor), self.scale * abs(by.factor)
        return replace(self, at=by(self.at), scale=scale, to_shoulder=to_shoulder, axes=(long, short))


@dataclass(frozen=True)
class Observation:
    """What one look found, best first, in a small BGR `picture`. `arms` is the probability of an arm in each cell.

    The picture is `detail` times as large as the finder needs.
    """

    time: float
    things: tuple[Detection, ...]
    picture: np.ndarray
    arms: np.ndarray
    to_cells: Similarity
    to_pixels: Similarity
    detail: float = 1.0

    def of(self, kind: Kind, least: float = FAINT) -> list[Detection]:
        return [thing for thing in self.things if thing.kind == kind and thing.score >= least]

    def near(self, kind: Kind, point: complex, radius: float, least: float = FAINT) -> Detection | None:
        return next((thing for thing in self.of(kind, least) if abs(thing.at - point) <= radius), None)

    def cover(self, point: complex, radius: float = 0) -> float:
        """How surely something within `radius` of a point is hidden: by an arm, or by being out of sight."""
        cell, reach = self.to_cells(point), radius * abs(self.to_cells.factor)
        if not (reach <= cell.real < self.arms.shape[1] - reach and reach <= cell.imag < self.arms.shape[0] - reach):
            return 1.0
        rows, columns = (slice(int(c - reach), int(c + reach) + 1) for c in (cell.imag, cell.real))
        return float(self.arms[rows, columns].max())

    def likeness(self, other: "Observation", point: complex) -> float:
        """How well the table around a point correlates with another look at it, however bright: 1 if unchanged."""
        sides = (self, PATCH_PX + 4), (other, PATCH_PX)
        patches = [cv2.resize(look._patch(point, side), (side, side)) for look, side in sides]
        return float(cv2.matchTemplate(patches[0], patches[1], cv2.TM_CCOEFF_NORMED).max())

    def oddness(self, point: complex) -> float:
        """How unlike anywhere else the table around a point is, as a share of its own contrast: 0 in a pattern."""
        patch, centre = self._patch(point, PATCH_PX), self.to_cells(point) * channels.STRIDE
        errors = cv2.matchTemplate(self.picture, patch, cv2.TM_SQDIFF) / patch.size
        cv2.circle(errors, as_json(centre - len(patch) * (0.5 + 0.5j)), len(patch), math.inf, cv2.FILLED)
        return float(errors.min() / (patch.var(axis=(0, 1)).mean() + 1))

    def _patch(self, point: complex, side: int) -> np.ndarray:
        centre = self.to_cells(point) * channels.STRIDE - (0.5 + 0.5j)
        return cv2.getRectSubPix(self.picture, (round(side * self.detail),) * 2, (centre.real, centre.imag))

    def moved(self, by: Similarity) -> "Observation":
        things = tuple(thing.moved(by) for thing in self.things)
        return replace(
            self, things=things, to_cells=by.inverse.then(self.to_cells), to_pixels=by.inverse.then(self.to_pixels)
        )


def exposure(frame: Frame) -> np.ndarray:
    """The gains for blue, green and red that make a dim or tinted picture's white the white that the finder expects."""
    width, height = frame.size_wh
    shrink = min(1, 480 / max(width, height))
    picture = frame.crop((0, 0, width, height), (math.ceil(width * shrink), math.ceil(height * shrink)))
    whites = np.quantile(picture[::3, ::3], 1 - SHARE_WHITE, axis=(0, 1)) + 1
    return gain(picture, SHARE_WHITE) * np.minimum(whites.max() / whites, MOST_TINT)


def exposed(picture: np.ndarray, gains: np.ndarray) -> np.ndarray:
    return cv2.transform(picture, np.diag(gains))


def look(
    frame: Frame, box_xyxy: tuple[float, ...], px_per_mm: float, gains: np.ndarray, paints: Paints, detail: float = 1.0
) -> Observation:
    """Search a box of the frame, or a little more, for things at about that scale. The sighting is in pixels."""
    zoom = detail * channels.PX_PER_MM / px_per_mm
    low, high = np.array(box_xyxy[:2]), np.array(box_xyxy[2:])
    size = np.ceil(np.maximum((high - low) * zoom / channels.MULTIPLE - 0.1, 2)).astype(int) * channels.MULTIPLE
    span = np.round(size / zoom).astype(int)
    corner = np.round((low + high - span) / 2).astype(int)
    picture = frame.crop((*corner, *(corner + span)), tuple(size))
    # A black surround would look like the edge of something, so it takes the usual colour of the picture's rim.
    left, top = np.ceil(np.clip(-corner * zoom, 0, size - 1)).astype(int)
    right, bottom = np.clip((frame.size_wh - corner) * zoom, (left + 1, top + 1), size).astype(int)
    inside = exposed(picture[top:bottom, left:right], gains)
    rim = np.median(np.concatenate([inside[0], inside[-1], inside[:, 0], inside[:, -1]]), axis=0).tolist()
    picture = cv2.copyMakeBorder(inside, top, size[1] - bottom, left, size[0] - right, cv2.BORDER_CONSTANT, value=rim)
    maps = run("finder", picture)
    arms = _sigmoid(maps[channels.ARM])
    found = [_thing(maps, arms, *peak) for peak in _peaks(maps[channels.HEAT], math.log(FAINT / (1 - FAINT)))]
    found = [thing for thing in found if not any(_outshines(other, thing) for other in found)]
    if paints:
        found = _with_paints(found, to_lab(picture), arms, paints, detail * channels.PX_PER_MM)
    # What lies beyond the picture's edge is as hidden as what lies under an arm.
    for hand in (thing for thing in found if thing.kind == HAND and thing.score >= CLEAR):
        # A patterned sleeve can pass for table, but every hand has an arm.
        ends = [as_json(hand.at + cells * hand.to_shoulder - (0.5 + 0.5j)) for cells in FOREARM_CELLS]
        arms = np.maximum(arms, cv2.line(np.zeros_like(arms), ends[0], ends[1], PROBABLY_AN_ARM, 3))
    hidden = np.ones_like(arms)
    rows, columns = (
        slice(*(round(edge / channels.STRIDE) for edge in pair)) for pair in ((top, bottom), (left, right))
    )
    hidden[rows, columns] = arms[rows, columns]
    from_cells = Similarity(channels.STRIDE / zoom, complex(*corner))
    things = tuple(thing.moved(from_cells) for thing in found)
    return Observation(frame.time, things, picture, hidden, from_cells.inverse, Similarity(), detail)


def _outshines(one: Detection, other: Detection) -> bool:
    """Whether two peaks are one object, and the first is plainly the better account of it."""
    if one.kind == other.kind == HAND:
        same_arm = abs(one.at - other.at) < 2 and degrees_between(one.to_shoulder, other.to_shoulder) < ONE_ARM_DEGREES
        return same_arm and one.score > other.score
    return one.score > other.score + 0.1 and abs(one.at - other.at) < 0.8 and HAND not in (one.kind, other.kind)


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.clip(logits, -30, 30)))


def _peaks(heat: np.ndarray, least: float) -> list[tuple[int, ...]]:
    """The (channel, row, column) of each local maximum, highest first."""
    highest = np.array([cv2.dilate(layer, np.ones((5, 5), np.uint8)) for layer in heat])
    peaks = sorted(map(tuple, np.argwhere((heat == highest) & (heat > least)).tolist()), key=lambda peak: -heat[peak])
    counts = [count() for _ in heat]
    return [peak for peak in peaks if next(counts[peak[0]]) < MOST_PEAKS]


def _thing(maps: np.ndarray, arms: np.ndarray, channel: int, row: int, column: int) -> Detection:
    """The thing at a peak, in cells."""
    said, kind = maps[:, row, column].tolist(), KINDS[channel]
    offset = complex(*said[channels.HAND_OFFSET if kind == HAND else channels.THING_OFFSET])
    at, score = complex(column + 0.5, row + 0.5) + offset, 1 / (1 + math.exp(-said[channel]))
    to_shoulder = unit(complex(*said[channels.TO_SHOULDER]))
    if kind == HAND:
        holds = dict(zip(Figure, _sigmoid(maps[channels.HOLDS, row, column]).tolist(), strict=True))
        return Detection(kind, at, score, to_shoulder=_along_arm(maps, arms, at, to_shoulder), holds=holds)
    long, short = (
        cmath.rect(math.exp(length), math.atan2(sine, cosine) / 2)
        for length, cosine, sine in (said[channels.LONG_AXIS], said[channels.SHORT_AXIS])
    )
    short *= 1 if (long / short).imag > 0 else -1
    scale = math.exp(said[channels.SCALE]) * channels.PX_PER_MM / channels.STRIDE
    return Detection(kind, at, score, scale, 1 / (1 + math.exp(-said[channels.HELD])), to_shoulder, (long, short))


def _along_arm(maps: np.ndarray, arms: np.ndarray, grip: complex, guess: complex) -> complex:
    """The way to the shoulder, averaged along the arm's silhouette, since a wrist can bend."""
    total, at = 3 * guess, grip
    while True:
        at += 1.5 * unit(total)
        row, column = math.floor(at.imag), math.floor(at.real)
        if not (0 <= row < arms.shape[0] and 0 <= column < arms.shape[1]) or abs(at - grip) > 32:
            return unit(total)
        if arms[row, column] > CLEAR:
            said = complex(*maps[channels.TO_SHOULDER, row, column].tolist())
            total += said * (degrees_between(said, total) < ONE_ARM_DEGREES)
        elif not total:
            return total


def _with_paints(
    things: list[Detection], colours: np.ndarray, arms: np.ndarray, paints: Paints, px_per_mm: float
) -> list[Detection]:
    """The things, with figures scored up where their own paint shows, and pointed ones added by paint alone."""
    scale = px_per_mm / channels.STRIDE
    cards = [as_array(thing.corners) for thing in things if thing.kind in (FACE, BACK) and thing.score >= CLEAR]
    near_arms = cv2.dilate(arms, np.ones((3, 3), np.uint8))
    for figure, paint in paints.items():
        blobs = cv2.GaussianBlur(paint.blobs(colours, px_per_mm), (0, 0), 2)
        blobs *= blobs == cv2.dilate(blobs, np.ones((2 * channels.STRIDE + 1,) * 2, np.uint8))
        for _, y, x in _peaks(blobs[None], FAINT)[:4]:
            at, score = complex(x + 0.5, y + 0.5) / channels.STRIDE, float(blobs[y, x])
            same = next((t for t in things if t.kind == figure and abs(t.at - at) < paint.size_mm * scale), None)
            if same:
                things[things.index(same)] = replace(same, score=1 - (1 - same.score) * (1 - score))
            elif paint.pointed and all(cv2.pointPolygonTest(card, (at.real, at.imag), False) < 0 for card in cards):
                things.append(Detection(figure, at, score, scale, held=float(near_arms[int(at.imag), int(at.real)])))
    return sorted(things, key=lambda thing: -thing.score)
