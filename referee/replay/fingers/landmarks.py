"""Find the 21 landmarks of each hand in a picture, with MediaPipe."""

import importlib
import os
import sys
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Self

import cv2
import numpy as np

from referee.replay.fingers.hand_model import hand_model

WRIST, THUMB_TIP, INDEX_TIP, MIDDLE_KNUCKLE, MIDDLE_TIP = 0, 4, 8, 9, 12
INDEX_KNUCKLE, LITTLE_KNUCKLE = 5, 17
# From the wrist, the knuckles of a hand that is seen from above span more than this.
KNUCKLES_RADIANS = 0.4
# Two poses whose landmarks are closer than this on average, in hand diagonals, are one hand found twice.
SAME_HAND = 0.25
# MediaPipe imports these to plot and to record sound. They take most of a second, and the sound opens PortAudio.
UNUSED_MODULES = ("matplotlib", "matplotlib.pyplot", "mediapipe.tasks.python.audio")

_one_at_a_time = threading.RLock()  # Standard error and the table of modules belong to the whole process.


@dataclass(frozen=True, eq=False)
class HandPose:
    """A hand: `points` is (21, 2) float pixels in MediaPipe's order.

    `score` runs from 0.5 to 1. It is MediaPipe's confidence in left against right, the only one that it gives.
    """

    points: np.ndarray
    score: float

    @property
    def wrist(self) -> np.ndarray:
        """(2,) pixels."""
        return self.points[WRIST]

    @property
    def grip(self) -> np.ndarray:
        """(2,) pixels: where a held thing is, halfway from the thumb's tip to the index and middle tips."""
        return (self.points[THUMB_TIP] + self.points[[INDEX_TIP, MIDDLE_TIP]].mean(axis=0)) / 2

    @property
    def towards_arm(self) -> np.ndarray:
        """(2,) unit vector from the middle knuckle to the wrist."""
        vector = self.wrist - self.points[MIDDLE_KNUCKLE]
        return vector / (np.linalg.norm(vector) or 1.0)

    @property
    def side(self) -> float:
        """From 1 for a right hand that is palm down, to -1 for a left one. It is 0 for one that is seen edge on."""
        index, little = (complex(*self.points[knuckle] - self.wrist) for knuckle in (INDEX_KNUCKLE, LITTLE_KNUCKLE))
        return float(np.clip(np.angle(little * index.conjugate()) / KNUCKLES_RADIANS, -1, 1))


class Landmarker:
    """Finds hands in unrelated pictures. Close it, or use it in a `with` block."""

    def __init__(self, max_hands: int = 4) -> None:
        model = hand_model().read_bytes()  # MediaPipe cannot open every path on Windows.
        self._mediapipe = _import_mediapipe()
        tasks = self._mediapipe.tasks
        options = tasks.vision.HandLandmarkerOptions(tasks.BaseOptions(model_asset_buffer=model), num_hands=max_hands)
        with _native_log_hidden():
            self._task = tasks.vision.HandLandmarker.create_from_options(options)
            self._detect(np.zeros((16, 16, 3), np.uint8))  # Waits for the threads that load the networks, and log.
        self._has_found_a_hand = False
        self._release = weakref.finalize(self, _release, self._task)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._release()

    def find(self, bgr: np.ndarray) -> list[HandPose]:
        """The hands in an (h, w, 3) uint8 picture, the surest first."""
        if not self._release.alive:
            raise ValueError("the landmarker is closed")
        # MediaPipe logs one more warning, at the first hand.
        with nullcontext() if self._has_found_a_hand else _native_log_hidden():
            result = self._detect(bgr)
        self._has_found_a_hand |= bool(result.hand_landmarks)
        height, width = bgr.shape[:2]
        return distinct(
            [
                HandPose(np.array([(point.x * width, point.y * height) for point in points]), sides[0].score)
                for points, sides in zip(result.hand_landmarks, result.handedness, strict=True)
            ]
        )

    def _detect(self, bgr: np.ndarray) -> Any:
        rgb = cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)
        return self._task.detect(self._mediapipe.Image(self._mediapipe.ImageFormat.SRGB, rgb))


def distinct(poses: list[HandPose]) -> list[HandPose]:
    """The surest pose of each hand, the surest first."""
    kept: list[HandPose] = []
    for pose in sorted(poses, key=lambda pose: -pose.score):
        if not any(_same_hand(pose, other) for other in kept):
            kept.append(pose)
    return kept


def _same_hand(one: HandPose, other: HandPose) -> bool:
    diagonal = max(float(np.linalg.norm(np.ptp(pose.points, axis=0))) for pose in (one, other))
    return bool(np.linalg.norm(one.points - other.points, axis=1).mean() < SAME_HAND * diagonal)


def _release(task: Any) -> None:
    try:
        task.close()
    except RuntimeError:  # Python is exiting, and has stopped the thread that MediaPipe calls its library on.
        task._handle = None  # Or its destructor would try again, and print a traceback.


def _import_mediapipe() -> ModuleType:
    """Import MediaPipe, putting off the modules that we do not use until somebody does."""
    with _one_at_a_time:
        deferred = {name: _deferred(name) for name in UNUSED_MODULES if name not in sys.modules}
        for name, module in deferred.items():
            parent, _, child = name.rpartition(".")
            if parent in deferred:
                setattr(deferred[parent], child, module)
        sys.modules.update(deferred)
        try:
            return importlib.import_module("mediapipe")
        finally:
            for name in deferred:
                del sys.modules[name]


def _deferred(name: str) -> ModuleType:
    """A stand-in that imports the real module when it is first asked for something."""

    def forward(attribute: str) -> Any:
        if sys.modules.get(name) is module:
            raise AttributeError(attribute)
        return getattr(importlib.import_module(name), attribute)

    module = ModuleType(name)
    vars(module)["__getattr__"] = forward
    return module


@contextmanager
def _native_log_hidden() -> Iterator[None]:
    """Discard what is written to the standard error descriptor. MediaPipe's native log has no switch.

    A Windows console is left alone: writing to it fails meanwhile, which would end a progress bar's thread.
    """
    if sys.platform == "win32" and os.isatty(2):
        yield
        return
    with _one_at_a_time, open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        original = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(original, 2)
            os.close(original)
