"""Tells a newly flipped card from won cards that lie about, travel across the table or are uncovered."""

from collections.abc import Iterator

from referee.media import Frame
from referee.rules import Card, Event

from .detect.finder import CLEAR, FACE, PLAIN, Detection, Observation
from .layout import Layout
from .lying import DRAWING_MM, HINTED, Lying, follow
from .places import Place
from .play import GONE_S, SHOWN_S, THINKING_S, Play, Round
from .scene import Scene

#: Before a flip, a hand is at the pile within this time.
FLIPPING_S = 1.6
#: A face that cannot be read for this long is given up on.
UNREAD_S = 1.2
#: No round is over this soon after its flip.
SHORTEST_ROUND_S = 2.0


class Flips:
    def __init__(self, scene: Scene, places: list[Place]) -> None:
        self._scene, self._places, self._layout = scene, places, Layout(scene)
        self.play = Play(places, self._layout)
        self._lying: list[Lying] = []
        self._seen: set[Card] = set()
        self._undecided: dict[Card, Lying] = {}
        self._began: float | None = None

    @property
    def in_play(self) -> bool:
        central = self._layout.central
        waiting = any(central(lying.face) or self._astray(lying) for lying in self._unsettled)
        return self.play.round is not None or waiting or self.play.drawn_before(self._scene.frames[-1].time)

    @property
    def face(self) -> Detection | None:
        """The card in play."""
        current = self.play.round
        return current.lying.face if current and current.lying in self._lying else None

    @property
    def anchors(self) -> list[Detection]:
        cards = [lying.face for lying in self._lying if lying.shown and lying.face.held < CLEAR]
        return cards + ([self._layout.pile] if self._layout.pile else [])

    @property
    def busy(self) -> bool:
        """Whether another look would help even if nothing moves: a card may be on its way, or is yet to be read."""
        layout = self._layout
        waiting = (lying for lying in self._unsettled if lying.from_pile and lying.score > CLEAR)
        drawn = self.play.round is None and self._scene.frames[-1].time - layout.touched < FLIPPING_S / 4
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

    @property
    def _known(self) -> set[Card]:
        return self._seen | self.play.played

    def update(self, sighting: Observation, frame: Frame) -> Iterator[Event]:
        layout, play = self._layout, self.play
        self._began = sighting.time if self._began is None else self._began
        layout.update(sighting)
        from_pile = sighting.time - layout.touched < FLIPPING_S
        self._lying = follow(self._lying, sighting, frame, self._scene.table.squash, from_pile, layout.central)
        for lying in self._lying:
            if lying.since == sighting.time and self._hidden_so_far(lying):
                lying.since = self._scene.sightings[0].time
            if not lying.settled and lying.shown:
                yield from self._consider(lying)
            elif lying.settled and lying.shown > UNREAD_S and not (play.round and play.round.lying is lying):
                layout.add_stack(lying.face)
                self._seen |= {lying.card} if lying.card else set()
        yield from play.update(sighting.time, self._lying)

    def _consider(self, lying: Lying) -> Iterator[Event]:
        """Decide what a still face is, if that can be told yet."""
        card, current, layout = lying.card, self.play.round, self._layout
        if card:
            self._date(lying, card)
        if current and self._continues(current, lying):
            lying.settled = True
            yield from self._move(current, lying)
        elif not self._may_be_flipped(lying, card):
            lying.settled = card is not None or lying.shown > UNREAD_S
            if card:
                self._seen.add(card)
        elif self._is_flipped(lying, card):
            lying.settled = True
            doubt = self._doubt(lying)
            if lying.face.held < CLEAR:
                layout.spots.append(lying.face.at)
            yield from self.play.begin(lying, self._revealed_at(lying), doubt)

    def _doubt(self, lying: Lying) -> str | None:
        if self._astray(lying):
            return "This card is far from the pile. Was it flipped?"
        if lying.card in self.play.played:
            return "This card has been flipped before."
        if lying.since < self.play.unseen_until + THINKING_S and not self._layout.on_spot(lying.face):
            return "This may be the card of the round before, which was not seen. Was it flipped?"
        return None

    def _move(self, current: Round, lying: Lying) -> Iterator[Event]:
        """The card in play has come to another place: it was laid down or straightened, or else taken away."""
        layout, face = self._layout, lying.face
        if layout.on_spot(face) or (self.play.open and layout.central(face) and not layout.on_stack(face)):
            if not (current.lying.readings or self.play.answered) and lying.since > current.at + GONE_S:
                current.at = self._revealed_at(lying)  # What had shown was no card.
            lying.count(*current.lying.readings)
            current.lying = lying
        elif lying.since >= current.there_at:
            yield from self.play.remove(current)

    def _hidden_so_far(self, lying: Lying) -> bool:
        """Whether an arm has been over a new face's place since the recording began, so it may always have been up."""
        *looks, _ = self._scene.sightings
        early = len(looks) > 2 and looks[0].time == self._began
        return early and all(look.cover(lying.face.at, DRAWING_MM) > CLEAR for look in looks)

    def _date(self, lying: Lying, card: Card) -> None:
        """A face that was only nudged, or had a hand pass over it, has been up since it was first seen."""
        before = self._undecided.get(card, lying)
        near = abs(before.face.at - lying.face.at) < 0.5 * abs(lying.face.axes[0])
        if near and not before.settled and lying.since - before.seen_at < GONE_S:
            lying.since, lying.from_pile = min(lying.since, before.since), lying.from_pile or before.from_pile
        self._undecided[card] = lying

    def _may_be_flipped(self, lying: Lying, card: Card | None) -> bool:
        """Whether a face is where a flipped one would be, and came as one would."""
        layout, face, play = self._layout, lying.face, self.play
        if lying.since == self._began:
            return layout.central(face) and self._opens(lying)
        if (lying.uncovered and card in play.played) or self._upstaged(lying) or lying.since < play.unseen_until:
            return False
        if (lying.uncovered and face.held < CLEAR) or card in self._known:
            return lying.from_pile and layout.on_spot(face)
        return layout.on_spot(face) or (lying.from_pile and layout.central(face)) or self._astray(lying)

    def _astray(self, lying: Lying) -> bool:
        """Whether a face came from the pile between rounds, but to an unusual place."""
        layout, face = self._layout, lying.face
        unusual = layout.in_reach(face) and not layout.central(face) and not layout.on_stack(face)
        return unusual and lying.from_pile and lying.card is not None and lying.since > self.play.until

    def _upstaged(self, lying: Lying) -> bool:
        """Whether another card lies in play, which is new and nearer the pile, or for which a figure is in a hand."""
        current, layout = self.play.round, self._layout
        if current is None or current.lying.seen_at <= lying.since:
            return False
        if lying.since < current.at + SHORTEST_ROUND_S:
            return layout.from_pile(current.lying.face) < layout.from_pile(lying.face)
        held = any(current.at < place.left_at < lying.since < place.back_at for place in self._places)
        return held and self.play.open and not layout.on_spot(lying.face)

    def _is_flipped(self, lying: Lying, card: Card | None) -> bool:
        """A new card needs only to stay up. Any other needs a player to react to it, and an unread one may wait."""
        opens, stacked = lying.since == self._began, self._layout.on_stack(lying.face)
        if card and card not in self._known and not opens and not stacked and not self._astray(lying):
            return lying.shown >= SHOWN_S
        if (not card and (opens or stacked or self.play.open)) or self.play.until > lying.since:
            return False
        rivals = (other for other in self._unsettled if self._may_be_flipped(other, other.card))
        least = PLAIN if self.play.round and not card else HINTED
        if lying.score < least or lying is not max(rivals, key=lambda other: other.score - self._astray(other)):
            return False
        answered = any(lying.since + SHOWN_S < place.missed_at < lying.seen_at + SHOWN_S for place in self._places)
        waited = lying.shown > UNREAD_S and lying.face.held > CLEAR and not card and not self.play.round
        return lying.shown >= SHOWN_S / 2 and (answered or waited)

    def _opens(self, lying: Lying) -> bool:
        """Whether a face that was up when the recording began is the one nearest the pile and the figures."""
        others = [other for other in self._lying if other.seen_at == lying.seen_at]
        nearest = min(others, key=lambda other: self._layout.from_pile(other.face) + abs(other.face.at) / 2)
        return lying is nearest and self.play.round is None

    def _continues(self, current: Round, lying: Lying) -> bool:
        """Whether a face is the card in play, moved."""
        before, layout = current.lying, self._layout
        old, new, later = before.reading, lying.reading, lying.since - current.there_at > SHOWN_S
        if self.play.answered and later and lying.from_pile and layout.on_spot(lying.face):
            return False  # The next card, however much it looks like the last.
        if old and new and (old.card == new.card or (old.sure and new.confidence > CLEAR)):
            return old.card == new.card
        if not (before.card and lying.card) and before.is_still(lying.face, lying.look):
            return True
        vanished = 0 <= lying.since - before.seen_at < GONE_S * (0.75 if before.face.held > CLEAR else 0.5)
        return vanished and not before.card and layout.central(lying.face) and not layout.on_stack(lying.face)

    def _revealed_at(self, lying: Lying) -> float:
        """The first frame that shows the face where it came to rest, if that is still at hand."""
        at = lying.since
        for frame in [frame for frame in self._scene.frames if lying.since - 0.4 < frame.time < lying.since][::-2]:
            look = self._scene.table.peer(frame, lying.face.at, 85)
            if not any(lying.is_still(face, look) for face in look.of(FACE)):
                break
            at = frame.time
        return at
