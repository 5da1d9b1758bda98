"""Tells a newly flipped card from won cards that lie about, travel across the table or are uncovered."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from referee.media import Frame
from referee.rules import Card, Event, Flip, Removal

from .finder import CLEAR, FACE, Sighting, Thing
from .layout import Layout
from .lying import DRAWING_MM, HINTED, Lying, follow
from .places import Place
from .scene import Scene

#: Before a flip, a hand is at the pile within this time.
FLIPPING_S = 1.6
#: Nobody answers sooner than this, so a face that shows for less is being shuffled, carried or put away.
SHOWN_S = 0.6
#: A face that cannot be read for this long is given up on.
UNREAD_S = 1.2
#: A card that is gone for this long has been taken away, and not just laid down or straightened.
GONE_S = 2.0
#: Players seldom think longer than this.
THINKING_S = 6.0
#: No round is over this soon after its flip.
SHORTEST_ROUND_S = 2.0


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
        self._scene, self._places, self._layout = scene, places, Layout(scene)
        self._lying: list[Lying] = []
        self._round: _Round | None = None
        self._known: set[Card] = set()
        self._played: set[Card] = set()
        self._undecided: dict[Card, Lying] = {}
        self._began: float | None = None
        self._played_until = -math.inf

    @property
    def in_play(self) -> bool:
        central = self._layout.central
        waiting = any(central(lying.face) or self._astray(lying) for lying in self._unsettled)
        return self._round is not None or waiting or self._drawn_before(self._scene.frames[-1].time) is not None

    @property
    def face(self) -> Thing | None:
        """The card in play."""
        return self._round.lying.face if self._round and self._round.lying in self._lying else None

    @property
    def anchors(self) -> list[Thing]:
        cards = [lying.face for lying in self._lying if lying.shown and lying.face.held < CLEAR]
        return cards + ([self._layout.pile] if self._layout.pile else [])

    @property
    def busy(self) -> bool:
        """Whether another look would help even if nothing moves: a card may be on its way, or is yet to be read."""
        layout = self._layout
        waiting = (lying for lying in self._unsettled if lying.from_pile and lying.score > CLEAR)
        drawn = self._round is None and self._scene.frames[-1].time - layout.touched < FLIPPING_S / 4
        return (
            layout.pile is None
            or drawn
            or any(lying.shown < UNREAD_S and layout.central(lying.face) for lying in waiting)
        )

    @property
    def spots(self) -> list[complex]:
        """Where a card would be drawn, flipped or taken away."""
        return [*self._layout.spots, *(thing.at for thing in (self._layout.pile, self.face) if thing)]

    @property
    def _unsettled(self) -> list[Lying]:
        return [lying for lying in self._lying if not lying.settled]

    def update(self, sighting: Sighting, frame: Frame) -> Iterator[Event]:
        layout = self._layout
        self._began = sighting.time if self._began is None else self._began
        layout.update(sighting)
        from_pile = sighting.time - layout.touched < FLIPPING_S
        self._lying = follow(self._lying, sighting, frame, self._scene.table.squash, from_pile, layout.central)
        for lying in self._lying:
            if lying.since == sighting.time and self._hidden_so_far(lying):
                lying.since = self._scene.sightings[0].time
            if not lying.settled and lying.shown:
                yield from self._consider(lying)
            elif lying.settled and lying.shown > UNREAD_S and not (self._round and self._round.lying is lying):
                layout.add_stack(lying.face)
                self._known |= {lying.card} if lying.card else set()
        if (current := self._round) is None:
            yield from self._unseen(sighting.time)
            return
        if current.lying in self._lying:
            current.there_at, self._played_until = sighting.time, current.lying.seen_at
        if sighting.time - current.there_at > GONE_S:
            yield from self._remove(current)
        elif current.lying.card:
            yield from self._announce(current)

    def finish(self) -> Iterator[Event]:
        """The card in play is done with."""
        if self._round:
            yield from self._announce(self._round)
        self._round = None

    def _drawn_before(self, time: float) -> float | None:
        """When a hand last stopped at the pile, if a card that it drew could be answered at this time."""
        earliest = max(time - THINKING_S, self._played_until + GONE_S / 2)
        return max((at for at in self._layout.draws if earliest < at < time - SHOWN_S), default=None)

    def _unseen(self, now: float) -> Iterator[Event]:
        """A figure is grabbed after a card was drawn, but no face has shown: it may lie behind something."""
        grabs = [at for at in self._scene.last_grabs.values() if at > self._played_until]
        if grabs and now - min(grabs) > UNREAD_S and (drawn := self._drawn_before(min(grabs))) is not None:
            self._played_until = now + GONE_S / 2
            yield Flip(drawn, None, doubt="A figure was taken, but no card was seen. Flip cards where they show.")
            yield Removal(round(now, 3))

    def _remove(self, current: _Round) -> Iterator[Event]:
        yield from self.finish()
        yield Removal(round(current.there_at, 3))

    def _consider(self, lying: Lying) -> Iterator[Event]:
        """Decide what a still face is, if that can be told yet."""
        card, current, layout = lying.card, self._round, self._layout
        if card:
            self._date(lying, card)
        if current and self._continues(current, lying):
            lying.settled = True
            if layout.central(lying.face) and not layout.on_stack(lying.face):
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
            doubt = "This card has been flipped before." if card in self._played else None
            if self._astray(lying):
                doubt = "This card is far from the pile. Was it flipped?"
            if lying.face.held < CLEAR:
                layout.spots.append(lying.face.at)
            self._round = _Round(self._revealed_at(lying), lying, doubt, lying.seen_at)

    def _hidden_so_far(self, lying: Lying) -> bool:
        """Whether an arm has been over a new face's place since the recording began, so it may always have been up."""
        *looks, _ = self._scene.sightings
        early = len(looks) > 2 and looks[0].time == self._began
        return early and all(look.cover(lying.face.at, DRAWING_MM) > CLEAR for look in looks)

    def _date(self, lying: Lying, card: Card) -> None:
        """A face that was only nudged, or had a hand pass over it, has been up since it was first seen."""
        before = self._undecided.get(card, lying)
        near = abs(before.face.at - lying.face.at) < 0.5 * abs(lying.face.axes[0])
        if near and not before.settled and lying.since - before.seen_at < UNREAD_S:
            lying.since, lying.from_pile = min(lying.since, before.since), lying.from_pile or before.from_pile
        self._undecided[card] = lying

    def _may_be_flipped(self, lying: Lying, card: Card | None) -> bool:
        """Whether a face is where a flipped one would be, and came as one would."""
        layout, face = self._layout, lying.face
        if lying.since == self._began:
            return layout.central(face) and self._opens(lying)
        if (lying.uncovered and card in self._played) or self._upstaged(lying):
            return False
        if (lying.uncovered and face.held < CLEAR) or card in self._known:
            return lying.from_pile and layout.on_spot(face)
        return layout.on_spot(face) or (lying.from_pile and layout.central(face)) or self._astray(lying)

    def _astray(self, lying: Lying) -> bool:
        """Whether a face came from the pile between rounds, but to an unusual place."""
        layout, face = self._layout, lying.face
        unusual = layout.in_reach(face) and not layout.central(face) and not layout.on_stack(face)
        return unusual and lying.from_pile and lying.card is not None and lying.since > self._played_until

    def _upstaged(self, lying: Lying) -> bool:
        """Whether a card that is nearer the pile was flipped just before this face showed, and still lies there."""
        current, from_pile = self._round, self._layout.from_pile
        return (
            current is not None
            and current.lying.seen_at > lying.since < current.at + SHORTEST_ROUND_S
            and from_pile(current.lying.face) < from_pile(lying.face)
        )

    def _is_flipped(self, lying: Lying, card: Card | None) -> bool:
        """A new card needs only to stay up. Any other needs a player to react to it, and an unread one may wait."""
        opens, stacked = lying.since == self._began, self._layout.on_stack(lying.face)
        if card and card not in self._known and not opens and not stacked and not self._astray(lying):
            return lying.shown >= SHOWN_S
        if (not card and (opens or stacked or self._round)) or self._played_until > lying.since:
            return False
        rivals = (other for other in self._unsettled if self._may_be_flipped(other, other.card))
        if lying.score < HINTED or lying is not max(rivals, key=lambda other: other.score - self._astray(other)):
            return False
        answered = any(lying.since + SHOWN_S < place.missed_at < lying.seen_at + SHOWN_S for place in self._places)
        waited = lying.shown > UNREAD_S and lying.face.held > CLEAR and not card
        return lying.shown >= SHOWN_S / 2 and (answered or waited)

    def _opens(self, lying: Lying) -> bool:
        """Whether a face that was up when the recording began is the one nearest the pile."""
        others = [other for other in self._lying if other.seen_at == lying.seen_at]
        return lying is min(others, key=lambda other: self._layout.from_pile(other.face)) and self._round is None

    def _continues(self, current: _Round, lying: Lying) -> bool:
        """Whether a face is the card in play, moved."""
        old, new, layout = current.lying.reading, lying.reading, self._layout
        answered = any(place.missed_at > current.at for place in self._places)
        if answered and lying.since - current.there_at > SHOWN_S and lying.from_pile and layout.on_spot(lying.face):
            return False  # The next card, however much it looks like the last.
        if old and new and (old.card == new.card or (old.sure and new.confidence > CLEAR)):
            return old.card == new.card
        if not (current.lying.card and lying.card) and current.lying.is_still(lying.face, lying.look):
            return True
        vanished = current.lying.seen_at <= lying.since < current.lying.seen_at + GONE_S / 2
        return vanished and not current.lying.card and layout.central(lying.face) and not layout.on_stack(lying.face)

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
        answerable = current.at + SHOWN_S / 2
        if unseen := [place.figure for place in self._places if place.unsure_at(answerable)]:
            doubt = doubt or f"The {unseen[0]} is not clearly in view, so a grab of it might be missed."
        missing = frozenset(place.figure for place in self._places if place.away_at(answerable))
        yield Flip(current.at, reading.card if reading else None, missing, doubt, evidence)
