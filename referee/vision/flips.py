"""Tells a newly flipped card from won cards that lie about, travel across the table or are uncovered."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from referee.media import Frame
from referee.rules import Card, Event, Flip, Removal

from .cards import PLAUSIBLE, SURE, Reading, read_card
from .finder import BACK, CLEAR, FACE, HAND, Sighting, Thing
from .geometry import as_array, degrees_between
from .places import Place
from .scene import Scene

#: A card found this near its last pose has not moved. One in a hand wavers more.
STILL_MM, STILL_DEGREES, WAVER = 11, 14, 2
#: Cards are flipped within this of the pile, of the middle of the figures, or of where the last one was flipped.
BY_PILE_MM, AMONG_FIGURES_MM, SAME_SPOT_MM = 175, 130, 55
#: Before a flip, a hand comes this near the pile within this time.
AT_PILE_MM, FLIPPING_S = 130, 1.6
#: Nobody answers sooner than this, so a face that shows for less is being shuffled, carried or put away.
SHOWN_S = 0.6
#: A card that is gone for this long has been taken away, and not just laid down or straightened.
GONE_S = 0.8
#: Readings add up to this many sure ones at most; then the card is read again only after a hand has been over it.
ENOUGH_READINGS = 3


@dataclass(eq=False)
class _Lying:
    """A face that stays in one place. `uncovered` says that it appeared where another already lay."""

    face: Thing
    since: float
    seen_at: float
    from_pile: bool
    uncovered: bool
    votes: Counter[Card] = field(default_factory=Counter)
    best: dict[Card, Reading] = field(default_factory=dict)
    disturbed: bool = False
    settled: bool = False

    @property
    def reading(self) -> Reading | None:
        """The card that most readings name, less sure as others were named."""
        if not self.votes:
            return None
        ((card, votes),) = self.votes.most_common(1)
        return replace(self.best[card], confidence=self.best[card].confidence * votes / self.votes.total())

    def count(self, reading: Reading) -> None:
        if reading.confidence >= PLAUSIBLE:
            self.votes[reading.card] += reading.confidence**8  # type: ignore[assignment]
            self.best[reading.card] = max(reading, self.best.get(reading.card, reading), key=lambda r: r.confidence)


@dataclass
class _Round:
    """The card in play. Its flip is announced once it is read surely, or else when it goes."""

    at: float
    lying: _Lying
    doubt: str | None
    announced: bool = False


class Flips:
    def __init__(self, scene: Scene, places: list[Place]) -> None:
        self._scene, self._places = scene, places
        self._lying: list[_Lying] = []
        self._round: _Round | None = None
        self._known: dict[Card, float] = {}
        self._spot: complex | None = None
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
        cards = [lying.face for lying in self._lying if lying.seen_at > lying.since and lying.face.held < CLEAR]
        return cards + ([self._pile] if self._pile else [])

    @property
    def unread(self) -> bool:
        """Whether another look would help even if nothing moves."""
        return any(not lying.settled and lying.seen_at - lying.since < 2 * SHOWN_S for lying in self._lying)

    def update(self, sighting: Sighting, frame: Frame) -> Iterator[Event]:
        self._began = sighting.time if self._began is None else self._began
        self._find_pile(sighting)
        self._follow(sighting, frame)
        for lying in self._lying:
            if not lying.settled and lying.seen_at > lying.since:
                yield from self._consider(lying)
        if (current := self._round) is None:
            return
        if current.lying not in self._lying and sighting.time - current.lying.seen_at > GONE_S:
            yield from self.finish()
            yield Removal(current.lying.seen_at + 0.1)
        elif (reading := current.lying.reading) and reading.sure:
            yield from self._announce(current)

    def finish(self) -> Iterator[Event]:
        """The card in play is done with."""
        if self._round:
            yield from self._announce(self._round)
        self._round = None

    def _find_pile(self, sighting: Sighting) -> None:
        backs = [back for back in sighting.of(BACK, CLEAR) if back.held < CLEAR]
        earlier = list(self._scene.sightings)[-2:-1]
        if not (self._pile and any(abs(back.at - self._pile.at) < STILL_MM / 2 for back in backs)):
            still = [back for back in backs if all(look.near(BACK, back.at, STILL_MM / 2) for look in earlier)]
            self._pile = min(still, key=lambda back: abs(back.at - (self._spot or 0)), default=self._pile)
        if (
            not self._pile
            or sighting.near(HAND, self._pile.at, AT_PILE_MM)
            or sighting.cover(self._pile.at, 40) > CLEAR
        ):
            self._pile_touched = sighting.time

    def _central(self, face: Thing) -> bool:
        by_pile = abs(face.at - self._pile.at) < BY_PILE_MM if self._pile else abs(face.at) < 2 * AMONG_FIGURES_MM
        return by_pile or self._on_spot(face) or abs(face.at) < AMONG_FIGURES_MM * (1 + face.held)

    def _on_spot(self, face: Thing) -> bool:
        return self._spot is not None and abs(face.at - self._spot) < SAME_SPOT_MM

    def _follow(self, sighting: Sighting, frame: Frame) -> None:
        """Match the faces in a look to those known, read them, and forget those that have gone."""
        now, before = sighting.time, self._lying
        self._lying = []
        for face in sighting.of(FACE, 0.35):
            lying = next((lying for lying in before if _same_pose(lying.face, face)), None)
            if lying and lying in self._lying:
                continue
            covered = sighting.cover(face.at, 25) > CLEAR
            reading = None
            if lying and (lying.disturbed or sum(lying.votes.values()) < ENOUGH_READINGS * self._central(face) + 0.5):
                if lying.disturbed or not lying.settled or (self._round and lying is self._round.lying):
                    reading = read_card(frame, as_array([sighting.to_pixels(corner) for corner in face.corners]))
                known = lying.reading
                if reading and known and lying.settled and reading.sure and known.sure and reading.card != known.card:
                    lying = None  # Another card was laid squarely on it, or taken off it.
            if lying is None:
                uncovered = any(old.settled and abs(old.face.at - face.at) < SAME_SPOT_MM for old in before)
                lying = _Lying(face, now, now, now - self._pile_touched < FLIPPING_S, uncovered)
            if reading:
                lying.count(reading)
            lying.seen_at, lying.disturbed = now, covered
            lying.face = lying.face if lying.settled and face.held < CLEAR else face
            self._lying.append(lying)
        visible = [lying.face.at for lying in self._lying]
        for lying in before:
            hidden = sighting.cover(lying.face.at, 25) > 0.3
            replaced = any(abs(at - lying.face.at) < SAME_SPOT_MM / 2 for at in visible)
            if lying not in self._lying and (
                now - lying.seen_at < 0.3 or (hidden and not replaced and lying.seen_at > lying.since)
            ):
                lying.disturbed = True
                self._lying.append(lying)

    def _consider(self, lying: _Lying) -> Iterator[Event]:
        """Decide what a still face is, if that can be told yet."""
        reading, current = lying.reading, self._round
        card = reading.card if reading and reading.sure else None
        shown = lying.seen_at - lying.since
        if current and self._continues(current, lying):
            lying.settled = True
            if self._central(lying.face):
                lying.votes.update(current.lying.votes)
                lying.best = current.lying.best | lying.best
                current.lying = lying
            return
        opening = lying.since == self._began
        stale = card in self._known
        if (
            not self._central(lying.face)
            or (lying.uncovered and not self._on_spot(lying.face))
            or (opening and not self._opens(lying))
        ):
            lying.settled = card is not None or shown > 2 * SHOWN_S
            if card:
                self._known[card] = lying.seen_at
            return
        answered = any(place.left_at > lying.since + SHOWN_S / 2 for place in self._places)
        plain = card and not stale and lying.from_pile and not opening
        if shown < SHOWN_S / 2 or not (answered or (plain and shown >= SHOWN_S)):
            return
        if not plain and not opening and not lying.from_pile:
            return
        yield from self.finish()
        lying.settled = True
        self._spot = lying.face.at if lying.face.held < CLEAR else self._spot
        self._round = _Round(
            self._revealed_at(lying), lying, "This card has been seen before." if stale and current else None
        )

    def _opens(self, lying: _Lying) -> bool:
        """Whether a face that was up when the recording began is the one nearest the pile."""
        pile = self._pile.at if self._pile else 0
        return lying is min(self._lying, key=lambda other: abs(other.face.at - pile)) and self._round is None

    def _continues(self, current: _Round, lying: _Lying) -> bool:
        """Whether a face is the card in play, moved."""
        old, new = current.lying.reading, lying.reading
        if old and new and old.card == new.card:
            return True
        vanished = current.lying.seen_at <= lying.since < current.lying.seen_at + GONE_S
        return vanished and current.lying.face.held > CLEAR and not (old and old.sure) and self._central(lying.face)

    def _revealed_at(self, lying: _Lying) -> float:
        """The first frame that shows the face where it came to rest, if that is still at hand."""
        at = lying.since
        for frame in [frame for frame in self._scene.frames if lying.since - 0.4 < frame.time < lying.since][::-2]:
            face = self._scene.table.peer(frame, lying.face.at, 85).near(FACE, lying.face.at, STILL_MM)
            if face is None or not _same_pose(lying.face, face):
                break
            at = frame.time
        return at

    def _announce(self, current: _Round) -> Iterator[Event]:
        if current.announced:
            return
        current.announced, reading = True, current.lying.reading
        doubt, evidence = current.doubt, {}
        if reading:
            self._known[reading.card] = current.at
            corners = reading.corners.round().astype(int).tolist()
            evidence = {"confidence": round(reading.confidence, 4), "corners": corners, "read_at": reading.time}
            doubt = doubt or ("The card is hard to read." if reading.confidence < SURE else None)
        if unseen := [place.figure for place in self._places if not place.ever_seen]:
            doubt = doubt or f"The {unseen[0]} has not been found, so a grab of it would not be seen."
        missing = frozenset(place.figure for place in self._places if place.away_at(current.at + SHOWN_S / 2))
        yield Flip(current.at, reading.card if reading else None, missing, doubt, evidence)


def _same_pose(one: Thing, other: Thing) -> bool:
    slack = 1 + (WAVER - 1) * max(one.held, other.held)
    turned = degrees_between(one.axes[0] ** 2, other.axes[0] ** 2) / 2
    return abs(one.at - other.at) < STILL_MM * slack and turned < STILL_DEGREES * slack
