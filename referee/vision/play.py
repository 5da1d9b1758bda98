"""The round in play, from its flip until its card goes, and the rounds that only their grabs give away."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from referee.rules import Card, Doubt, Event, Flip, Removal

from .layout import Layout
from .lying import Lying
from .places import Place

#: Nobody answers sooner than this, so a face that shows for less is being shuffled, carried or put away.
SHOWN_S = 0.6
#: A card that is gone for this long has been taken away, and not just laid down or straightened.
GONE_S = 2.0
#: Players seldom think longer than the first of these. A flip that was not seen is dated the second before its grab.
THINKING_S, REACTION_S = 6.0, 1.4
UNSEEN = "A figure was taken, but no card was seen. Flip cards where they show."
SEEN_LATE = "The card showed only after a figure was taken. Flip cards where they show."


@dataclass
class Round:
    """Its flip is announced once the card is read surely, or when it goes. At `over_at` its answer was put back."""

    at: float
    lying: Lying
    doubt: str | None
    there_at: float
    announced: bool = False
    racing: bool = True
    over_at: float = math.inf


class Play:
    """`until` is when the last round was last in play, and `unseen_until` the same for one without a card."""

    def __init__(self, places: list[Place], layout: Layout) -> None:
        self._places, self._layout = places, layout
        self.round: Round | None = None
        self.played: set[Card] = set()
        self.until = self.unseen_until = -math.inf

    @property
    def open(self) -> bool:
        return self.round is not None and self.round.over_at == math.inf

    @property
    def answered(self) -> bool:
        return self.round is not None and any(place.missed_at > self.round.at for place in self._places)

    @property
    def racing_since(self) -> float:
        """From when a hand among the figures is answering the card. Once one is put back, never."""
        return self.round.at + SHOWN_S if self.round and self.round.racing else math.inf

    def drawn_before(self, time: float) -> bool:
        """Whether a hand has stopped at the pile for a card that could be answered at this time."""
        earliest = max(time - THINKING_S, self.until + GONE_S / 2)
        return any(earliest < at < time - SHOWN_S for at in self._layout.draws)

    def begin(self, lying: Lying, at: float, doubt: str | None) -> Iterator[Event]:
        """A card showed at a time. If a figure had just been taken, that figure or its taker had hidden the card."""
        grabs = [p.grabbed_at for p in self._places if p.back_at > at and -SHOWN_S / 2 < at - p.grabbed_at < GONE_S]
        if grabs and self.racing_since == math.inf:
            at, doubt = max(min(grabs) - REACTION_S, 0), SEEN_LATE
        yield from self.finish()
        self.round = Round(at, lying, doubt, lying.seen_at)

    def update(self, now: float, lying: list[Lying]) -> Iterator[Event]:
        if current := self.round:
            current.racing &= not any(current.at < p.left_at < p.back_at < math.inf for p in self._places)
            for place in [answer] if (answer := self._answer(current)) else self._places:
                if current.at < place.grabbed_at < place.back_at:
                    current.over_at = min(current.over_at, place.back_at)
            if current.lying in lying:
                current.there_at, self.until = now, max(self.until, min(current.lying.seen_at, current.over_at))
            if now - current.there_at > GONE_S:
                yield from self.remove(current)
            elif current.lying.card:
                yield from self._announce(current)
        if not self.open:
            yield from self._unseen(now)

    def remove(self, current: Round) -> Iterator[Event]:
        yield from self.finish()
        yield Removal(round(current.there_at, 3))

    def finish(self) -> Iterator[Event]:
        """The card in play is done with."""
        if current := self.round:
            yield from self._announce(current)
            yield from self._untaken(current)
        self.round = None

    def _untaken(self, current: Round) -> Iterator[Doubt]:
        """An answer is seldom left standing, so it must have been plain to see that it was."""
        answer = self._answer(current)
        if answer is None or answer.grabbed_at > current.at or answer.pending_since < math.inf:
            return
        if answer.left_at > current.at:
            yield Doubt(answer.left_at, f"The {answer.figure} moved, and may have been taken.")
        elif not answer.trust.sure:
            yield Doubt(
                current.there_at - SHOWN_S, f"The {answer.figure} is not clearly in view, and may have been taken."
            )

    def _answer(self, current: Round) -> Place | None:
        card = current.lying.card
        return next((place for place in self._places if card and place.figure is card.answer), None)

    def _unseen(self, now: float) -> Iterator[Event]:
        """A figure is grabbed after a card was drawn, but no face has shown: it may lie behind something."""
        grabs = [p.grabbed_at for p in self._places if p.grabbed_at > self.until and self.drawn_before(p.grabbed_at)]
        if grabs and now - min(grabs) > GONE_S:
            yield from self.finish()
            self.until = self.unseen_until = now + GONE_S / 2
            yield Flip(max(min(grabs) - REACTION_S, 0), None, doubt=UNSEEN)
            yield Removal(round(now, 3))

    def _announce(self, current: Round) -> Iterator[Event]:
        if current.announced:
            return
        current.announced, reading = True, current.lying.reading
        doubt, evidence = current.doubt, {}
        if reading:
            self.played.add(reading.card)
            corners = reading.corners.round().astype(int).tolist()
            evidence = {"confidence": round(reading.confidence, 4), "corners": corners, "read_at": reading.time}
            doubt = doubt or ("The card is hard to read." if not reading.sure else None)
        missing = frozenset(place.figure for place in self._places if place.away_at(current.at + SHOWN_S / 2))
        yield Flip(current.at, reading.card if reading else None, missing, doubt, evidence)
