"""One round, from its flip until all that could change its ruling is weighed."""

import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from referee.rules import MAX_PLAYERS, Doubt, Event, Figure, Flip, Grab, Release, Settings
from referee.rules.evidence import GrabEvidence
from referee.rules.reasons import Cause, Reason
from referee.vision.track.card_tracks import CardTrack
from referee.vision.track.figures import Disturbance
from referee.vision.track.seats import Seats
from referee.vision.track.tracker import Scene

from . import misses, rulings
from .beliefs import Aftermath, Customs
from .experience import Experience
from .flips import SAME_SPOT_MM, Flips
from .grabs import REACHED_MM, Readings, Take
from .rulings import Call

log = logging.getLogger(__name__)

#: Nobody answers a card sooner than this.
SHOWN_S = 0.3
#: Times are published to the millisecond, so this is the least that surely parts a grab from its flip.
AT_ONCE_S = 0.005
#: A grab that is missed in a round is sought until this long after its close, when it would show in a hand.
SHOWS_S = 0.15
#: The odds that a face was flipped grow by this once a player is seen to take its answer. Any face asks for the figure
#: that is taken one time in five, but the flip's own evidence has counted a part of that.
ANSWERED_ODDS = 3
#: A figure is seen to be put down up to this late. A player who takes another by then may never have held both.
LET_GO_WITHIN_S = 0.25


@dataclass(frozen=True)
class Bench:
    """What all rounds of a game share. A round whose ruling is less sure than `threshold` is for review."""

    settings: Settings
    seats: Seats
    threshold: float
    experience: Experience = field(default_factory=Experience)
    customs: Customs = field(default_factory=Customs)


@dataclass(frozen=True, eq=False)
class _Risk:
    """The probability that the ruling is wrong for one reason. It belongs to a `grab`, or else to the time `at`."""

    chance: float
    reason: Reason
    at: float
    grab: Grab | None = None


@dataclass(eq=False)
class Contest:
    """Its calls may change until they are published. `confidence` is the probability that those rule rightly."""

    flip: Flip
    track: CardTrack | None
    flipped: float
    """The probability that its card was flipped, and not just moved or uncovered."""
    confidence: float
    bench: Bench
    readings: dict[Disturbance, Readings] = field(default_factory=dict)
    published: dict[Disturbance, Call] = field(default_factory=dict)
    put_down: dict[Disturbance, float] = field(default_factory=dict)
    """When each figure was let go, until that is published."""
    ends_at: float = math.inf
    """When its card was taken away, or the next was flipped."""
    closes_at: float = math.inf
    checked: bool = False
    """Whether a missed grab has been considered."""
    concluded: bool = False
    """Whether, with hindsight, its calls have been published."""
    _doubted: bool = False
    _risks: list[_Risk] = field(default_factory=list)
    _calls: tuple[tuple, dict[Disturbance, Call]] = ((), {})

    @property
    def over_at(self) -> float:
        """When its answer was put back, or its card went."""
        answer = self.flip.card and self.flip.card.answer
        takes = (spell for spell, call in self.calls().items() if call.take and answer in (None, spell.figure))
        return min([self.ends_at, *(spell.until for spell in takes)])

    @property
    def answered(self) -> tuple[Disturbance, Take] | None:
        """The first take of the figure that its card asks for."""
        wanted = rulings.wanted(self.flip, self.bench.settings)
        takes = [(spell, call.take) for spell, call in self.calls().items() if call.take and spell.figure is wanted]
        return min(takes, key=lambda pair: pair[1].at, default=None)

    def continues(self, track: CardTrack, flips: Flips) -> bool:
        """Whether a face is this round's card again. It is followed unless it is being carried off."""
        if self.ends_at < math.inf or not track.card or track.card != self.flip.card:
            return False
        if self.track and (
            abs(track.face.at - self.track.face.at) < SAME_SPOT_MM or flips.answered_at(self.track) > track.since
        ):
            self.track = track
        return True

    def admit(self, spell: Disturbance, readings: Readings) -> None:
        """Whoever takes the very figure that a card asks for has seen the card, even if the camera saw it later."""
        if spell.figure is rulings.wanted(self.flip, self.bench.settings):
            readings = replace(readings, takes=tuple(take.after(self.flip.at + AT_ONCE_S) for take in readings.takes))
        self.readings[spell] = readings

    def calls(self) -> dict[Disturbance, Call]:
        if self._calls[0] != (evidence := (self.ends_at, *self.readings.items())):
            calls, self.closes_at = rulings.call(self.flip, self.ends_at, self.bench.settings, self.readings)
            self._calls = evidence, calls
        return self._calls[1]

    def check(self, scenes: Sequence[Scene]) -> None:
        """Weigh a card that may not have been flipped, and each figure that may have been taken unseen."""
        calls, self.checked, end = self.calls(), True, min(self.closes_at, self.ends_at)
        if not (scenes := [scene for scene in scenes if self.flip.at <= scene.time <= end + SHOWS_S]):
            return
        takes = [call.take for call in calls.values() if call.take and call.take.at <= end + 1]
        taken = {take.figure for take in takes}
        # If every player has taken a figure, a missed one would be somebody's second.
        idle = rulings.second_figure() if len({take.seat for take in takes}) == len(self.bench.seats) > 1 else 1
        wanted, middle = rulings.wanted(self.flip, self.bench.settings), (self.flip.at + min(end, scenes[-1].time)) / 2
        if answered := self.answered:
            spell, take = answered
            hands = (hand for scene in scenes if abs(scene.time - take.at) < SHOWS_S for hand in scene.hands)
            near = [hand for hand in hands if abs(hand.seen.at - spell.origin.at) < REACHED_MM]
            self.bench.experience.hands[self.flip.at] = near
        unflipped = (1 - self.flipped) / (1 - self.flipped + (ANSWERED_ODDS if wanted in taken else 1) * self.flipped)
        self._risks.append(_Risk(unflipped, Reason(Cause.MAYBE_NOT_FLIPPED), self.flip.at))
        for figure in (figure for figure in Figure if figure not in taken):
            seen = max((1 - one.untaken for one in self.readings.values() if one.figure is figure), default=0)
            features = misses.features(figure, scenes, figure is wanted, wanted in taken or not wanted, seen)
            risk = max(self.missed(figure, features) - seen, 0)
            risk = risk * idle / (risk * idle + 1 - risk)
            self._risks.append(_Risk(risk, Reason(Cause.FIGURE_UNCLEAR, figure=figure), middle))

    def missed(self, figure: Figure, features: np.ndarray) -> float:
        return misses.chance(features)

    def believe(self, following: CardTrack | None, scenes: Sequence[Scene]) -> None:
        """Let what the players did next weigh on who took each figure."""
        answered = self.answered
        for spell, call in self.calls().items():
            if call.take:
                cards = (self.track, following) if answered and answered[0] is spell else (None, None)
                self.heed(Aftermath(spell, *cards, call.take.at, scenes))

    def heed(self, aftermath: Aftermath) -> None:
        spell, chances = aftermath.spell, np.zeros(MAX_PLAYERS)
        takes = self.readings[spell].takes
        chances[[take.seat for take in takes]] = [take.chance for take in takes]
        odds = self.bench.customs.odds(aftermath.cues(), chances / chances.sum(), len(self.bench.seats))
        odds *= chances.sum() / (chances @ odds)
        believed = (replace(take, chance=take.chance * float(odds[take.seat])) for take in takes)
        self.readings[spell] = replace(self.readings[spell], takes=tuple(sorted(believed, key=lambda t: -t.chance)))

    def publish(self, spells: Iterable[Disturbance]) -> Iterator[Event]:
        """Make those calls, and own up to all that has been weighed. A second call can only add a grab, or a doubt."""
        for spell in spells:
            call, before = self.calls()[spell], self.published.get(spell)
            if not (before and before.take):
                self.published[spell] = call
                self._risks += self._risk(spell, call)
            elif (call.take and call.take.seat) != before.take.seat and before.take.at <= self.closes_at:
                yield Doubt(before.take.at, self._reason(self.readings[spell], Call(before.take, 0, 1, call.take)))
        yield from self._own_up()
        for spell in self.put_down.keys() & self.published.keys():
            if (at := self.put_down.pop(spell)) and (take := self.published[spell].take):
                yield Release(round(at, 3), self.bench.seats.name(take.seat), spell.figure)
                own = (call.take for call in self.calls().values() if call.take and call.take.seat == take.seat)
                if any(take.at < one.at <= self.closes_at and 0 < at - one.at < LET_GO_WITHIN_S for one in own):
                    yield Doubt(min(at, self.closes_at), Reason(Cause.WHICH_ORDER))

    def _risk(self, spell: Disturbance, call: Call) -> Iterator[_Risk]:
        readings, seats = self.readings[spell], self.bench.seats
        if take := call.take:
            rivals = {seats.known(seat): at for seat, at in readings.arrivals.items() if seat != take.seat}
            evidence = GrabEvidence(
                confidence=round(call.chance, 4),
                place=spell.origin.pixel,
                rivals={name: round(at, 3) for name, at in rivals.items() if name},
            )
            if take.seat in readings.arrivals:
                evidence["arrived"] = round(readings.arrivals[take.seat], 3)
            at, uncertainty = round(max(take.at, 0), 3), round(take.uncertainty, 3)
            grab = Grab(at, seats.name(take.seat), spell.figure, None, uncertainty, None, evidence)
            yield _Risk(call.risk, self._reason(readings, call), at, grab)
        elif call.risk:
            at = min(max((call.rival or readings.takes[0]).at, self.flip.at), self.closes_at)
            yield _Risk(call.risk, self._reason(readings, call), at)

    def _own_up(self) -> Iterator[Event]:
        """A risk is a reason for review if it is too great alone, or the greatest of those that tip the round."""
        bench, weighed = (
            self.bench,
            {risk: self.bench.experience.weigh(risk.reason, risk.chance) for risk in self._risks},
        )
        self._risks, self.confidence = [], self.confidence * math.prod(1 - chance for chance in weighed.values())
        if weighed:
            said = "card at %.2f s: the ruling is %.1f%% sure so far, and is for review below %.0f%%."
            log.debug(said, self.flip.at, 100 * self.confidence, 100 * bench.threshold)
        for risk, chance in sorted(weighed.items(), key=lambda pair: -pair[1]):
            if chance > rulings.NEGLIGIBLE:
                log.debug("card at %.2f s: a risk of %.1f%%. %s", self.flip.at, 100 * chance, risk.reason)
            tips = self.confidence < bench.threshold and not self._doubted and chance > rulings.NEGLIGIBLE
            if doubt := (risk.reason if tips or chance > 1 - bench.threshold else None):
                self._doubted = True
                bench.experience.ask(self.flip.at, doubt, risk.chance)
            if risk.grab:
                yield replace(risk.grab, doubt=doubt)
            elif doubt:
                yield Doubt(risk.at, doubt)

    def _reason(self, readings: Readings, call: Call) -> Reason:
        figure, take, rival, seats = readings.figure, call.take, call.rival, self.bench.seats
        suspects = [take.seat, rival.seat] if take and rival and rival is not take else []
        if readings.tugged > call.risk / 2 or (suspects and not seats.known(suspects[1])):
            return Reason(Cause.TWO_HANDS, figure=figure)
        if suspects:
            return Reason(Cause.WHO_TOOK, figure=figure, players=[seats.name(seat) for seat in suspects])
        return Reason(Cause.MAYBE_KNOCKED if take else Cause.MAYBE_TAKEN, figure=figure)
