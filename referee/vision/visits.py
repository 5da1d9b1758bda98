"""One hand's stay at a place: how near it came, and when it arrived and left."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .hands import LOST_S, Track

#: A held figure is this near the grip, and a hand that takes it comes this near its place.
IN_HAND_MM = 50
#: A hand this near the place was after the figure.
NEAR_MM = 80
#: Hands that pull at a figure stay within this of its place.
CLEAR_OF_MM = 110
#: A grip within this of its nearest approach has not begun to leave. It takes about LEAVING_S to get that far.
DWELL_MM, LEAVING_S = 9, 0.06
#: A hand that crosses the place this fast takes nothing.
THROUGH_MM_PER_S = 700
#: A hand that stays longer has clamped the figure, which takes about CLOSING_S from its arrival.
CLAMP_S, CLOSING_S = 0.4, 0.13
#: The least uncertainty of a grab's time, however many frames there are.
SURE_S = 0.03


@dataclass(frozen=True)
class Visit:
    """`gap` is how long the hand went unseen as it left. One that is `passing` was on its way to somewhere else."""

    track: Track
    place: complex
    nearest: float
    arrived: float
    left: float
    gap: float
    passing: bool = False

    @classmethod
    def of(cls, track: Track, place: complex, start: float, end: float) -> "Visit":
        """The stay around the hand's nearest approach between two times. With none, `nearest` is infinite."""
        times, distances = track.distances(place)
        possible = (times >= start) & (times <= end) & (distances < NEAR_MM)
        if not possible.any():
            return cls(track, place, math.inf, (start + end) / 2, (start + end) / 2, end - start)
        hands = list(track.seen.values())
        grips, closest = np.array([hand.at for hand in hands]), int(np.where(possible, distances, np.inf).argmin())
        nearest = float(distances[closest])

        beyond = ((place - grips) * hands[closest].to_shoulder.conjugate()).real[abs(times - times[closest]) < CLAMP_S]
        speeds = (abs(np.diff(grips)) / np.diff(times))[max(closest - 1, 0) : closest + 1]
        passing = bool(beyond.max() > IN_HAND_MM or (speeds.size and speeds.min() > THROUGH_MM_PER_S))

        # Another hand on top shifts the estimate of a grip, so the stay may have begun before such a break.
        entered = np.flatnonzero(distances[:closest] > max(IN_HAND_MM, nearest + DWELL_MM)).max(initial=-1) + 1
        first = entered + int(np.argmax(distances[entered:] < nearest + 1.5 * DWELL_MM))
        # A grip may pass right over the place and settle a little beyond it.
        near = distances[closest:] < nearest + 2.5 * DWELL_MM
        stay = grips[closest : closest + int(np.argmin([*near, False]))]
        settled = complex(np.median(stay.real), np.median(stay.imag))
        last = closest + int(np.flatnonzero(abs(stay - settled) < DWELL_MM).max(initial=0))
        gap = float(max(min(times[last + 1 :].min(initial=math.inf), end) - times[last], 0))
        return cls(track, place, nearest, float(times[first]), float(times[last]) + gap / 2, gap, passing)

    @property
    def stopped(self) -> bool:
        """Whether the hand came to a stop at the place."""
        return self.nearest < IN_HAND_MM and not self.passing

    @property
    def moment(self) -> tuple[float, float]:
        """When it had the figure, and the uncertainty of that."""
        lifted = self.left - LEAVING_S
        if self.left - self.arrived < CLAMP_S:
            return max(lifted, self.arrived), SURE_S + self.gap / 2
        return self.arrived + CLOSING_S, (lifted - self.arrived - CLOSING_S + self.gap) / 2

    @property
    def clear_at(self) -> float:
        """When the hand is first seen well away again. One that vanishes at the place is under another."""
        times, distances = self.track.distances(self.place)
        return float(times[(times > self.arrived) & (distances > CLEAR_OF_MM)].min(initial=times[-1] + LOST_S))

    @property
    def struggled(self) -> bool:
        """Whether the hand stayed and was pulled to and fro, as a clamping hand is not."""
        end = self.clear_at
        grips = [hand.at for time, hand in self.track.seen.items() if self.arrived <= time < end]
        path = sum(step for one, other in pairwise(grips) if (step := abs(other - one)) > 1.5 * DWELL_MM)
        return bool(grips) and end - self.arrived > 2 * CLAMP_S and path - abs(grips[-1] - grips[0]) > NEAR_MM

    def seconds_with(self, other: "Visit") -> float:
        return min(self.clear_at, other.clear_at) - max(self.arrived, other.arrived)
