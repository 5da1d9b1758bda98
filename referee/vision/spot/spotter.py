"""Runs the spotter: its first part on each tick as it comes, and its second on overlapping clips of the latest."""

import math
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

import cv2
import numpy as np

from referee.media import Frame
from referee.rules import Figure
from referee.vision.detect.observation import Detection
from referee.vision.inference import as_input, load

from .outputs import BEARINGS, CELLS, LENGTH, RATE, SEAT, SIDE, TOKENS
from .window import Window, blocks_of, moved

#: OpenCV's number for the AVX-VNNI and AVX-512 VNNI instructions. With either, 8 bits take half the time of floating
#: point. Without, they take twice the time.
VNNI = (28, 261)
#: So many ticks are kept, which reaches back to the latest grip that can still be called.
KEPT_TICKS = 14 * RATE
#: After so many ticks without motion, ticks are skipped until something moves.
STILL_TICKS = 5
#: A clip's say in a tick's outputs grows with the ticks that it has on either side, up to so many.
CONTEXT_TICKS = 16


@dataclass(eq=False)
class Tick:
    """One picture of the window, and the spotter's outputs for it, averaged over the clips that have held it."""

    time: float
    window: Window
    picture: np.ndarray
    classes: np.ndarray = field(init=False)
    """(CLASSES, CELLS, CELLS) logits."""
    logits: np.ndarray = field(default_factory=lambda: np.zeros((TOKENS, SEAT.stop), np.float32))
    places: np.ndarray = field(default_factory=lambda: np.zeros((TOKENS, 2), complex))
    """Where each token's thing is, and where it last stood, as fractions of the window."""
    arms: np.ndarray = field(default_factory=lambda: np.zeros((1 + BEARINGS, CELLS // 2, CELLS // 2), np.float32))
    """Logits that the arm in each cell holds a figure, and of its seat's bearing."""
    weight: float = 0.0
    hands_at: dict[Figure, list[Detection]] = field(default_factory=dict)
    """The finder's hands around each figure that it has been asked about."""

    def place(self, token: int, origin: bool = False) -> complex:
        """In the frame's pixels."""
        return self.window.pixel(complex(self.places[token, int(origin)]))


class Spotter:
    """`ticks` are those that have been read. `unread` counts the later ones. The network has its own thread."""

    def __init__(self) -> None:
        bits = 8 if any(map(cv2.checkHardwareSupport, VNNI)) else 16
        self._frames, self._clip = load(f"spotter-frames-{bits}"), load(f"spotter-clip-{bits}")
        self.ticks: deque[Tick] = deque(maxlen=KEPT_TICKS)
        self.unread = 0
        self._latest: deque[tuple[Tick, Future[np.ndarray]]] = deque(maxlen=LENGTH)
        self._thread = ThreadPoolExecutor(1, "spotter")
        self._begun: tuple[Sequence[Tick], int, Future[Sequence[np.ndarray]]] | None = None
        self._input = np.zeros((1, 8, SIDE, SIDE), np.float32)  # The picture and its change, each padded to 4 channels.
        self._last: tuple[Frame, Window] | None = None
        self._moved: np.ndarray | None = None
        self._still_ticks = 0

    @property
    def still(self) -> bool:
        return self._still_ticks > STILL_TICKS

    @property
    def latest_at(self) -> float:
        return self._latest[-1][0].time

    @property
    def has_a_clip(self) -> bool:
        return len(self._latest) == LENGTH

    def add(self, frame: Frame, window: Window) -> None:
        """Make a tick of a frame, unless the table has been at rest for a while."""
        picture = window.crop(frame)
        blocks, (last_frame, last_window) = blocks_of(picture), self._last or (frame, None)
        self._still_ticks += 1
        if self._moved is None or moved(self._moved, blocks):
            self._moved, self._still_ticks = blocks, 0
        if self.still:
            return
        tick, self._last = Tick(frame.time, window, picture), (frame, window)
        before = self._latest[-1][0].picture if window is last_window else window.crop(last_frame)
        self._latest.append((tick, self._thread.submit(self._features, tick, before)))
        self.unread += 1

    def read(self, length: int = LENGTH) -> None:
        """Read the latest ticks, and wait for it."""
        self.begin(length)
        self._collect()

    def begin(self, length: int = LENGTH) -> None:
        """Begin to read the latest ticks. They are in `ticks` after the next call."""
        begun = None
        if self.unread:
            ticks, features = zip(*list(self._latest)[-max(length, self.unread) :], strict=True)
            begun = ticks, self.unread, self._thread.submit(self._outputs, features)
        self._collect()
        self._begun, self.unread = begun, 0

    def _features(self, tick: Tick, before: np.ndarray) -> np.ndarray:
        self._input[:, :3] = as_input(tick.picture)
        np.subtract(self._input[:, :3], as_input(before), out=self._input[:, 4:7])
        self._frames.setInput(self._input)
        features, classes = self._frames.forward(["features", "pieces"])
        tick.classes = classes[0].copy()
        return features.copy()

    def _outputs(self, features: Sequence[Future[np.ndarray]]) -> Sequence[np.ndarray]:
        self._clip.setInput(np.concatenate([one.result() for one in features]))
        return [output.copy() for output in self._clip.forward(["logits", "places", "arms"])]

    def _collect(self) -> None:
        if self._begun is None:
            return
        (ticks, new, outputs), self._begun = self._begun, None
        logits, places, arms = outputs.result()
        for index, tick in enumerate(ticks):
            weight = math.prod(min(side, CONTEXT_TICKS) for side in (index + 1, len(ticks) - index)) ** 2
            tick.weight += weight
            share = weight / tick.weight
            tick.logits += share * (logits[index] - tick.logits)
            if share > 1 / 3:
                tick.places, tick.arms = places[index] @ (1, 1j), arms[index].copy()
        self.ticks += ticks[-new:]
