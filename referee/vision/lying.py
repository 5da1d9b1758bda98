"""Follows the faces that lie on the table or are held still, and reads them."""

import cmath
import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from referee.media import Frame
from referee.rules import Card

from .detect.finder import CLEAR, FACE, Detection, Observation
from .detect.reader import CARD_MM, PLAUSIBLE, Reading, read_card
from .geometry import as_array, degrees_between

#: A card that is half hidden by the hand that holds it scores little more than this.
LEAST_SCORE = 0.3
#: A face that never scored this much was only hinted at.
HINTED = 0.42
#: A card found this near its last pose has not moved. One in or under a hand wavers twice as much.
STILL_MM, STILL_DEGREES = 11, 14
#: Nor has one whose drawing correlates this well with an earlier look.
SAME_DRAWING = 0.7
#: A card that cannot be read is tried at this many angles.
TURNS = 8
#: A card's drawing reaches this far from its centre.
DRAWING_MM = 25
#: One very sure reading of another card, or two fair ones, say that it was laid on top or uncovered.
DISSENT = 0.97
#: A card in plain sight may be missed for the first of these, and a new one under reaching arms for the second.
BLINK_S, HIDDEN_S = 0.3, 2.0


@dataclass(eq=False)
class Lying:
    """A face that stays in one place. It is `settled` once it is known whether it was flipped.

    `from_pile` says that a hand was at the pile just before it appeared, and `uncovered` that another lay there.
    `look` is the last in which nothing was over it.
    """

    face: Detection
    look: Observation
    since: float
    seen_at: float
    from_pile: bool
    uncovered: bool
    readings: list[Reading] = field(default_factory=list)
    score: float = 0.0
    dissent: float = 0.0
    disturbed: bool = False
    settled: bool = False

    @property
    def shown(self) -> float:
        return self.seen_at - self.since

    @property
    def reading(self) -> Reading | None:
        """The best reading of the card that the surest readings name, less sure as others were named."""
        votes: Counter[Card] = Counter()
        for reading in self.readings:
            votes[reading.card] += round(1000 * reading.confidence**8) + 1
        if not votes:
            return None
        ((card, most),) = votes.most_common(1)
        best = max((reading for reading in self.readings if reading.card == card), key=lambda r: r.confidence)
        return replace(best, confidence=best.confidence * most / votes.total())

    @property
    def card(self) -> Card | None:
        """The card, if it is read surely."""
        return reading.card if (reading := self.reading) and reading.sure else None

    def is_still(self, face: Detection, sighting: Observation) -> bool:
        """Whether a face in another look is this one, unmoved."""
        hidden = sighting.cover(face.at, DRAWING_MM) > CLEAR
        slack = 1 + max(self.face.held, face.held, hidden or self.disturbed)
        if abs(self.face.at - face.at) > STILL_MM * slack:
            return False
        turned = degrees_between(self.face.axes[0] ** 2, face.axes[0] ** 2) / 2
        return turned < STILL_DEGREES * slack or hidden or sighting.likeness(self.look, face.at) > SAME_DRAWING

    def count(self, *readings: Reading) -> None:
        """Keep the best few readings."""
        plausible = [reading for reading in (*self.readings, *readings) if reading.confidence >= PLAUSIBLE]
        self.readings = sorted(plausible, key=lambda reading: -reading.confidence)[:8]


def follow(
    before: list[Lying],
    sighting: Observation,
    frame: Frame,
    squash: float,
    from_pile: bool,
    matters: Callable[[Detection], bool],
) -> list[Lying]:
    """The faces after another look. Those in a place that `matters` are read with more care."""
    now, after = sighting.time, []
    for face in sighting.of(FACE, LEAST_SCORE):
        lying = next((lying for lying in before if lying.is_still(face, sighting)), None)
        if lying in after or (lying is None and max(face.score, face.held) < CLEAR):
            continue
        lying = lying and _reread(lying, face, sighting, frame, squash, matters(face))
        if lying is None:
            uncovered = any(old.settled and abs(old.face.at - face.at) < 2 * DRAWING_MM for old in before)
            lying = Lying(face, sighting, now, now, from_pile, uncovered)
        if lying.score < HINTED < CLEAR < face.score and not lying.settled:
            lying.since = now  # What was there until now was a shadow or a hand.
        lying.seen_at, lying.score = now, max(lying.score, face.score)
        if not lying.settled or lying.face.held > CLEAR:
            lying.face = face
        if sighting.cover(face.at, DRAWING_MM) > CLEAR:
            lying.disturbed = True
        elif not lying.disturbed:
            lying.look = sighting
        after.append(lying)
    visible, cards = [lying.face.at for lying in after], {lying.card for lying in after} - {None}
    for lying in (lying for lying in before if lying not in after):
        replaced = lying.card in cards or any(abs(at - lying.face.at) < DRAWING_MM for at in visible)
        hidden = sighting.cover(lying.face.at, DRAWING_MM) > 0.3 and lying.shown and not replaced
        if now - lying.seen_at < (_hidden_patience(lying) if hidden else BLINK_S):
            lying.disturbed = True
            after.append(lying)
    return after


def _hidden_patience(lying: Lying) -> float:
    """How long a face may go unseen under an arm."""
    if lying.settled:
        return math.inf
    return HIDDEN_S if lying.card else 3 * BLINK_S


def _reread(
    lying: Lying, face: Detection, sighting: Observation, frame: Frame, squash: float, matters: bool
) -> Lying | None:
    """Read a face that is in doubt, or that a hand has been over. Returns None if it has become another card."""
    known, covered = lying.card, sighting.cover(face.at, DRAWING_MM) > CLEAR
    if lying.settled and not (matters and (lying.disturbed or not known)):
        return lying
    reading = _read(
        frame, face, sighting, squash, thoroughly=matters and face.score > CLEAR and not (known and covered)
    )
    if known and reading.card != known and reading.confidence > CLEAR:
        lying.dissent += reading.confidence**4
        return lying if lying.dissent < DISSENT else None
    lying.count(reading)
    if reading.sure or not known:
        lying.disturbed, lying.dissent = False, 0
    return lying


def _read(frame: Frame, face: Detection, sighting: Observation, squash: float, thoroughly: bool) -> Reading:
    def outline(face: Detection) -> np.ndarray:
        return as_array([sighting.to_pixels(corner) for corner in face.corners])

    reading = read_card(frame, outline(face))
    if reading.sure or not thoroughly:
        return reading
    # From low down a card can look square, and the finder cannot tell its length from its width.
    turned = []
    for turn in (cmath.rect(face.scale / 2, math.pi * step / TURNS) for step in range(TURNS)):
        long, short = (complex(axis.real, axis.imag * squash) for axis in (turn * CARD_MM[1], -1j * turn * CARD_MM[0]))
        turned.append(outline(replace(face, axes=(long, short))))
    return max(reading, read_card(frame, *turned), key=lambda reading: reading.confidence)
