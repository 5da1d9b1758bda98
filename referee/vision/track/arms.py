"""Joins hands from look to look into arms, and says whose each one is."""

import math
from dataclasses import dataclass, field

import numpy as np

from referee.vision.detect.hands import ARM_WIDTH_MM
from referee.vision.detect.observation import CLEAR, HAND, Detection, Observation
from referee.vision.geometry import degrees_between, unit

from .owners import Owners, Trail
from .seats import Seats

#: Fainter hands are mostly elbows.
LEAST_SCORE = 0.2
#: A hand that shows no forearm for so many looks on end is none.
ARMLESS_LOOKS = 10
#: This far behind any grip, there is a forearm.
FOREARM_AT_MM = 200
#: No hand is faster than this.
FASTEST_MM_PER_S = 2400
#: A grip is found within this of where it is.
JITTER_MM = 35
#: Between two looks an arm turns less than this.
SAME_ARM_DEGREES = 36
#: An arm that goes unseen for this long, and for more than a look, is lost.
LOST_S = 0.5


@dataclass(eq=False)
class Arm:
    """One arm, for as long as it can be followed."""

    last: Detection
    seen_at: float
    way: complex
    velocity: complex = 0j
    trail: Trail = field(default_factory=Trail)
    armless_looks: int = 0

    def cost(self, hand: Detection, time: float) -> float:
        """How badly a hand would continue this arm. From 1 up, it cannot."""
        waited = min(time - self.seen_at, 0.2)
        expected = self.last.at + self.velocity * min(waited, 0.1) / 2
        jump = abs(hand.at - expected) / (JITTER_MM + FASTEST_MM_PER_S * waited)
        turn = degrees_between(hand.to_shoulder, self.way) / SAME_ARM_DEGREES
        return 0.6 * max(jump, turn) + 0.25 * (jump + turn) + 0.25 * self.trail.strangeness(hand) + waited

    def move(self, hand: Detection, time: float) -> None:
        self.velocity = (hand.at - self.last.at) / (time - self.seen_at) if time > self.seen_at else 0j
        self.last, self.seen_at, self.way = hand, time, unit(self.way + hand.to_shoulder)


@dataclass(frozen=True, eq=False)
class Hand:
    """An arm in one look. `owners` has the probability of each seat, and `velocity` is in millimetres a second."""

    seen: Detection
    arm: Arm
    velocity: complex
    owners: np.ndarray


def _armless(hand: Detection, seen: Observation) -> bool:
    """Whether it is only a patch of skin's colour, with bare table where its forearm should be."""
    patch = math.isnan(hand.colours[3])
    return patch and seen.cover(hand.at + FOREARM_AT_MM * hand.to_shoulder, ARM_WIDTH_MM / 2) < CLEAR


class Arms:
    def __init__(self, seats: Seats) -> None:
        self.owners = Owners(seats)
        self._arms: list[Arm] = []
        self._looked_at = -math.inf

    def update(self, seen: Observation) -> list[Hand]:
        now, hands = seen.time, seen.of(HAND, LEAST_SCORE)
        self._arms = [arm for arm in self._arms if now - arm.seen_at < LOST_S or arm.seen_at == self._looked_at]
        self._looked_at = now
        links = [(arm.cost(hand, now), arm, hand) for arm in self._arms for hand in hands]
        arms: dict[Detection, Arm] = {}
        # A clear hand has the first claim on an arm.
        for cost, arm, hand in sorted(links, key=lambda link: link[0] + 0.3 * (link[2].score < CLEAR)):
            if cost < 1 and hand not in arms and arm.seen_at < now:
                arm.move(hand, now)
                arms[hand] = arm
        for hand in (hand for hand in hands if hand not in arms):
            arms[hand] = Arm(hand, now, hand.to_shoulder)
            self._arms.append(arms[hand])
        for hand, arm in arms.items():
            arm.armless_looks = (arm.armless_looks + 1) * _armless(hand, seen)
        arms = {hand: arm for hand, arm in arms.items() if arm.armless_looks < ARMLESS_LOOKS}
        owners = self.owners.of({hand: arm.trail for hand, arm in arms.items()}, seen)
        return [Hand(hand, arm, arm.velocity, row) for (hand, arm), row in zip(arms.items(), owners, strict=False)]
