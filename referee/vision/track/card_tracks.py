"""Follows the faces that lie on the table or are held still, pools their readings, and knows where the pile is."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from referee.rules import ALL_CARDS, Card
from referee.vision.detect.faces import LEAST_SCORE
from referee.vision.detect.observation import BACK, CLEAR, FACE, UNCOVERED, Detection, Observation
from referee.vision.detect.reader import PLAUSIBLE, Reading

#: A face found this near its last place is the same one, perhaps nudged.
SAME_PLACE_MM = 24
#: A card's drawing reaches this far from its centre.
DRAWING_MM = 25
#: A card in plain sight may be missed for this long.
BLINK_S = 0.25
#: A pile that is found this near its last place has not moved.
STILL_MM = 6
#: Readings are pooled with weights of their confidence to this power, so that a plain view outvotes many poor ones.
PLAINNESS = 8
#: The reader's doubt that a face is any card of ours counts only this much, since it lies in a game of ours.
FOREIGN = 0.3
#: A face that was read surely is taken for another card on two sure readings, or on one this sure. Fingers mislead.
OTHER_CARD = 0.95


@dataclass(eq=False)
class CardTrack:
    """A face that stays in one place. `unseen_at` is the last look that showed that place without it."""

    face: Detection
    since: float
    seen_at: float
    unseen_at: float
    over: "CardTrack | None" = None
    """The face that lay there before."""
    gone_at: float = math.inf
    confirmed_at: float = -math.inf
    """The last look in which it was surely still this card."""
    looks: int = 0
    score: float = 0.0
    held: float = 0.0
    sure_readings: int = 0
    reading: Reading | None = None
    """Its plainest reading, with the card and the confidence of them all."""
    _known: Card | None = None
    """What it has been read surely as. Poor readings of a card that is laid over it must not wear that away."""
    _disputed: Reading | None = None
    """The last reading, if that was surely of another card."""
    _pooled: np.ndarray = field(default_factory=lambda: np.zeros(len(ALL_CARDS) + 1))
    _read_at: float = -math.inf

    @property
    def card(self) -> Card | None:
        """The card, if it is read surely."""
        return self.reading.card if self.reading and self.reading.sure else None

    def is_other(self, face: Detection) -> bool:
        new = face.reading
        if not (self._known and new and new.sure and new.card != self._known):
            return False
        again = self._disputed is not None and self._disputed.card == new.card and self._disputed.time < new.time
        return again or new.confidence > OTHER_CARD

    def see(self, face: Detection, time: float) -> None:
        self.face, self.seen_at, self.looks, self.score = face, time, self.looks + 1, max(self.score, face.score)
        self.held += (face.held - self.held) / min(self.looks, 6)
        new = face.reading
        if new and self._known and new.card != self._known and self.sure_readings > 1:
            self._disputed = new if new.sure else self._disputed
        elif new and new.time > self._read_at and new.confidence >= PLAUSIBLE:
            self._read_at, self.sure_readings = new.time, self.sure_readings + new.sure
            ours = new.probabilities.sum()
            self._pooled += new.confidence**PLAINNESS * np.append(new.probabilities, ours + FOREIGN * (1 - ours))
            best = int(self._pooled[:-1].argmax())
            plainest = self.reading if self.card == ALL_CARDS[best] and self.reading else new
            self.reading = replace(plainest, card=ALL_CARDS[best], confidence=self._pooled[best] / self._pooled[-1])
            self._known, self._disputed = self.card or self._known, None
        if new and new.sure and new.card == self.card:
            self.confirmed_at = time


class Cards:
    def __init__(self) -> None:
        self.lying: list[CardTrack] = []
        self.pile: complex | None = None
        self._backs: list[complex] = []

    def update(self, seen: Observation, earlier: list[Observation]) -> list[CardTrack]:
        """Returns the tracks that begin with this look. `earlier` are the recent looks, latest last."""
        self._follow_pile(seen)
        now, begun = seen.time, []
        for face in seen.of(FACE, LEAST_SCORE):
            # A face that is half hidden seems to lie further from the arm.
            reach = SAME_PLACE_MM * (1 + seen.cover(face.at, DRAWING_MM) / 2)
            near = [track for track in self.lying if abs(track.face.at - face.at) < reach]
            if any(track.seen_at == now for track in near):
                continue
            track = min(near, key=lambda track: abs(track.face.at - face.at), default=None)
            if track is None or track.is_other(face):
                track = self._begin(face, now, earlier)
                begun.append(track)
            track.see(face, now)
        shown = [track for track in self.lying if track.seen_at == now]
        for track in (track for track in self.lying if track.seen_at < now):
            replaced = any(
                abs(other.face.at - track.face.at) < 1.5 * DRAWING_MM or (track.card and other.card == track.card)
                for other in shown
                if other.card or not track.card
            )
            bare = seen.cover(track.face.at, DRAWING_MM) < UNCOVERED or (track.looks < 3 and not track.card)
            if replaced or (bare and now - track.seen_at > BLINK_S):
                track.gone_at = now
        self.lying = [track for track in self.lying if track.gone_at > now]
        return begun

    def _begin(self, face: Detection, now: float, earlier: list[Observation]) -> CardTrack:
        over = next((track for track in self.lying if abs(track.face.at - face.at) < 1.5 * DRAWING_MM), None)
        bare = (seen.time for seen in reversed(earlier) if seen.cover(face.at, DRAWING_MM / 2) < UNCOVERED)
        unseen_at = next(bare, earlier[0].time if earlier else now)
        if over and over.card:
            unseen_at = min(over.confirmed_at, now)
        self.lying.append(CardTrack(face, now, now, unseen_at, over and replace(over, over=None)))
        return self.lying[-1]

    def _follow_pile(self, seen: Observation) -> None:
        backs = [back.at for back in seen.of(BACK, CLEAR) if back.held < CLEAR]
        still = [at for at in backs if any(abs(at - before) < STILL_MM for before in self._backs)]
        if self.pile is None or all(abs(at - self.pile) > STILL_MM for at in backs):
            self.pile = min(still if self.pile else backs, key=abs, default=self.pile)
        self._backs = backs
