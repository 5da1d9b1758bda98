"""The simulator's truth in place of one stage at a time, to show where rounds are lost."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum, auto

import numpy as np

from referee.rules import ALL_CARDS, Figure
from referee.vision.detect.observation import FACE, HAND, Detection, Observation
from referee.vision.detect.reader import Reading
from referee.vision.geometry import as_array, degrees_between, unit
from referee.vision.track.owners import Owners
from referee.vision.track.seats import Seats

from .observations import LabelledGame

#: A detection this near a true hand, whose arm points within SAME_ARM_DEGREES of its own, is that hand.
SAME_HAND_MM = 70
SAME_ARM_DEGREES = 55
#: A detection this near a true card or figure is that one.
SAME_THING_MM = 22
#: What a detector that made no mistake would score.
PERFECT = 0.9


class EngineStage(StrEnum):
    FIGURES = auto()
    HANDS = auto()
    CARDS = auto()
    OWNERS = auto()


def _true(game: LabelledGame, seen: Observation, name: str) -> np.ndarray:
    """Those true points, in the observation's millimetres."""
    to_mm = seen.to_pixels.inverse
    return to_mm.factor * game.tracks[name][game.frame_at(seen.time)] + to_mm.shift


def true_hand(game: LabelledGame, seen: Observation, hand: Detection) -> int | None:
    """Which of the simulator's hands a detection is."""
    grips, elbows = (_true(game, seen, name) for name in ("grips", "elbows"))
    turns = np.array([degrees_between(way, hand.to_shoulder) for way in elbows - grips]) / SAME_ARM_DEGREES
    costs = np.maximum(abs(grips - hand.at) / SAME_HAND_MM, turns) + turns / 4
    return int(costs.argmin()) if costs.min() < 1.1 else None


def true_seat(game: LabelledGame, seen: Observation, hand: Detection) -> int | None:
    index, players = true_hand(game, seen, hand), list(game.truth["seats"])
    name = None if index is None else game.tracks["hand_player"][index]
    return players.index(name) if name in players else None


def true_card(game: LabelledGame, seen: Observation, at: complex) -> str | None:
    """The name of the uppermost card that lies face up at a point."""
    frame, tracks = game.frame_at(seen.time), game.tracks
    there = (abs(_true(game, seen, "cards").mean(1) - at) < 1.5 * SAME_THING_MM) & tracks["card_up"][frame]
    return (
        str(tracks["card_names"][np.where(there, tracks["card_height"][frame], -1).argmax()]) if there.any() else None
    )


def with_truth(game: LabelledGame, seen: Observation, stages: Sequence[EngineStage]) -> Observation:
    """The observation that perfect detectors of those kinds would give. What an arm hides stays hidden."""
    detections, holders = list(seen.detections), game.tracks["figure_holder"][game.frame_at(seen.time)]
    if EngineStage.FIGURES in stages:
        detections = [one for one in detections if not isinstance(one.kind, Figure)]
        for figure, at, holder in zip(Figure, _true(game, seen, "figures").tolist(), holders, strict=True):
            if seen.cover(at) < 0.5 or seen.near(figure, at, SAME_THING_MM, 0):
                detections.append(Detection(figure, at, PERFECT, held=float(holder >= 0)))
    if EngineStage.HANDS in stages:
        found = {true_hand(game, seen, hand): hand for hand in reversed(seen.of(HAND, 0))}
        detections = [one for one in detections if one.kind != HAND]
        for index, (grip, elbow) in enumerate(zip(*(_true(game, seen, n) for n in ("grips", "elbows")), strict=True)):
            hand = replace(found.get(index, Detection(HAND, 0, 0, to_shoulder=unit(elbow - grip))), score=PERFECT)
            if seen.arm_at(grip, 1):
                holds = tuple(PERFECT * (holder == index) for holder in holders)
                detections.append(replace(hand, at=complex(grip), holds=holds))
    if EngineStage.CARDS in stages:
        detections = [_read(game, seen, one) if one.kind == FACE else one for one in detections]
    return replace(seen, detections=tuple(detections))


def _read(game: LabelledGame, seen: Observation, face: Detection) -> Detection:
    is_it = np.array([str(card) for card in ALL_CARDS]) == true_card(game, seen, face.at)
    reading = Reading(ALL_CARDS[is_it.argmax()], 1, as_array(face.corners), seen.time, is_it.astype(float))
    return replace(face, reading=reading if is_it.any() else None)


class TrueOwners(Owners):
    def __init__(self, seats: Seats, game: LabelledGame) -> None:
        super().__init__(seats)
        self._game = game

    def weigh(self, features: np.ndarray, hands: list[Detection], seen: Observation) -> np.ndarray:
        owners = super().weigh(features, hands, seen)
        for row, hand in zip(owners, hands, strict=True):
            if (seat := true_seat(self._game, seen, hand)) is not None:
                row[:] = np.arange(len(row)) == seat
        return owners
