"""Reads hands off the finder's maps. Each may be found at its grip, at its wrist, or at both."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from referee.vision.geometry import degrees_between, unit

from . import channels
from .observation import HAND, Detection

#: An arm's pixels agree on where its shoulder is to within this; a crossing arm's do not.
ONE_ARM_DEGREES = 22
#: A grip and a wrist of one hand agree on that to within this.
ONE_HAND_DEGREES = 40
#: They agree on where the grip is to within this.
ONE_HAND_MM = 75
#: Two grips, or two wrists, must agree this many times better to be one hand's.
TWICE = 1.5
#: Where both show, the wrist says this much less than the fingers of where they are.
AFAR = 0.4
#: A forearm ends this far behind its grip.
FOREARM_MM = 340
#: An arm lies within this of the line from its grip to its shoulder.
ARM_WIDTH_MM = 50
#: Shoulders are this far from the middle of the figures, and at least this far from their hands.
SHOULDERS_MM, LEAST_REACH_MM = 620, 200


def hands_at(maps: np.ndarray, peaks: Sequence[tuple[int, ...]], cells_per_mm: float) -> list[Detection]:
    """The hands at those (channel, row, column) peaks, which come highest first. They are in cells."""
    hands: list[dict[int, Detection]] = []
    for part, row, column in peaks:
        found = _described(maps[:, row, column], part, complex(column + 0.5, row + 0.5))
        bests = [next(iter(parts.values())) for parts in hands]
        gaps = [
            _gap(best, found, cells_per_mm) * (TWICE if part in parts else 1)
            for best, parts in zip(bests, hands, strict=True)
        ]
        if min(gaps, default=1) < 1:
            hands[gaps.index(min(gaps))].setdefault(part, found)
        elif not any(_on_forearm(best, found, cells_per_mm) for best in bests):
            hands.append({part: found})
    return [_joined(parts) for parts in hands]


def _described(said: np.ndarray, part: int, cell: complex) -> Detection:
    values = said[channels.OF_HAND[part]]
    return Detection(
        HAND,
        cell + channels.REACH * complex(*values[channels.TO_GRIP]),
        1 / (1 + math.exp(-said[part])),
        to_shoulder=unit(complex(*values[channels.WAY])),
    )


def _gap(one: Detection, other: Detection, cells_per_mm: float) -> float:
    """Below 1, the two may be parts of one hand."""
    turn = degrees_between(one.to_shoulder, other.to_shoulder)
    return max(abs(one.at - other.at) / cells_per_mm / ONE_HAND_MM, turn / ONE_HAND_DEGREES)


def _on_forearm(hand: Detection, fainter: Detection, cells_per_mm: float) -> bool:
    """A cuff or an elbow can look like a wrist."""
    behind = (fainter.at - hand.at) * hand.to_shoulder.conjugate() / cells_per_mm
    along = degrees_between(hand.to_shoulder, fainter.to_shoulder) < ONE_HAND_DEGREES
    return along and 0 < behind.real < FOREARM_MM and abs(behind.imag) < ARM_WIDTH_MM


def _joined(parts: dict[int, Detection]) -> Detection:
    if len(parts) == 1:
        return next(iter(parts.values()))
    grip, wrist = parts[channels.HAND], parts[channels.WRIST]
    share = wrist.score**2 / (grip.score**2 + wrist.score**2)
    return Detection(
        HAND,
        grip.at + AFAR * share * (wrist.at - grip.at),
        1 - (1 - grip.score) * (1 - wrist.score),
        to_shoulder=unit(grip.to_shoulder + share * (wrist.to_shoulder - grip.to_shoulder)),
    )


def with_arm(hand: Detection, at: np.ndarray, ways: np.ndarray, cells_per_mm: float) -> Detection:
    """A hand with the way to the shoulder averaged along its arm, since a wrist can bend.

    `at` and `ways` describe the cells that show any arm.
    """
    turn = hand.to_shoulder.conjugate()
    behind, turned = (at - hand.at) * (turn / cells_per_mm), ways * turn
    agreeing = abs(turned.imag) < turned.real * math.tan(math.radians(ONE_ARM_DEGREES))
    own = agreeing & (abs(behind.imag) < ARM_WIDTH_MM) & (behind.real > 0)
    return replace(hand, to_shoulder=unit(complex(ways[own].sum()) + 10 * hand.to_shoulder))


def bearing(hand: Detection, squash: float) -> complex:
    """The direction, from the middle of the figures, of the shoulder that a hand in millimetres belongs to."""
    at, way = (complex(point.real, point.imag / squash) for point in (hand.at, hand.to_shoulder))
    along = (at * unit(way).conjugate()).real
    reach = max(math.sqrt(max(along**2 + SHOULDERS_MM**2 - abs(at) ** 2, 0)) - along, LEAST_REACH_MM)
    # From a low camera, people name a seat by the picture or by the table. Halfway between serves both.
    shoulder = at + reach * unit(way)
    return unit(complex(shoulder.real, math.sqrt(squash) * shoulder.imag))
