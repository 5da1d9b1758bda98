"""Reads the faces in a run of looks, each only when it has changed or is not yet read surely."""

import cmath
import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from referee.media import Frame
from referee.rules import Card
from referee.vision.geometry import as_array

from .card_classifier import CARD_MM, Reading, read_card
from .observation import CLEAR, FACE, Detection, Observation

#: A card that is half hidden by the hand that holds it scores little more than this.
LEAST_SCORE = 0.3
#: A face found this near an earlier one may be the same.
SAME_PLACE_MM = 14
#: A patch of this many pixels holds a card's drawing.
DRAWING_PX = 13
#: A drawing that correlates this well with an earlier look has not changed.
UNCHANGED = 0.93
#: Reading the same pixels more often than this tells nothing new.
TRIES = 3
#: No more faces are read in one look.
READINGS_A_LOOK = 2
#: A card that cannot be read is tried at this many angles.
TURNS = 6
#: A face is read again no sooner than this, and later with each try.
AGAIN_S = 0.06
#: One that is far out, or known and under an arm, is read no more often than this.
UNHURRIED_S = 0.9
#: Cards are flipped within this of the middle of the figures.
CENTRAL_MM = 300
#: Once so many cards running are mirrored, or are not, the camera is known to film them so.
SURE_OF_MIRROR = 3
#: So many places are remembered.
REMEMBERED = 40


@dataclass(eq=False)
class _Place:
    """Where a face lies. `known` is the card that was last read surely there: a second such reading confirms it."""

    at: complex
    patch: np.ndarray
    known: Card | None = None
    read_at: float = -math.inf
    turned_at: float = -math.inf
    reading: Reading | None = None
    """The last reading, unless the face has changed since."""
    tries: int = 0
    confirmed: bool = False

    def due(self, face: Detection, seen: Observation) -> bool:
        if self.confirmed or self.tries >= TRIES:
            return False
        unhurried = abs(face.at) > CENTRAL_MM or (self.known and not self.reading and seen.cover(face.at) > CLEAR)
        return seen.time - self.read_at > (UNHURRIED_S if unhurried else AGAIN_S * (1 + self.tries))


class FaceReader:
    def __init__(self) -> None:
        self._current: dict[Detection, _Place] = {}
        self._places: deque[_Place] = deque(maxlen=REMEMBERED)
        self._mirrored: deque[bool] = deque(maxlen=SURE_OF_MIRROR)

    def read(self, seen: Observation, frame: Frame) -> Observation:
        """The observation with a reading on each face that has one."""
        faces = {face: self._recall(face, seen) for face in seen.of(FACE, LEAST_SCORE)}
        # A card on its way is blurred, unless it has just landed.
        still = (face for face in faces if face.held < face.score or _lies_among(face, self._current))
        due = [face for face in still if faces[face].due(face, seen)]
        for face in sorted(due, key=lambda face: (faces[face].tries, abs(face.at)))[:READINGS_A_LOOK]:
            self._read(faces[face], face, seen, frame)
        self._current = faces
        read_faces = (replace(one, reading=faces[one].reading) if one in faces else one for one in seen.detections)
        return replace(seen, detections=tuple(read_faces))

    def _recall(self, face: Detection, seen: Observation) -> _Place:
        place = next((place for place in self._places if abs(place.at - face.at) < SAME_PLACE_MM), None)
        if place is None:
            self._places.appendleft(place := _Place(face.at, seen.patch(face.at, DRAWING_PX)))
        elif place not in self._current.values() or seen.likeness(place.patch, place.at) < UNCHANGED:
            place.at, place.patch = face.at, seen.patch(face.at, DRAWING_PX)
            place.reading, place.tries, place.confirmed = None, 0, False
        return place

    def _read(self, place: _Place, face: Detection, seen: Observation, frame: Frame) -> None:
        faces, unread = [face], place.reading is not None and not place.reading.sure
        if unread and face.score > CLEAR and abs(face.at) < CENTRAL_MM and seen.time - place.turned_at > UNHURRIED_S:
            place.turned_at, faces = seen.time, [face, *_turned(face, seen.squash)]
        outlines = (as_array([seen.to_pixels(corner) for corner in one.corners]) for one in faces)
        settled = len(self._mirrored) == SURE_OF_MIRROR and len(set(self._mirrored)) == 1
        reading = read_card(frame, *outlines, mirrored=self._mirrored[0] if settled else None)
        place.reading, place.read_at, place.tries = reading, seen.time, place.tries + 1
        if reading.sure:
            place.confirmed, place.known = place.known == reading.card, reading.card
            self._mirrored.append(cv2.contourArea(reading.corners, oriented=True) < 0)


def _lies_among(face: Detection, others: Iterable[Detection]) -> bool:
    return any(abs(other.at - face.at) < SAME_PLACE_MM for other in others)


def _turned(face: Detection, squash: float) -> Iterator[Detection]:
    """From low down a card can look square, and the finder cannot tell its length from its width."""
    for turn in (cmath.rect(face.scale / 2, math.pi * step / TURNS) for step in range(TURNS)):
        long, short = (complex(axis.real, axis.imag * squash) for axis in (turn * CARD_MM[1], -1j * turn * CARD_MM[0]))
        yield replace(face, axes=(long, short))
