"""One look at a picture with the finder network: where the figures, the cards and the hands are."""

import cmath
import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import count

import cv2
import numpy as np

from referee.media import Frame
from referee.rules import Figure
from referee.vision.geometry import Similarity, as_array
from referee.vision.inference import gain, run, sigmoid

from . import channels
from .figure_colours import Paint, to_lab
from .hands import hands_at, with_arm
from .observation import BACK, CLEAR, FACE, FAINT, KEPT_PX_PER_MM, KINDS, PATCH_PX, Detection, Observation

Paints = Mapping[Figure, Paint]

#: Fainter peaks are not reported. A figure on a cloth of its own colour can score this little.
LEAST_SCORE = 0.13
#: A patterned cloth has many faint peaks. Only so many of a kind are kept.
MOST_PEAKS = 12
#: A cell shows little but an arm from this probability up.
PLAINLY_AN_ARM = 0.75
#: How much of a table's picture is paper-white: the ghost and a card's border, at least.
SHARE_WHITE = 0.002
#: A lamp or a camera's own balance weakens a colour by less than this. Beyond it, there is no white in view.
MOST_TINT = 1.5


def exposure(frame: Frame) -> np.ndarray:
    """The gains for blue, green and red that make a dim or tinted picture's white the white that the finder expects."""
    width, height = frame.size_wh
    shrink = min(1, 480 / max(width, height))
    picture = frame.crop((0, 0, width, height), (math.ceil(width * shrink), math.ceil(height * shrink)))
    whites = np.quantile(picture[::3, ::3], 1 - SHARE_WHITE, axis=(0, 1)) + 1
    return gain(picture, SHARE_WHITE) * np.minimum(whites.max() / whites, MOST_TINT)


def exposed(picture: np.ndarray, gains: np.ndarray) -> np.ndarray:
    return cv2.transform(picture, np.diag(gains))


def look(frame: Frame, box_xyxy: tuple[float, ...], px_per_mm: float, gains: np.ndarray, paints: Paints) -> Observation:
    """Search a box of the frame, or a little more, for things at about that scale. The observation is in pixels."""
    zoom = channels.PX_PER_MM / px_per_mm
    picture, beyond, corner = _window(frame, box_xyxy, zoom, gains)
    maps = run("detector", picture)
    arms = sigmoid(maps[channels.ARM])
    ways = arms * (maps[channels.TO_SHOULDER.start] + 1j * maps[channels.TO_SHOULDER.start + 1])
    shrink = KEPT_PX_PER_MM / channels.PX_PER_MM
    kept = cv2.resize(picture, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    peaks = _peaks(maps[channels.HEAT], math.log(LEAST_SCORE / (1 - LEAST_SCORE)))
    found = [_thing(maps, *peak) for peak in peaks if peak[0] not in channels.OF_HAND]
    at = np.array([one.at for one in found])
    pairs = np.argwhere(np.triu(abs(at - at[:, None]) < 2, 1)).tolist()
    outshone = {fainter for better, fainter in pairs if _outshines(found[better], found[fainter])}
    found = [one for index, one in enumerate(found) if index not in outshone]
    rows, columns = np.nonzero(arms > PLAINLY_AN_ARM)
    cells = columns + 0.5 + 1j * (rows + 0.5), ways[rows, columns]
    cells_per_mm = channels.PX_PER_MM / channels.STRIDE
    hands = hands_at(maps, [peak for peak in peaks if peak[0] in channels.OF_HAND], cells_per_mm)
    found += [with_arm(hand, *cells, cells_per_mm) for hand in hands]
    if paints:
        found = _with_paints(found, to_lab(kept), arms, paints, cells_per_mm)
    from_cells = Similarity(channels.STRIDE / zoom, corner)
    detections = tuple(one.moved(from_cells) for one in sorted(found, key=lambda one: -one.score))
    return Observation(frame.time, detections, kept, np.maximum(arms, beyond), from_cells.inverse, Similarity())


def _window(
    frame: Frame, box_xyxy: tuple[float, ...], zoom: float, gains: np.ndarray
) -> tuple[np.ndarray, np.ndarray, complex]:
    """The network's input, which of its cells lie beyond the frame, and the pixel at its top left corner."""
    low, high = np.array(box_xyxy[:2]), np.array(box_xyxy[2:])
    size = np.ceil(np.maximum((high - low) * zoom / channels.MULTIPLE - 0.1, 2)).astype(int) * channels.MULTIPLE
    span = np.round(size / zoom).astype(int)
    corner = np.round((low + high - span) / 2).astype(int)
    picture = frame.crop((*corner, *(corner + span)), tuple(size))
    # A black surround would look like the edge of something, so it takes the usual colour of the picture's rim.
    left, top = np.ceil(np.clip(-corner * zoom, 0, size - 1)).astype(int)
    right, bottom = np.clip((frame.size_wh - corner) * zoom, (left + 1, top + 1), size).astype(int)
    inside = exposed(picture[top:bottom, left:right], gains)
    rim = cv2.mean(np.concatenate([inside[0], inside[-1], inside[:, 0], inside[:, -1]])[None])
    picture = cv2.copyMakeBorder(inside, top, size[1] - bottom, left, size[0] - right, cv2.BORDER_CONSTANT, value=rim)
    beyond = np.ones(size[::-1] // channels.STRIDE, np.float32)
    top, bottom, left, right = (round(edge / channels.STRIDE) for edge in (top, bottom, left, right))
    beyond[top:bottom, left:right] = 0
    return picture, beyond, complex(*corner)


def _outshines(one: Detection, other: Detection) -> bool:
    """Whether two peaks within two cells are one object, and the first is plainly the better account of it."""
    return one.score > other.score + 0.1 and abs(one.at - other.at) < 0.8


def _peaks(heat: np.ndarray, least: float) -> list[tuple[int, ...]]:
    """The (channel, row, column) of each local maximum, highest first."""
    highest = np.array([cv2.dilate(layer, np.ones((5, 5), np.uint8)) for layer in heat])
    peaks = sorted(map(tuple, np.argwhere((heat == highest) & (heat > least)).tolist()), key=lambda peak: -heat[peak])
    counts = [count() for _ in heat]
    return [peak for peak in peaks if next(counts[peak[0]]) < MOST_PEAKS]


def _thing(maps: np.ndarray, channel: int, row: int, column: int) -> Detection:
    """The figure or the card at a peak, in cells."""
    said, kind = maps[:, row, column].tolist(), KINDS[channel]
    at = complex(column + 0.5, row + 0.5) + complex(*said[channels.THING_OFFSET])
    score = 1 / (1 + math.exp(-said[channel]))
    long, short = (
        cmath.rect(math.exp(length), math.atan2(sine, cosine) / 2)
        for length, cosine, sine in (said[channels.LONG_AXIS], said[channels.SHORT_AXIS])
    )
    short *= 1 if (long / short).imag > 0 else -1
    scale = math.exp(said[channels.SCALE]) * channels.PX_PER_MM / channels.STRIDE
    return Detection(kind, at, score, scale, 1 / (1 + math.exp(-said[channels.HELD])), (long, short))


def _with_paints(
    found: list[Detection], colours: np.ndarray, arms: np.ndarray, paints: Paints, scale: float
) -> list[Detection]:
    """The detections, with figures scored up where their own paint shows, and pointed ones added by paint alone.

    `colours` is the kept picture, and `scale` is in cells a millimetre.
    """
    cards = [as_array(one.corners) for one in found if one.kind in (FACE, BACK) and one.score >= CLEAR]
    near_arms = cv2.dilate(arms, np.ones((3, 3), np.uint8))
    for figure, paint in paints.items():
        blobs = cv2.GaussianBlur(paint.blobs(colours, KEPT_PX_PER_MM), (0, 0), 1)
        blobs *= blobs == cv2.dilate(blobs, np.ones((PATCH_PX, PATCH_PX), np.uint8))
        for _, y, x in _peaks(blobs[None], FAINT)[:4]:
            at, score = complex(x + 0.5, y + 0.5) * arms.shape[1] / colours.shape[1], float(blobs[y, x])
            same = next((t for t in found if t.kind == figure and abs(t.at - at) < paint.size_mm * scale), None)
            if same:
                found[found.index(same)] = replace(same, score=1 - (1 - same.score) * (1 - score))
            elif paint.pointed and all(cv2.pointPolygonTest(card, (at.real, at.imag), False) < 0 for card in cards):
                found.append(Detection(figure, at, score, scale, held=float(near_arms[int(at.imag), int(at.real)])))
    return found
