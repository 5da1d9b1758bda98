"""Follows the faces that lie on the table or are held still, and reads them."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from referee.media import Frame
from referee.rules import Card

from .cards import PLAUSIBLE, Reading, read_card
from .finder import CLEAR, FACE, Sighting, Thing
from .geometry import as_array, degrees_between

#: A card that is half hidden by the hand that holds it scores little more than this.
LEAST_SCORE = 0.3
#: A card found this near its last pose has not moved. One in a hand wavers twice as much.
STILL_MM, STILL_DEGREES = 11, 14
#: A card's drawing reaches this far from its centre.
DRAWING_MM = 25
#: A card in plain sight may be missed for this long.
BLINK_S = 0.3


@dataclass(eq=False)
class Lying:
    """A face that stays in one place. It is `settled` once it is known whether it was flipped.

    `from_pile` says that a hand was at the pile just before it appeared, and `uncovered` that another lay there.
    """

    face: Thing
    since: float
    seen_at: float
    from_pile: bool
    uncovered: bool
    readings: list[Reading] = field(default_factory=list)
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

    def count(self, *readings: Reading) -> None:
        """Keep the best few readings."""
        plausible = [reading for reading in (*self.readings, *readings) if reading.confidence >= PLAUSIBLE]
        self.readings = sorted(plausible, key=lambda reading: -reading.confidence)[:8]


def follow(
    before: list[Lying], sighting: Sighting, frame: Frame, from_pile: bool, matters: Callable[[Lying], bool]
) -> list[Lying]:
    """The faces after another look. One is read while it `matters` and is in doubt, and after a hand was over it."""
    now, after = sighting.time, []
    for face in sighting.of(FACE, LEAST_SCORE):
        lying = next((lying for lying in before if same_pose(lying.face, face)), None)
        if lying in after:
            continue
        covered = sighting.cover(face.at, DRAWING_MM) > CLEAR
        readings = []
        if lying and ((lying.disturbed and not covered) or (matters(lying) and not (lying.settled and lying.card))):
            readings = [read_card(frame, as_array([sighting.to_pixels(corner) for corner in face.corners]))]
            if lying.card and readings[0].sure and readings[0].card != lying.card:
                lying = None  # Another card was laid squarely on it, or taken off it.
        if lying is None:
            uncovered = any(old.settled and abs(old.face.at - face.at) < 2 * DRAWING_MM for old in before)
            lying = Lying(face, now, now, from_pile, uncovered)
        lying.count(*readings)
        lying.seen_at, lying.disturbed = now, covered
        if not lying.settled or face.held > CLEAR:
            lying.face = face
        after.append(lying)
    visible = [lying.face.at for lying in after]
    for lying in (lying for lying in before if lying not in after):
        replaced = any(abs(at - lying.face.at) < DRAWING_MM for at in visible)
        hidden = sighting.cover(lying.face.at, DRAWING_MM) > 0.3 and lying.shown and not replaced
        if hidden or now - lying.seen_at < BLINK_S:
            lying.disturbed = True
            after.append(lying)
    return after


def same_pose(one: Thing, other: Thing) -> bool:
    slack = 1 + max(one.held, other.held)
    turned = degrees_between(one.axes[0] ** 2, other.axes[0] ** 2) / 2
    return abs(one.at - other.at) < STILL_MM * slack and turned < STILL_DEGREES * slack
