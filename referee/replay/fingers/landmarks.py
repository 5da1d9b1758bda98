"""Find the 21 landmarks of each hand in an image, with MediaPipe."""

import pickle
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import cv2
import numpy as np

from referee.errors import InputError

from .downloads import OFFLINE_RELEASE, hand_model, library_folder

WORKER = Path(__file__).with_name("worker.py")
WRIST, THUMB_TIP, INDEX_TIP, MIDDLE_KNUCKLE, MIDDLE_TIP = 0, 4, 8, 9, 12
INDEX_KNUCKLE, LITTLE_KNUCKLE = 5, 17
#: Seen from the wrist, the knuckles of a flat hand span more than this angle.
KNUCKLES_RADIANS = 0.4
#: Two poses whose landmarks are closer than this on average, in hand diagonals, are one hand found twice.
SAME_HAND = 0.25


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
    """Finds hands in unrelated images, for the length of a `with` block. Raises InputError if MediaPipe cannot run."""

    def __init__(self, max_hands: int = 4) -> None:
        folder = library_folder()
        command = [sys.executable, "-P", WORKER, hand_model(), max_hands, OFFLINE_RELEASE, *filter(None, [folder])]
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        pipe = subprocess.PIPE
        self._worker: Any = subprocess.Popen(list(map(str, command)), stdin=pipe, stdout=pipe, stderr=self._log)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError), self._log, self._worker:
            self._worker.kill()

    def find(self, bgr: np.ndarray) -> list[HandPose]:
        """The hands in an (h, w, 3) uint8 image, the most confident first."""
        try:
            pickle.dump(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), self._worker.stdin)
            self._worker.stdin.flush()
            hands = pickle.load(self._worker.stdout)
        except (OSError, EOFError):
            status = self._worker.wait()
            self._log.seek(0)
            cause = self._log.read().decode(errors="replace").strip().rpartition("\n")[2] or f"status {status}"
            raise InputError(f"MediaPipe cannot run here ({cause}).") from None
        return distinct([HandPose(np.array(points) * bgr.shape[1::-1], score) for points, score in hands])


def distinct(poses: list[HandPose]) -> list[HandPose]:
    """Non-maximum suppression: the most confident pose of each hand, in order of confidence."""
    kept: list[HandPose] = []
    for pose in sorted(poses, key=lambda pose: -pose.score):
        if not any(_same_hand(pose, other) for other in kept):
            kept.append(pose)
    return kept


def _same_hand(one: HandPose, other: HandPose) -> bool:
    diagonal = max(float(np.linalg.norm(np.ptp(pose.points, axis=0))) for pose in (one, other))
    return bool(np.linalg.norm(one.points - other.points, axis=1).mean() < SAME_HAND * diagonal)
