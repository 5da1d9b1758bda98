"""Tells a frozen video from a table at rest.

The two look alike while they last. But nothing stops dead or starts at full speed, so a freeze begins or ends with a
jump: a change between two images that no motion to or from rest explains.
"""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from referee.media import Frame
from referee.rules import Cause, Doubt, Event, Grab, Reason

from .detect.locator import MAX_GAP_S
from .exposure import match_brightness

#: A thumbnail's pixel has changed if it differs by this many levels.
CHANGED_LEVELS = 12
#: A duplicate frame that was encoded again differs in fewer pixels than this. A moving hand changes more.
DUPLICATE_PIXELS = 25
#: A change of this many pixels came in one camera frame. A smaller one may have built up over several.
STEP_PIXELS = 3 * DUPLICATE_PIXELS
#: The camera's true frame period is this quantile of so many intervals. From 24 frames a second to 30, one in four
#: is late.
PERIOD_QUANTILE, PERIOD_SAMPLES = 0.8, 15
#: Timestamp intervals vary by less than this factor.
JITTER = 1.3
#: A hand's greatest acceleration, and its greatest speed as it enters the image.
ACCELERATION_MM_PER_S2, ENTRY_MM_PER_S = 20_000, 2500
#: Motion blur and shadows reach this much further than the moving object.
BLUR_MM = 8
#: A jump differs from its surroundings by more levels than a shadow does, and is as large as a bottle from above.
JUMP_LEVELS, JUMP_MM2 = 24, 150
#: A jump this near a figure may hide a grab.
NEAR_FIGURE_MM = 45


class FreezeDetector:
    """Feed it every frame. It finds nothing until `set_figures` has been called."""

    def __init__(self) -> None:
        self._first: Frame | None = None  # The first frame of the current run of duplicates.
        self._last_at, self._jumped = -math.inf, False
        self._intervals: deque[float] = deque(maxlen=PERIOD_SAMPLES)
        self._freezes: list[tuple[float, float]] = []
        self._px_per_mm = 0.0
        self._figures: Sequence[complex] = ()

    @property
    def frozen_since(self) -> float:
        """When the video stopped dead, if it has not moved since. Otherwise infinity."""
        return self._first.time if self._first and self._jumped and self._first.time < self._last_at else math.inf

    def set_figures(self, pixels: Sequence[complex], px_per_mm: float) -> None:
        self._figures, self._px_per_mm = pixels, px_per_mm

    def feed(self, frame: Frame) -> tuple[bool, list[Doubt]]:
        """Return whether the frame is usable, and a doubt if it shows that earlier ones were frozen after all."""
        first, interval, self._last_at = self._first, frame.time - self._last_at, frame.time
        if first is None or first.size_wh != frame.size_wh or not self._px_per_mm:
            self._first, self._jumped = frame, False
            return True, []
        camera_period = sorted(self._intervals)[int(len(self._intervals) * PERIOD_QUANTILE)] if self._intervals else 0
        period, held_s, new = max(interval, camera_period), frame.time - first.time, frame.thumbnail()
        old = match_brightness(first.thumbnail(), new)
        if (changed := np.count_nonzero(cv2.absdiff(old, new) > CHANGED_LEVELS)) < DUPLICATE_PIXELS:
            # A file or a stream may repeat the camera's frames to fill its own rate.
            padding = interval * JITTER < period and held_s < min(period * JITTER, MAX_GAP_S)
            return not (self._jumped or padding), []
        zoom = new.shape[1] / frame.size_wh[0]
        px_per_mm, dropped = zoom * self._px_per_mm, self._jumped or held_s == interval
        self._first, self._jumped = frame, held_s <= MAX_GAP_S and _jumps(old, new, px_per_mm, period).size > 0
        if held_s <= MAX_GAP_S:
            self._intervals.extend([held_s] if changed >= STEP_PIXELS else [])
            return True, []
        if not dropped:  # Compare in colour, since a figure may have the table's grey level.
            old, new = (one.crop((0, 0, *one.size_wh), (new.shape[1], new.shape[0])) for one in (first, frame))
            jumps = _jumps(match_brightness(old, new), new, px_per_mm, period)
            if not any((abs(jumps - zoom * at) < NEAR_FIGURE_MM * px_per_mm).any() for at in self._figures):
                return True, []
        self._freezes.append((first.time, frame.time))
        return True, [] if dropped else [no_picture(first.time, frame.time)]

    def widen_uncertainty(self, event: Event) -> Event:
        """Spread the time of a grab over any freeze that it touches."""
        for start, end in self._freezes:
            if isinstance(event, Grab) and start < event.at + event.uncertainty and event.at - event.uncertainty < end:
                low, high = min(start, event.at - event.uncertainty), max(end, event.at + event.uncertainty)
                event = replace(event, at=round((low + high) / 2, 3), uncertainty=round((high - low) / 2, 3))
        return event


def no_picture(start: float, end: float) -> Doubt:
    return Doubt(start, Reason(Cause.NO_PICTURE, seconds=round(end - start, 3)), end)


def _jumps(old: np.ndarray, new: np.ndarray, px_per_mm: float, period: float) -> np.ndarray:
    """(n,) complex: the pixels that changed too far from anything similar for one period's motion from rest."""
    reach = math.ceil((BLUR_MM + ACCELERATION_MM_PER_S2 * period**2 / 2) * px_per_mm)
    kernel = np.ones((2 * min(reach, max(new.shape)) + 1,) * 2, np.uint8)
    excess = np.zeros_like(new)
    for one, other in (old, new), (new, old):
        brighter, darker = cv2.subtract(one, cv2.dilate(other, kernel)), cv2.subtract(cv2.erode(other, kernel), one)
        excess = cv2.max(excess, cv2.max(brighter, darker))
    edge = math.ceil(ENTRY_MM_PER_S * period * px_per_mm)
    rows, columns = np.nonzero(np.atleast_3d(excess[edge:-edge, edge:-edge] > JUMP_LEVELS).any(axis=2))
    return (columns + 1j * rows + edge * (1 + 1j)) if rows.size >= JUMP_MM2 * px_per_mm**2 else np.zeros(0, complex)
