"""Runs the spotter on a window of the video: its frame network on each tick, its clip network on overlapping clips."""

import math
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

import cv2
import numpy as np

from referee.media import Frame
from referee.rules import Figure
from referee.vision.detect.figure_colours import ColourModels
from referee.vision.exposure import apply_gains, match_brightness
from referee.vision.geometry import as_json, within_factor
from referee.vision.inference import load_network, to_blob

from .outputs import BEARINGS, CELLS, LENGTH, PX_PER_MM, RATE, SEAT, SIDE, TOKENS

#: The error in the window's centre, scale and gain that training covers. A window stays put within these, since
#: moving it looks like a knock to the camera.
CENTRE_TOLERANCE_MM, SCALE_TOLERANCE, GAIN_TOLERANCE = 35, 1.15, 1.4
#: The grey with which training pads a window beyond the frame.
PADDING_LEVEL = 128
#: Each figure's usual colour in CIE Lab. A stand-in that is further from it than STAND_IN_DISTANCE is recoloured.
USUAL_LAB = dict(zip(Figure, [(85, 0, 0), (40, -35, 20), (42, -2, -6), (28, 18, -42), (40, 55, 35)], strict=True))
STAND_IN_DISTANCE = 25
#: There is motion if so many blocks of BLOCK_PX x BLOCK_PX, which average out noise, change by so many levels.
BLOCK_PX, MOTION_BLOCKS, MOTION_LEVELS = 4, 3, 12
#: After this many ticks without motion, ticks are skipped until something moves.
STILL_TICKS = 5
#: OpenCV's flags for AVX-VNNI and AVX-512 VNNI. With either, 8 bits take half the time of floats; without, twice.
VNNI = (28, 261)
#: The history reaches back to the earliest grip that may still be decoded again.
HISTORY_TICKS = 14 * RATE
#: A clip's weight in a tick's outputs grows with the ticks that it has on either side, up to this many.
CONTEXT_TICKS = 16


@dataclass(frozen=True, eq=False)
class Window:
    """The square of the frame that the spotter sees. `centre` is in the frame's pixels; `gains` white-balance it."""

    centre: complex
    px_per_mm: float
    cos_tilt: float
    gains: np.ndarray
    paints: ColourModels

    @property
    def side_px(self) -> int:
        return round(SIDE / PX_PER_MM * self.px_per_mm)

    def is_close_to(self, other: "Window") -> bool:
        return (
            abs(other.centre - self.centre) < CENTRE_TOLERANCE_MM * self.px_per_mm
            and within_factor(other.px_per_mm, self.px_per_mm, SCALE_TOLERANCE)
            and within_factor(other.cos_tilt, self.cos_tilt, SCALE_TOLERANCE)
            and abs(np.log(other.gains / self.gains)).max() < math.log(GAIN_TOLERANCE)
        )

    def pixel(self, fraction: complex) -> complex:
        """The frame's pixel at a point of the window, which runs from 0 to 1 + 1j."""
        return self.centre + self.side_px * (fraction - 0.5 - 0.5j)

    def fraction(self, pixel: complex) -> complex:
        return (pixel - self.centre) / self.side_px + 0.5 + 0.5j

    def crop(self, frame: Frame) -> np.ndarray:
        """(SIDE, SIDE, 3) BGR. The spotter knows only the box's figures, so a stand-in is given its figure's colour."""
        corner = np.array(as_json(self.pixel(0)))
        image = apply_gains(frame.crop((*corner, *(corner + self.side_px)), (SIDE, SIDE)), self.gains)
        for figure, paint in self.paints.items():
            if paint.pointed and math.dist(paint.lab, USUAL_LAB[figure]) > STAND_IN_DISTANCE:
                image = paint.recolour(image, USUAL_LAB[figure])
        edges = np.array([-corner, frame.size_wh - corner]) * SIDE / self.side_px
        (left, top), (right, bottom) = edges.round().clip(0, SIDE).astype(int)
        image[:top] = image[bottom:] = image[:, :left] = image[:, right:] = PADDING_LEVEL
        return image


@dataclass(eq=False)
class Tick:
    """One image of the window, and the spotter's outputs for it, averaged over the clips that have included it."""

    time: float
    window: Window
    image: np.ndarray
    segmentation: np.ndarray = field(init=False)
    """(CLASSES, CELLS, CELLS) logits."""
    logits: np.ndarray = field(default_factory=lambda: np.zeros((TOKENS, SEAT.stop), np.float32))
    positions: np.ndarray = field(default_factory=lambda: np.zeros((TOKENS, 2), complex))
    """Where each token's object is, and where it last stood, as fractions of the window."""
    arms: np.ndarray = field(default_factory=lambda: np.zeros((1 + BEARINGS, CELLS // 2, CELLS // 2), np.float32))
    """Logits that the arm in each cell holds a figure, and of its seat's bearing."""
    weight: float = 0.0

    def position(self, token: int, origin: bool = False) -> complex:
        """The frame's pixel at which a token's object is, or with `origin` at which it last stood."""
        return self.window.pixel(complex(self.positions[token, int(origin)]))


class Spotter:
    """Runs each network on a thread of its own.

    `clip` has the latest ticks, of which the last `unscored` await the clip network. `ticks` has the scored ones.
    """

    def __init__(self) -> None:
        bits = 8 if any(map(cv2.checkHardwareSupport, VNNI)) else 16
        self._frame_network, self._clip_network = (load_network(f"spotter-{n}-{bits}") for n in ("frames", "clip"))
        self.ticks: deque[Tick] = deque(maxlen=HISTORY_TICKS)
        self.clip: deque[Tick] = deque(maxlen=LENGTH)
        self.unscored = self._still_ticks = 0
        self.features: deque[Future[np.ndarray]] = deque(maxlen=LENGTH)
        self._frame_thread, self._clip_thread = ThreadPoolExecutor(1, "frames"), ThreadPoolExecutor(1, "clip")
        self._running: tuple[list[Tick], int, Future[list[np.ndarray]]] | None = None
        self._input = np.zeros((1, 8, SIDE, SIDE), np.float32)  # The image and its change, each padded to 4 channels.
        self._last_frame: Frame | None = None
        self._blocks: np.ndarray | None = None

    @property
    def still(self) -> bool:
        return self._still_ticks > STILL_TICKS

    @property
    def idle(self) -> bool:
        return self.still and not self.unscored

    def add(self, frame: Frame, window: Window) -> None:
        """Make a tick of a frame, unless nothing has moved for a while."""
        image = window.crop(frame)
        self._detect_motion(image)
        if not self.still:
            same_window = self.clip and self.clip[-1].window is window
            previous = self.clip[-1].image if same_window else window.crop(self._last_frame or frame)
            self.clip.append(tick := Tick(frame.time, window, image))
            self.features.append(self._frame_thread.submit(self._run_frame, tick, previous))
            self._last_frame, self.unscored = frame, self.unscored + 1

    def run_clip(self, length: int) -> None:
        """Score the latest ticks, and wait for the result."""
        self.submit_clip(length)
        self._collect()

    def submit_clip(self, length: int) -> None:
        """Start to score the latest ticks. They are in `ticks` after the next call."""
        latest = slice(-max(length, self.unscored), None)
        future = self._clip_thread.submit(self._run_clip, list(self.features)[latest]) if self.unscored else None
        self._collect()
        self._running, self.unscored = (list(self.clip)[latest], self.unscored, future) if future else None, 0

    def _detect_motion(self, image: np.ndarray) -> None:
        """Compare with the last image that showed motion, at equal brightness so that a lamp's flicker is none."""
        blocks = cv2.resize(image, None, fx=1 / BLOCK_PX, fy=1 / BLOCK_PX, interpolation=cv2.INTER_AREA)
        self._still_ticks += 1
        if self._blocks is not None:
            change = np.maximum.reduce(cv2.split(cv2.absdiff(match_brightness(self._blocks, blocks), blocks)))
        if self._blocks is None or np.count_nonzero(change > MOTION_LEVELS) >= MOTION_BLOCKS:
            self._blocks, self._still_ticks = blocks, 0

    def _run_frame(self, tick: Tick, previous: np.ndarray) -> np.ndarray:
        self._input[:, :3] = to_blob(tick.image)
        np.subtract(self._input[:, :3], to_blob(previous), out=self._input[:, 4:7])
        self._frame_network.setInput(self._input)
        features, segmentation = self._frame_network.forward(["features", "pieces"])
        tick.segmentation = segmentation[0].copy()
        return features.copy()

    def _run_clip(self, features: Sequence[Future[np.ndarray]]) -> list[np.ndarray]:
        self._clip_network.setInput(np.concatenate([one.result() for one in features]))
        return [output.copy() for output in self._clip_network.forward(["logits", "places", "arms"])]

    def _collect(self) -> None:
        if self._running is None:
            return
        (ticks, new, future), self._running = self._running, None
        logits, positions, arms = future.result()
        for index, tick in enumerate(ticks):
            weight = math.prod(min(side, CONTEXT_TICKS) for side in (index + 1, len(ticks) - index)) ** 2
            tick.weight += weight
            share = weight / tick.weight
            tick.logits += share * (logits[index] - tick.logits)
            if share > 1 / 3:
                tick.positions, tick.arms = positions[index] @ (1, 1j), arms[index].copy()
        self.ticks += ticks[-new:]
