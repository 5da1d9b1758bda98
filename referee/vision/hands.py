"""Hands over time: the finder's grips and MediaPipe's landmarks, joined into one track for each hand."""

from dataclasses import dataclass, field, replace

import numpy as np

from referee.media import Frame

from .detect.finder import HAND, Detection, Observation
from .detect.landmarks import Landmarker
from .geometry import degrees_between, unit

#: Fainter hands are mostly elbows and shadows.
LEAST_SCORE = 0.3
#: No hand is faster, and between two looks its arm turns less than this.
FASTEST_MM_PER_S, SAME_ARM_DEGREES = 2600, 38
#: A track survives this long unseen.
LOST_S = 0.7
#: Landmarks are sought this far around a point, in a picture of this many pixels a side.
LANDMARK_MM, LANDMARK_PX = 230, 320
#: Landmarks this near a grip are the same hand's.
SAME_HAND_MM = 70


@dataclass(eq=False)
class Track:
    """One hand's sightings, by time."""

    seen: dict[float, Detection] = field(default_factory=dict)

    def distances(self, point: complex) -> tuple[np.ndarray, np.ndarray]:
        """The times at which the hand was seen, and how far its grip then was from a point."""
        return np.array(list(self.seen)), np.array([abs(hand.at - point) for hand in self.seen.values()])

    def cost(self, time: float, hand: Detection) -> float:
        """How badly a hand would continue this track. From 1 up, it cannot."""
        *earlier, (then, last) = list(self.seen.items())[-5:]
        way = last.to_shoulder + sum(other.to_shoulder for _, other in earlier)
        jump = abs(hand.at - last.at) / (35 + FASTEST_MM_PER_S * min(time - then, 0.15))
        turn = degrees_between(hand.to_shoulder, way) / SAME_ARM_DEGREES
        return max(jump, turn, (time - then) / LOST_S) * 0.8 + (jump + turn) * 0.1


def tracks(sightings: list[Observation]) -> list[Track]:
    """Join the hands of sightings that are in time order."""
    found: list[Track] = []
    for sighting in sightings:
        hands = sighting.of(HAND, LEAST_SCORE)
        links = [(track.cost(sighting.time, hand), track, hand) for track in found for hand in hands]
        for cost, track, hand in sorted(links, key=lambda link: link[0]):
            if cost < 1 and hand in hands and sighting.time not in track.seen:
                track.seen[sighting.time] = hand
                hands.remove(hand)
        found += [Track({sighting.time: hand}) for hand in hands]
    return found


def with_landmarks(sighting: Observation, frame: Frame, around: complex, landmarker: Landmarker) -> Observation:
    """The sighting with MediaPipe's view of the hands near a point: it adds missed ones, and vouches for faint ones.

    MediaPipe is fitted on real hands and the finder on rendered ones; the finder sees through blur and sees the arm.
    """
    centre, half = sighting.to_pixels(around), LANDMARK_MM * abs(sighting.to_pixels.factor)
    corner = centre - half * (1 + 1j)
    box = [round(value) for value in (corner.real, corner.imag, corner.real + 2 * half, corner.imag + 2 * half)]
    things = list(sighting.things)
    for pose in landmarker.find(frame.crop(box, (LANDMARK_PX, LANDMARK_PX))):
        at = corner + complex(*pose.grip) * 2 * half / LANDMARK_PX
        grip = Detection(HAND, at, 0.6, to_shoulder=complex(*pose.towards_arm), side=pose.side)
        grip = grip.moved(sighting.to_pixels.inverse)
        same = [thing for thing in things if thing.kind == HAND and abs(thing.at - grip.at) < SAME_HAND_MM]
        if not same:
            things.append(grip)
        for hand in same:
            if degrees_between(hand.to_shoulder, grip.to_shoulder) < SAME_ARM_DEGREES:
                score, way = max(hand.score, grip.score), unit(4 * hand.to_shoulder + grip.to_shoulder)
                things[things.index(hand)] = replace(hand, score=score, to_shoulder=way, side=grip.side)
    return replace(sighting, things=tuple(things))
