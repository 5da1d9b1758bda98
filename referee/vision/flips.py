"""Tells a newly flipped card from won cards that lie about, travel across the table or are uncovered."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from referee.media import Frame
from referee.rules import Card, Event, Flip, Removal

from .finder import BACK, CLEAR, FACE, HAND, Sighting, Thing
from .lying import HINTED, STILL_MM, Lying, follow
from .places import Place
from .scene import Scene

#: Cards are flipped within this of the pile, of the middle of the figures, or of where a recent one was flipped.
BY_PILE_MM, AMONG_FIGURES_MM, SAME_SPOT_MM = 175, 130, 55
#: With no pile in view, or in a raised hand, a flipped card is within this of the middle of the figures.
NO_PILE_MM = 260
#: Before a flip, a hand comes this near the pile within this time.
AT_PILE_MM, FLIPPING_S = 130, 1.6
#: Nobody answers sooner than this, so a face that shows for less is being shuffled, carried or put away.
SHOWN_S = 0.6
#: A face that cannot be read for this long is given up on.
UNREAD_S = 1.2
#: A card that is gone for this long has been taken away, and not just laid down or straightened.
GONE_S = 2.0


@dataclass
class _Round:
    """The card in play. Its flip is announced once it is read surely, or else when it goes."""

    at: float
    lying: Lying
    doubt: str | None
    there_at: float
    announced: bool = False


class Flips:
    def __init__(self, scene: Scene, places: list[Place]) -> None:
        self._scene, self._places = scene, places
        self._lying: list[Lying] = []
        self._round: _Round | None = None
        self._known: set[Card] = set()
        self._played: set[Card] = set()
        self._spots: deque[complex] = deque(maxlen=3)
        self._pile: Thing | None = None
        self._pile_touched = -math.inf
        self._began: float | None = None

    @property
    def in_play(self) -> bool:
        return self._round is not None or any(not lying.settled and self._central(lying.face) for lying in self._lying)

    @property
    def face(self) -> Thing | None:
        """The card in play."""
        return self._round.lying.face if self._round and self._round.lying in self._lying else None

    @property
    def anchors(self) -> list[Thing]:
        cards = [lying.face for lying in self._lying if lying.shown and lying.face.held < CLEAR]
        return cards + ([self._pile] if self._pile else [])

    @property
    def busy(self) -> bool:
        """Whether another look would help even if nothing moves: a card may be on its way, or is yet to be read."""
        waiting = (lying for lying in self._lying if not lying.settled and lying.from_pile and lying.score > CLEAR)
        drawn = self._round is None and self._scene.frames[-1].time - self._pile_touched < FLIPPING_S / 4
        return (
            self._pile is None
            or drawn
            or any(lying.shown < UNREAD_S and self._central(lying.face) for lying in waiting)
        )

    @property
    def spots(self) -> list[complex]:
        """Where a card would be drawn, flipped or taken away."""
        return [*self._spots, *(thing.at for thing in (self._pile, self.face) if thing)]

    def update(self, sighting: Sighting, frame: Frame) -> Iterator[Event]:
        self._began = sighting.time if self._began is None else self._began
        self._find_pile(sighting)
        from_pile = sighting.time - self._pile_touched < FLIPPING_S
        self._lying = follow(self._lying, sighting, frame, self._scene.table.squash, from_pile, self._central)
        for lying in self._lying:
            if not lying.settled and lying.shown:
                yield from self._consider(lying)
        if (current := self._round) is None:
            return
        if current.lying in self._lying:
            current.there_at = sighting.time
        if sighting.time - current.there_at > GONE_S:
            yield from self._remove(current)
        elif current.lying.card:
            yield from self._announce(current)

    def finish(self) -> Iterator[Event]:
        """The card in play is done with."""
        if self._round:
            yield from self._announce(self._round)
        self._round = None

    def _remove(self, current: _Round) -> Iterator[Event]:
        yield from self.finish()
        yield Removal(round(current.there_at, 3))

    def _find_pile(self, sighting: Sighting) -> None:
        backs = [back for back in sighting.of(BACK, CLEAR) if back.held < CLEAR]
        earlier = list(self._scene.sightings)[-2:-1]
        if not (self._pile and any(abs(back.at - self._pile.at) < STILL_MM / 2 for back in backs)):
            still = [back for back in backs if all(look.near(BACK, back.at, STILL_MM / 2) for look in earlier)]
            self._pile = min(still, key=lambda back: abs(back.at - (self._spots or [0])[-1]), default=self._pile)
        if (
            not self._pile
            or sighting.near(HAND, self._pile.at, AT_PILE_MM)
            or sighting.cover(self._pile.at, 40) > CLEAR
        ):
            self._pile_touched = sighting.time

    def _central(self, face: Thing) -> bool:
        distance = self._scene.table.distance
        by_pile = distance(face.at, self._pile.at) < BY_PILE_MM if self._pile else distance(face.at, 0) < NO_PILE_MM
        raised = face.held > CLEAR and abs(face.at) < NO_PILE_MM
        return by_pile or raised or self._on_spot(face) or distance(face.at, 0) < AMONG_FIGURES_MM

    def _on_spot(self, face: Thing) -> bool:
        return any(self._scene.table.distance(face.at, spot) < SAME_SPOT_MM for spot in self._spots)

    def _consider(self, lying: Lying) -> Iterator[Event]:
        """Decide what a still face is, if that can be told yet."""
        card, current = lying.card, self._round
        if current and self._continues(current, lying):
            lying.settled = True
            if self._central(lying.face):
                lying.count(*current.lying.readings)
                current.lying = lying
            elif lying.since >= current.there_at:
                yield from self._remove(current)
        elif not self._may_be_flipped(lying, card):
            lying.settled = card is not None or lying.shown > UNREAD_S
            if card:
                self._known.add(card)
        elif self._is_flipped(lying, card):
            yield from self.finish()
            lying.settled = True
            if lying.face.held < CLEAR:
                self._spots.append(lying.face.at)
            doubt = "This card has been flipped before." if card in self._played else None
            self._round = _Round(self._revealed_at(lying), lying, doubt, lying.seen_at)

    def _may_be_flipped(self, lying: Lying, card: Card | None) -> bool:
        """Whether a face is where a flipped one would be, and came as one would."""
        if lying.since == self._began:
            return self._central(lying.face) and self._opens(lying)
        if lying.uncovered and card in self._played:
            return False
        if (lying.uncovered and lying.face.held < CLEAR) or card in self._known:
            on_pile = self._pile is not None and abs(lying.face.at - self._pile.at) < SAME_SPOT_MM / 2
            return lying.from_pile and (self._on_spot(lying.face) or on_pile)
        return lying.from_pile and self._central(lying.face)

    def _is_flipped(self, lying: Lying, card: Card | None) -> bool:
        """A new card needs only to stay up. Any other needs a player to react to it, and an unread one may wait."""
        if lying.since == self._began and not card:
            return False
        if card and card not in self._known and lying.since != self._began:
            return lying.shown >= SHOWN_S
        if (current := self._round) and (current.lying.seen_at > lying.since or not card):
            return False
        rivals = (other for other in self._lying if not other.settled and self._may_be_flipped(other, other.card))
        if lying.score < HINTED or lying is not max(rivals, key=lambda other: other.score):
            return False
        answered = any(lying.since + SHOWN_S < place.missed_at < lying.seen_at + SHOWN_S for place in self._places)
        waited = lying.shown > UNREAD_S and lying.face.held > CLEAR and not card
        return lying.shown >= SHOWN_S / 2 and (answered or waited)

    def _opens(self, lying: Lying) -> bool:
        """Whether a face that was up when the recording began is the one nearest the pile."""
        pile = self._pile.at if self._pile else 0
        return lying is min(self._lying, key=lambda other: abs(other.face.at - pile)) and self._round is None

    def _continues(self, current: _Round, lying: Lying) -> bool:
        """Whether a face is the card in play, moved."""
        old, new = current.lying.reading, lying.reading
        if old and new and old.card == new.card:
            return True
        if not (current.lying.card and lying.card) and current.lying.is_still(lying.face, lying.look):
            return True
        vanished = current.lying.seen_at <= lying.since < current.lying.seen_at + GONE_S / 2
        return vanished and not current.lying.card and self._central(lying.face)

    def _revealed_at(self, lying: Lying) -> float:
        """The first frame that shows the face where it came to rest, if that is still at hand."""
        at = lying.since
        for frame in [frame for frame in self._scene.frames if lying.since - 0.4 < frame.time < lying.since][::-2]:
            look = self._scene.table.peer(frame, lying.face.at, 85)
            if not any(lying.is_still(face, look) for face in look.of(FACE)):
                break
            at = frame.time
        return at

    def _announce(self, current: _Round) -> Iterator[Event]:
        if current.announced:
            return
        current.announced, reading = True, current.lying.reading
        doubt, evidence = current.doubt, {}
        if reading:
            self._known.add(reading.card)
            self._played.add(reading.card)
            corners = reading.corners.round().astype(int).tolist()
            evidence = {"confidence": round(reading.confidence, 4), "corners": corners, "read_at": reading.time}
            doubt = doubt or ("The card is hard to read." if not reading.sure else None)
        if unseen := [place.figure for place in self._places if not place.trusted]:
            doubt = doubt or f"The {unseen[0]} is not clearly in view, so a grab of it might be missed."
        missing = frozenset(place.figure for place in self._places if place.away_at(current.at + SHOWN_S / 2))
        yield Flip(current.at, reading.card if reading else None, missing, doubt, evidence)
