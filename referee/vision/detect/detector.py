"""Runs the detector network on a part of a frame, and decodes its maps into figures, cards and hands."""

import cmath
import math
from collections.abc import Sequence

import cv2
import numpy as np

from referee.media import Frame
from referee.rules import Figure
from referee.vision.exposure import apply_gains
from referee.vision.geometry import Similarity, as_array, degrees_between, unit
from referee.vision.inference import run_network, sigmoid

from . import channels
from .channels import CELLS_PER_MM
from .figure_colours import ColourModels, to_lab
from .observation import (
    BACK,
    FACE,
    HAND,
    LIKELY,
    MIN_TRACK_SCORE,
    PATCH_PX,
    THUMBNAIL_PX_PER_MM,
    Detection,
    Kind,
    Observation,
)

#: The objects of the first heat maps, in order.
KINDS: list[Kind] = [*Figure, FACE, BACK]
#: Weaker peaks are dropped. A figure on a cloth of its own colour can score this little.
MIN_SCORE = 0.13
#: A patterned cloth has many weak peaks, so each heat map keeps only its best.
MAX_PEAKS = 12
#: A peak is suppressed by one within this many cells that scores this much more.
NMS_CELLS, NMS_MARGIN = 0.8, 0.1
#: From this probability up, a cell shows little but an arm.
MIN_ARM_PROBABILITY = 0.75
#: One arm's cells agree on the shoulder's direction to within this; a crossing arm's do not.
SAME_ARM_DEGREES = 22
#: One hand's grip point and wrist agree to within these on the shoulder's direction and on the grip point.
SAME_HAND_DEGREES, SAME_HAND_MM = 40, 75
#: Two grip points, or two wrists, must agree this many times better to be merged.
SAME_PART_FACTOR = 1.5
#: Where both are detected, the wrist's estimate of the grip point has this weight.
WRIST_WEIGHT = 0.4
#: A forearm ends this far behind its grip point, and lies within this of the line to the shoulder.
FOREARM_MM, ARM_WIDTH_MM = 340, 50
#: Shoulders are this far from the centre of the figures, and at least this far from their hands.
SHOULDER_RADIUS_MM, MIN_ARM_LENGTH_MM = 620, 200


def detect(
    frame: Frame, box: tuple[float, ...], px_per_mm: float, gains: np.ndarray, paints: ColourModels
) -> Observation:
    """Detect objects of about that scale in a box (left, top, right, bottom) of the frame. The result is in pixels."""
    zoom = channels.PX_PER_MM / px_per_mm
    image, outside, corner = _network_input(frame, box, zoom, gains)
    maps = run_network("detector", image)
    arms, shrink = sigmoid(maps[channels.ARM]), THUMBNAIL_PX_PER_MM / channels.PX_PER_MM
    thumbnail = cv2.resize(image, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    peaks = _peaks(maps[channels.HEAT], math.log(MIN_SCORE / (1 - MIN_SCORE)))
    found = [_decode_object(maps, *peak) for peak in peaks if peak[0] < len(KINDS)]
    at, scores = np.array([one.at for one in found]), np.array([one.score for one in found])
    suppressed = ((abs(at - at[:, None]) < NMS_CELLS) & (scores > scores[:, None] + NMS_MARGIN)).any(axis=1)
    found = [found[index] for index in np.flatnonzero(~suppressed)]
    found += _decode_hands(maps, [peak for peak in peaks if peak[0] in channels.HAND_ATTRIBUTES])
    if paints:
        _add_colour_evidence(found, to_lab(thumbnail), arms, paints)
    to_pixels = Similarity(channels.STRIDE / zoom, corner)
    detections = tuple(one.transformed(to_pixels) for one in sorted(found, key=lambda one: -one.score))
    return Observation(frame.time, detections, thumbnail, np.maximum(arms, outside), to_pixels.inverse, Similarity())


def _network_input(
    frame: Frame, box: tuple[float, ...], zoom: float, gains: np.ndarray
) -> tuple[np.ndarray, np.ndarray, complex]:
    """Return the input image, a mask of its cells that lie outside the frame, and the pixel at its top left corner."""
    low, high = np.array(box[:2]), np.array(box[2:])
    size = np.ceil(np.maximum((high - low) * zoom / channels.MULTIPLE - 0.1, 2)).astype(int) * channels.MULTIPLE
    span = np.round(size / zoom).astype(int)
    corner = np.round((low + high - span) / 2).astype(int)
    image = frame.crop((*corner, *(corner + span)), tuple(size))
    # Black padding would look like an object's edge, so pad with the mean colour of the border.
    left, top = np.ceil(np.clip(-corner * zoom, 0, size - 1)).astype(int)
    right, bottom = np.clip((frame.size_wh - corner) * zoom, (left + 1, top + 1), size).astype(int)
    inside = apply_gains(image[top:bottom, left:right], gains)
    fill = cv2.mean(np.concatenate([inside[0], inside[-1], inside[:, 0], inside[:, -1]])[None])
    image = cv2.copyMakeBorder(inside, top, size[1] - bottom, left, size[0] - right, cv2.BORDER_CONSTANT, value=fill)
    outside = np.ones(size[::-1] // channels.STRIDE, np.float32)
    top, bottom, left, right = (round(edge / channels.STRIDE) for edge in (top, bottom, left, right))
    outside[top:bottom, left:right] = 0
    return image, outside, complex(*corner)


def _peaks(heat: np.ndarray, threshold: float) -> list[tuple[int, int, int]]:
    """The (channel, row, column) of each local maximum, highest first."""
    peaks = []
    for channel, layer in enumerate(heat):
        cells = np.flatnonzero((layer == cv2.dilate(layer, np.ones((5, 5), np.uint8))) & (layer > threshold))
        best = cells[np.argsort(-layer.flat[cells], kind="stable")[:MAX_PEAKS]]
        peaks += [(channel, cell // layer.shape[1], cell % layer.shape[1]) for cell in best.tolist()]
    return sorted(peaks, key=lambda peak: -heat[peak])


def _decode_object(maps: np.ndarray, channel: int, row: int, column: int) -> Detection:
    """The figure or the card at a peak, in cells."""
    values = maps[:, row, column].tolist()
    at = complex(column + 0.5, row + 0.5) + complex(*values[channels.CENTRE_OFFSET])
    score, held = (1 / (1 + math.exp(-values[index])) for index in (channel, channels.HELD))
    long, short = (
        cmath.rect(math.exp(length), math.atan2(sine, cosine) / 2)
        for length, cosine, sine in (values[channels.LONG_AXIS], values[channels.SHORT_AXIS])
    )
    short *= 1 if (long / short).imag > 0 else -1
    scale = math.exp(values[channels.SCALE]) * channels.CELLS_PER_MM
    return Detection(KINDS[channel], at, score, scale, held, (long, short))


def _add_colour_evidence(found: list[Detection], colours: np.ndarray, arms: np.ndarray, paints: ColourModels) -> None:
    """Raise a figure's score where the Lab thumbnail shows its colour. A stand-in is detected by colour alone."""
    cards = [as_array(one.corners) for one in found if one.kind in (FACE, BACK) and one.score >= LIKELY]
    near_arms, scale = cv2.dilate(arms, np.ones((3, 3), np.uint8)), channels.CELLS_PER_MM
    for figure, paint in paints.items():
        blobs = cv2.GaussianBlur(paint.blob_scores(colours, THUMBNAIL_PX_PER_MM), (0, 0), 1)
        blobs *= blobs == cv2.dilate(blobs, np.ones((PATCH_PX, PATCH_PX), np.uint8))
        for _, y, x in _peaks(blobs[None], MIN_TRACK_SCORE)[:4]:
            at, score = complex(x + 0.5, y + 0.5) * arms.shape[1] / colours.shape[1], float(blobs[y, x])
            same = next((one for one in found if one.kind == figure and abs(one.at - at) < paint.size_mm * scale), None)
            if same:
                same.score = 1 - (1 - same.score) * (1 - score)
            elif paint.pointed and all(cv2.pointPolygonTest(card, (at.real, at.imag), False) < 0 for card in cards):
                found.append(Detection(figure, at, score, scale, held=float(near_arms[int(at.imag), int(at.real)])))


def _decode_hands(maps: np.ndarray, peaks: Sequence[tuple[int, ...]]) -> list[Detection]:
    """Group (channel, row, column) peaks of grip points and wrists, highest first, into hands, in cells."""
    groups: list[tuple[Detection, dict[int, Detection]]] = []  # Each hand's best part, and its parts by channel.
    for part, row, column in peaks:
        values = maps[channels.HAND_ATTRIBUTES[part], row, column]
        at = complex(column + 0.5, row + 0.5) + channels.GRIP_OFFSET_CELLS * complex(*values[channels.TO_GRIP])
        score = 1 / (1 + math.exp(-maps[part, row, column]))
        found = Detection(HAND, at, score, to_shoulder=unit(complex(*values[channels.DIRECTION])))
        costs = [_match_cost(best, found) * (SAME_PART_FACTOR if part in parts else 1) for best, parts in groups]
        if min(costs, default=1) < 1:
            groups[costs.index(min(costs))][1].setdefault(part, found)
        elif not any(_is_on_forearm(found, best) for best, _ in groups):
            groups.append((found, {part: found}))
    hands = [_merge(parts[channels.HAND], parts[channels.WRIST]) if len(parts) > 1 else best for best, parts in groups]
    _average_directions(hands, maps)
    return hands


def _match_cost(one: Detection, other: Detection) -> float:
    """Below 1, the two may be parts of one hand."""
    angle = degrees_between(one.to_shoulder, other.to_shoulder)
    return max(abs(one.at - other.at) / CELLS_PER_MM / SAME_HAND_MM, angle / SAME_HAND_DEGREES)


def _is_on_forearm(part: Detection, hand: Detection) -> bool:
    """A cuff or an elbow can look like a wrist."""
    behind = (part.at - hand.at) * hand.to_shoulder.conjugate() / CELLS_PER_MM
    parallel = degrees_between(hand.to_shoulder, part.to_shoulder) < SAME_HAND_DEGREES
    return parallel and 0 < behind.real < FOREARM_MM and abs(behind.imag) < ARM_WIDTH_MM


def _merge(grip: Detection, wrist: Detection) -> Detection:
    weight = wrist.score**2 / (grip.score**2 + wrist.score**2)
    at, score = grip.at + WRIST_WEIGHT * weight * (wrist.at - grip.at), 1 - (1 - grip.score) * (1 - wrist.score)
    direction = unit(grip.to_shoulder + weight * (wrist.to_shoulder - grip.to_shoulder))
    return Detection(HAND, at, score, to_shoulder=direction)


def _average_directions(hands: list[Detection], maps: np.ndarray) -> None:
    """Average each hand's direction to the shoulder along its arm, since a wrist can bend."""
    arms = sigmoid(maps[channels.ARM])
    rows, columns = np.nonzero(arms > MIN_ARM_PROBABILITY)
    x, y = maps[channels.TO_SHOULDER, rows, columns]
    cells, directions = columns + 0.5 + 1j * (rows + 0.5), arms[rows, columns] * (x + 1j * y)
    for hand in hands:
        rotation = hand.to_shoulder.conjugate()
        behind, rotated = (cells - hand.at) * (rotation / CELLS_PER_MM), directions * rotation
        parallel = abs(rotated.imag) < rotated.real * math.tan(math.radians(SAME_ARM_DEGREES))
        own = parallel & (abs(behind.imag) < ARM_WIDTH_MM) & (behind.real > 0)
        hand.to_shoulder = unit(complex(directions[own].sum()) + 10 * hand.to_shoulder)


def bearing(hand: Detection, cos_tilt: float) -> complex:
    """The direction of a hand's shoulder from the centre of the figures. The hand is in the table's millimetres."""
    at, direction = (complex(point.real, point.imag / cos_tilt) for point in (hand.at, hand.to_shoulder))
    along = (at * unit(direction).conjugate()).real
    length = max(math.sqrt(max(along**2 + SHOULDER_RADIUS_MM**2 - abs(at) ** 2, 0)) - along, MIN_ARM_LENGTH_MM)
    # With a low camera, users give a seat's position in the image or on the table. Halfway between serves both.
    shoulder = at + length * unit(direction)
    return unit(complex(shoulder.real, math.sqrt(cos_tilt) * shoulder.imag))
