"""One round, from its flip until all that could change its ruling is weighed."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from referee.rules import Doubt, Event, Figure, Flip, Grab, Settings
from referee.rules.evidence import GrabEvidence
from referee.rules.reasons import Cause, Reason
from referee.vision.geometry import as_json
from referee.vision.track.cards import CardTrack
from referee.vision.track.figures import Disturbance
from referee.vision.track.seats import Seats
from referee.vision.track.tracker import Scene

from . import misses, rulings
from .flips import SAME_SPOT_MM, Flips
from .grabs import Readings
from .rulings import Call

#: A grab that is missed in a round is sought until this long after its close, when it would show in a hand.
SHOWS_S = 0.15
#: The odds that a face was flipped grow by this once a player is seen to take its answer. Any face asks for the figure
#: that is taken one time in five, but the flip's own evidence has counted a part of that.
ANSWERED_ODDS = 3


@dataclass(eq=False)
class Contest:
    """`confidence` is the probability that the calls made so far give the right ruling."""

    flip: Flip
    track: CardTrack | None
    flipped: float
    """The probability that its card was flipped, and not just moved or uncovered."""
    confidence: float
    settings: Settings
    seats: Seats
    threshold: float
    readings: dict[Disturbance, Readings] = field(default_factory=dict)
    called: dict[Disturbance, Call] = field(default_factory=dict)
    ends_at: float = math.inf
    """When its card was taken away, or the next was flipped."""
    closes_at: float = math.inf
    checked: bool = False
    """Whether a missed grab has been considered."""
    doubted: bool = False
    _calls: tuple[tuple, dict[Disturbance, Call]] = ((), {})

    @property
    def over_at(self) -> float:
        """When its answer was put back, or its card went."""
        answer = self.flip.card and self.flip.card.answer
        takes = (spell for spell, call in self.called.items() if call.take and answer in (None, spell.figure))
        return min([self.ends_at, *(spell.until for spell in takes)])

    def continues(self, track: CardTrack, flips: Flips) -> bool:
        """Whether a face is this round's card again. It is followed unless it is being carried off."""
        if self.ends_at < math.inf or not track.card or track.card != self.flip.card:
            return False
        if self.track and (
            abs(track.face.at - self.track.face.at) < SAME_SPOT_MM or flips.answered_at(self.track) > track.since
        ):
            self.track = track
        return True

    def calls(self) -> dict[Disturbance, Call]:
        if self._calls[0] != (evidence := (self.ends_at, *self.readings.items())):
            calls, self.closes_at = rulings.call(self.flip, self.ends_at, self.settings, self.readings)
            self._calls = evidence, calls
        return self._calls[1]

    def announce(self, spell: Disturbance, call: Call, scene: Scene) -> Iterator[Event]:
        """Make a call. A second one on the same disturbance can only add a grab, or a doubt."""
        before, readings = self.called.get(spell), self.readings[spell]
        if before and before.take:
            if (call.take and call.take.seat) != before.take.seat and before.take.at <= self.closes_at:
                yield Doubt(before.take.at, self._reason(readings, Call(before.take, 0, 1, call.take)))
            return
        self.called[spell] = call
        doubt = self._reason(readings, call) if self._risks(call.risk) else None
        if take := call.take:
            rivals = {self.seats.known(seat): at for seat, at in readings.arrivals.items() if seat != take.seat}
            evidence = GrabEvidence(
                confidence=round(call.chance, 4),
                place=[*as_json(scene.seen.to_pixels(spell.origin.at))],
                rivals={name: round(at, 3) for name, at in rivals.items() if name},
            )
            if take.seat in readings.arrivals:
                evidence["arrived"] = round(readings.arrivals[take.seat], 3)
            at, uncertainty = round(max(take.at, 0), 3), round(take.uncertainty, 3)
            yield Grab(at, self.seats.name(take.seat), spell.figure, None, uncertainty, doubt, evidence)
        elif doubt:
            yield Doubt(min(max((call.rival or readings.takes[0]).at, self.flip.at), self.closes_at), doubt)

    def check(self, scenes: Sequence[Scene]) -> Iterator[Doubt]:
        """Own up to a card that may not have been flipped, and to a figure that may have been taken unseen."""
        self.checked, end = True, min(self.closes_at, self.ends_at)
        if not (scenes := [scene for scene in scenes if self.flip.at <= scene.time <= end + SHOWS_S]):
            return
        taken = {call.take.figure for call in self.calls().values() if call.take and call.take.at <= end + 1}
        wanted = rulings.wanted(self.flip, self.settings)
        odds = ANSWERED_ODDS if wanted in taken else 1
        if self._risks((1 - self.flipped) / (1 - self.flipped + odds * self.flipped)):
            yield Doubt(self.flip.at, Reason(Cause.MAYBE_NOT_FLIPPED))
        for figure in (figure for figure in Figure if figure not in taken):
            seen = max((1 - one.untaken for one in self.readings.values() if one.figure is figure), default=0)
            features = misses.features(figure, scenes, figure is wanted, wanted in taken or not wanted, seen)
            if self._risks(max(self.missed(figure, features) - seen, 0)):
                yield Doubt((self.flip.at + min(end, scenes[-1].time)) / 2, Reason(Cause.FIGURE_UNCLEAR, figure=figure))

    def missed(self, figure: Figure, features: np.ndarray) -> float:
        return misses.chance(features)

    def _risks(self, risk: float) -> bool:
        """Count a risk, and say whether it is a reason for review: alone, or as the one that tips the round."""
        self.confidence *= 1 - risk
        tips = self.confidence < self.threshold and not self.doubted and risk > rulings.NEGLIGIBLE
        self.doubted |= tips
        return tips or risk > 1 - self.threshold

    def _reason(self, readings: Readings, call: Call) -> Reason:
        figure, take, rival = readings.figure, call.take, call.rival
        if readings.tugged > call.risk / 2:
            return Reason(Cause.TWO_HANDS, figure=figure)
        if take and rival and rival is not take:
            return Reason(Cause.WHO_TOOK, figure=figure, players=[self.seats.name(one.seat) for one in (take, rival)])
        return Reason(Cause.MAYBE_KNOCKED if take else Cause.MAYBE_TAKEN, figure=figure)
