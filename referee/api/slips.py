"""Notices the two usual slips of a program that feeds frames. Either leaves a game without rounds."""

import math

from referee.media import Frame
from referee.vision.detect.detector import SPANS_MM
from referee.vision.detect.observation import FACE
from referee.vision.detect.reader import read_card
from referee.vision.detect.survey import survey
from referee.vision.geometry import as_array

RGB = "The pictures seem to be in the order red, green, blue, so no card can be read. Feed picture[..., ::-1]."
NOT_SECONDS = "The frames are {:g} s apart, which is too far to see a grab. Give times in seconds, not milliseconds."

#: So many frames in a row, each this long after the last, are no camera's. Milliseconds at 240 a second step by 4.
SLOW_FRAMES, SLOW_S = 10, 2.0
#: Until a card has been read one way or the other, the colours are tested once in so many frames.
COLOUR_FRAMES = 45


class Slips:
    """Set `colours_known` once a card has been read."""

    def __init__(self) -> None:
        self.colours_known = False
        self._frames, self._slow_frames, self._time = 0, 0, math.inf

    def feed(self, frame: Frame) -> list[str]:
        """The warnings that are new."""
        step, self._time, self._frames = frame.time - self._time, frame.time, self._frames + 1
        if self._slow_frames <= SLOW_FRAMES:
            self._slow_frames = self._slow_frames + 1 if step > SLOW_S else 0
        if self._slow_frames == SLOW_FRAMES:
            self._slow_frames += 1
            return [NOT_SECONDS.format(round(step, 1))]
        if self.colours_known or self._frames % COLOUR_FRAMES:
            return []
        self.colours_known = _shows_a_card(Frame.from_picture(frame.picture()[..., ::-1]))
        return [RGB] * self.colours_known


def _shows_a_card(frame: Frame) -> bool:
    faces = (card for card in survey(frame, {}, SPANS_MM).cards if card.kind == FACE)
    return any(read_card(frame, as_array(face.corners)).sure for face in faces)
