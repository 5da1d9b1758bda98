"""Tells a frozen picture from a table at rest.

While they last, the two look alike. But nothing stops dead or starts at full speed, so a freeze begins or ends with a
leap: a change that no motion to or from rest explains.
"""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from referee.media import Frame
from referee.rules import Cause, Doubt, Event, Grab, Reason
from referee.vision.detect.locator import LONGEST_GAP_S

from .inference import evened

#: A thumbnail's pixel has changed if it differs by this many levels.
CHANGED_LEVELS = 12
#: A picture that is encoded again differs from itself in fewer pixels than this. A hand that moves changes more.
REPEAT_PIXELS = 25
#: A change of this many pixels came in one step. A smaller one may have crept up over several of the camera's pictures.
STEP_PIXELS = 3 * REPEAT_PIXELS
#: So many steps tell how often the camera really takes a picture.
STEPS_KEPT = 15
#: Its period is the one that this share of them keep within. From 24 pictures a second to 30, one in four is late.
PERIOD_QUANTILE = 0.8
#: Timestamps waver by less than this factor.
JITTER = 1.3
#: A grab is called before so many more freezes have passed.
GAPS_KEPT = 10
#: A hand speeds up or slows down by at most this.
ACCELERATION_MM_PER_S2 = 20_000
#: It comes into the picture at no more than this speed.
ENTRY_MM_PER_S = 2500
#: Motion blur and shadows reach this much further than the thing that moves.
BLUR_MM = 8
#: Something has leapt if it differs from all that was near it by this many levels, which is more than a shadow does.
LEAP_LEVELS = 24
#: And if it is this large: a bottle from above.
LEAP_MM2 = 150
#: A leap this near a figure may hide a grab.
AT_FIGURE_MM = 45


class Freezes:
    """Show it each frame, and tell it where the figures stand."""

    def __init__(self) -> None:
        self._first: Frame | None = None  # Of the picture that is showing.
        self._last_at, self._leapt = -math.inf, False
        self._steps: deque[float] = deque(maxlen=STEPS_KEPT)
        self._gaps: deque[tuple[float, float]] = deque(maxlen=GAPS_KEPT)
        self._px_per_mm = 0.0
        self._figures: Sequence[complex] = ()

    @property
    def since(self) -> float:
        """When the picture stopped dead, if it has not moved since. Otherwise infinity."""
        return self._first.time if self._first and self._leapt and self._first.time < self._last_at else math.inf

    def place(self, figures: Sequence[complex], px_per_mm: float) -> None:
        """The figures' places are pixels."""
        self._figures, self._px_per_mm = figures, px_per_mm

    def feed(self, frame: Frame) -> tuple[bool, list[Doubt]]:
        """Whether the frame is evidence, and a doubt if it shows that the ones before it were not."""
        first, interval, self._last_at = self._first, frame.time - self._last_at, frame.time
        if first is None or first.size_wh != frame.size_wh or not self._px_per_mm:
            self._first, self._leapt = frame, False
            return True, []
        period, held = max(interval, self._period), frame.time - first.time
        old, new = evened(first.thumbnail(), frame.thumbnail()), frame.thumbnail()
        if (changed := np.count_nonzero(cv2.absdiff(old, new) > CHANGED_LEVELS)) < REPEAT_PIXELS:
            padding = interval * JITTER < period and held < min(period * JITTER, LONGEST_GAP_S)
            return not (self._leapt or padding), []
        shrink = new.shape[1] / frame.size_wh[0]
        px_per_mm, withheld = shrink * self._px_per_mm, self._leapt or held == interval
        self._first, self._leapt = frame, held <= LONGEST_GAP_S and _leaps(old, new, px_per_mm, period).size > 0
        if held <= LONGEST_GAP_S:
            self._steps.extend([held] if changed >= STEP_PIXELS else [])
            return True, []
        if not withheld:  # In grey, a figure may look just like the table.
            old, new = (one.crop((0, 0, *one.size_wh), (new.shape[1], new.shape[0])) for one in (first, frame))
            leaps = _leaps(evened(old, new), new, px_per_mm, period)
            places = (shrink * place for place in self._figures)
            if not any((abs(leaps - at) < AT_FIGURE_MM * px_per_mm).any() for at in places):
                return True, []
        self._gaps.append((first.time, frame.time))
        return True, [] if withheld else [
            Doubt(first.time, Reason(Cause.NO_PICTURE, seconds=round(held, 3)), frame.time)
        ]

    def widened(self, event: Event) -> Event:
        """A grab that touches a gap may have been at any time in it."""
        for start, end in self._gaps:
            if isinstance(event, Grab) and start < event.at + event.uncertainty and event.at - event.uncertainty < end:
                soonest, latest = min(start, event.at - event.uncertainty), max(end, event.at + event.uncertainty)
                event = replace(
                    event, at=round((soonest + latest) / 2, 3), uncertainty=round((latest - soonest) / 2, 3)
                )
        return event

    @property
    def _period(self) -> float:
        """The seconds between the camera's own pictures, which a file or a stream may repeat to fill its rate."""
        return sorted(self._steps)[int(len(self._steps) * PERIOD_QUANTILE)] if self._steps else 0.0


def _leaps(old: np.ndarray, new: np.ndarray, px_per_mm: float, period: float) -> np.ndarray:
    """(n,) complex: the pixels of what appeared or vanished further away than one period's motion from rest reaches."""
    reach = math.ceil((BLUR_MM + ACCELERATION_MM_PER_S2 * period**2 / 2) * px_per_mm)
    near = np.ones((2 * min(reach, max(new.shape)) + 1,) * 2, np.uint8)
    unexplained = np.zeros(new.shape[:2], bool)
    for one, other in (old, new), (new, old):
        beyond = cv2.max(cv2.subtract(one, cv2.dilate(other, near)), cv2.subtract(cv2.erode(other, near), one))
        unexplained |= np.atleast_3d(beyond > LEAP_LEVELS).any(axis=2)
    edge = math.ceil(ENTRY_MM_PER_S * period * px_per_mm)
    rows, columns = np.nonzero(unexplained[edge:-edge, edge:-edge])
    return (columns + 1j * rows + edge * (1 + 1j)) if rows.size >= LEAP_MM2 * px_per_mm**2 else np.zeros(0, complex)
