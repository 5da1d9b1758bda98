"""Tracks the face-up cards, so that the classifier runs only on a face that has changed or is not yet read surely."""

import cmath
import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from referee.media import Frame
from referee.rules import Card
from referee.vision.geometry import as_array

from .card_classifier import CARD_MM, Reading, read_card
from .observation import FACE, LIKELY, Detection, Observation

#: A card that is half hidden by the hand that holds it scores little more than this.
MIN_FACE_SCORE = 0.3
#: A face this near a track continues it.
MATCH_MM = 14
#: A patch of this size holds a card's drawing, which has not changed if it correlates this well with the last.
DRAWING_PX, MIN_CORRELATION = 13, 0.93
#: Classifying the same pixels more often than this tells nothing new.
MAX_TRIES = 3
MAX_READINGS_PER_FRAME, MAX_TRACKS = 2, 40
#: A card that cannot be read is tried at this many angles.
ROTATIONS = 6
#: The least wait between two readings of a face, which grows with each try.
RETRY_S = 0.06
#: The wait for a face that is far from where cards are flipped, or is already known and under an arm.
SLOW_RETRY_S = 0.9
#: Cards are flipped within this of the centre of the figures.
FLIP_RADIUS_MM = 300
#: Once so many readings in a row agree on whether the video is mirrored, the other way is no longer tried.
MIRROR_VOTES = 3


@dataclass(eq=False)
class _Track:
    """A face that lies still. `card` is its last sure reading's, which a second sure reading makes `confirmed`."""

    at: complex
    patch: np.ndarray
    card: Card | None = None
    read_at: float = -math.inf
    rotated_at: float = -math.inf
    reading: Reading | None = None
    """The last reading, unless the face has changed since."""
    tries: int = 0
    confirmed: bool = False

    def is_due(self, face: Detection, seen: Observation) -> bool:
        if self.confirmed or self.tries >= MAX_TRIES:
            return False
        slow = abs(face.at) > FLIP_RADIUS_MM or (self.card and not self.reading and seen.occlusion(face.at) > LIKELY)
        return seen.time - self.read_at > (SLOW_RETRY_S if slow else RETRY_S * (1 + self.tries))

    def has_changed(self, seen: Observation) -> bool:
        correlation = cv2.matchTemplate(seen.patch(self.at, DRAWING_PX + 2), self.patch, cv2.TM_CCOEFF_NORMED)
        return bool(correlation.max() < MIN_CORRELATION)


class CardTracker:
    def __init__(self) -> None:
        self._previous: dict[Detection, _Track] = {}
        self._tracks: deque[_Track] = deque(maxlen=MAX_TRACKS)
        self._mirrored: deque[bool] = deque(maxlen=MIRROR_VOTES)

    def classify(self, seen: Observation, frame: Frame) -> None:
        """Set the `reading` of the faces in an observation, which is in the table's millimetres."""
        tracks = {face: self._match(face, seen) for face in seen.of(FACE, MIN_FACE_SCORE)}
        # A card in a hand is blurred, unless it has stopped.
        still = (f for f in tracks if f.held < f.score or any(abs(old.at - f.at) < MATCH_MM for old in self._previous))
        due = [face for face in still if tracks[face].is_due(face, seen)]
        for face in sorted(due, key=lambda face: (tracks[face].tries, abs(face.at)))[:MAX_READINGS_PER_FRAME]:
            self._read(tracks[face], face, seen, frame)
        for face, track in tracks.items():
            face.reading = track.reading
        self._previous = tracks

    def _match(self, face: Detection, seen: Observation) -> _Track:
        track = next((track for track in self._tracks if abs(track.at - face.at) < MATCH_MM), None)
        if track is None:
            self._tracks.appendleft(track := _Track(face.at, seen.patch(face.at, DRAWING_PX)))
        elif track not in self._previous.values() or track.has_changed(seen):
            track.at, track.patch = face.at, seen.patch(face.at, DRAWING_PX)
            track.reading, track.tries, track.confirmed = None, 0, False
        return track

    def _read(self, track: _Track, face: Detection, seen: Observation, frame: Frame) -> None:
        faces, failed, now = [face], track.reading is not None and not track.reading.sure, seen.time
        if failed and face.score > LIKELY and abs(face.at) < FLIP_RADIUS_MM and now - track.rotated_at > SLOW_RETRY_S:
            track.rotated_at, faces = now, [face, *_rotations(face, seen.cos_tilt)]
        outlines = (as_array([seen.to_pixels(corner) for corner in one.corners]) for one in faces)
        unanimous = len(self._mirrored) == MIRROR_VOTES and len(set(self._mirrored)) == 1
        reading = read_card(frame, *outlines, mirrored=self._mirrored[0] if unanimous else None)
        track.reading, track.read_at, track.tries = reading, now, track.tries + 1
        if reading.sure:
            track.confirmed, track.card = track.card == reading.card, reading.card
            self._mirrored.append(cv2.contourArea(reading.corners, oriented=True) < 0)


def _rotations(face: Detection, cos_tilt: float) -> Iterator[Detection]:
    """From a low camera a card can look square, so that the detector cannot tell its length from its width."""
    for way in (cmath.rect(face.scale / 2, math.pi * step / ROTATIONS) for step in range(ROTATIONS)):
        long, short = (complex(axis.real, axis.imag * cos_tilt) for axis in (way * CARD_MM[1], -1j * way * CARD_MM[0]))
        yield replace(face, axes=(long, short))
