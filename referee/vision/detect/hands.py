"""Decodes hands from the detector's maps. A hand may be detected at its grip point, at its wrist, or at both."""

import math
from collections.abc import Sequence

import numpy as np

from referee.vision.geometry import degrees_between, unit
from referee.vision.inference import sigmoid

from . import channels
from .channels import CELLS_PER_MM
from .observation import HAND, Detection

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


def decode_hands(maps: np.ndarray, peaks: Sequence[tuple[int, ...]]) -> list[Detection]:
    """Group (channel, row, column) peaks, which come highest first, into hands. The result is in cells."""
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
