"""The calls on one round: which grabs are published, when, and with what doubt."""

import logging
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from referee.rules import Cause, Doubt, Event, Figure, Flip, Grab, Reason, Release, Settings, Variant
from referee.rules.doubts import question_between
from referee.rules.reasons import renamed
from referee.rules.timeline import Turn
from referee.rules.verdict import Verdict, judge
from referee.vision.spot.hands import Hand, hands_in
from referee.vision.spot.peaks import Grip
from referee.vision.spot.spotter import Tick

from .draws import JITTER_S, Draw, draws_of, grab_of, likeliest, ruling_of
from .flips import EARLY_S, Flips, Opening
from .reaches import evidence_on, hands_around
from .seats import Seats

log = logging.getLogger(__name__)

#: A round whose ruling is less sure than this is for review.
THRESHOLD = 0.9
#: Platt scaling: the slope and the bias that turn the log odds of the draws into those of being right.
#: `calibration.evaluation.accuracy` prints them.
CALIBRATION = (0.96, 0.27)
#: With a camera, a call this sure is made at once.
SURE = 0.95
#: It is made once the ticks reach this far past its time, since a grip takes that long to show.
SHOWS_S = 0.1
#: Any other waits this long for the ticks after it, and an early one is then checked.
PATIENCE_S = 1.0
#: A grip that closes no round is called this long after it.
GRIP_S = 0.3
#: A less likely grip holds up no verdict.
FAINT = 0.05
#: One that is likelier than this says when the round closes.
LIKELY = 0.3
#: A smaller risk is not logged.
NEGLIGIBLE = 0.003
#: Two readings of a grip on one figure that are this close are of one grip.
SAME_GRIP_S = 0.5
#: The hand that holds a figure has its fingers within this of it.
HOLDING_MM = 80
#: The share of tugs of war that go to the hand that gripped second.
TUG_LOST = 0.4


@dataclass(frozen=True)
class Context:
    """What all rounds of a game share. `ticks` are the latest."""

    settings: Settings
    seats: Seats
    ticks: Sequence[Tick]
    hindsight: bool
    heed_answers: bool

    @property
    def settings_by_seat(self) -> Settings:
        """The rules for draws, whose players are named by their seats' numbers."""
        waits = {str(seat): self.settings.waits.get(name, 0) for seat, name in enumerate(self.seats.hours)}
        return replace(self.settings, players=tuple(waits), starting_scores={}, exempt=frozenset(), waits=waits)


def calibrated(chance: float) -> float:
    slope, bias = CALIBRATION
    chance = min(max(chance, 1e-3), 1 - 1e-3)
    return 1 / (1 + math.exp(-slope * math.log(chance / (1 - chance)) - bias))


class Call:
    """The caller sets the end of its `turn`, once that is known."""

    def __init__(self, flip: Flip, opening: Opening, flips: Flips, context: Context) -> None:
        self.opening, self.turn, self._flips, self._context = opening, Turn(flip, math.inf), flips, context
        self.answer: tuple[np.ndarray, list[Hand]] | None = None
        """The bearings and the sightings of the hand that took the card's answer."""
        self._grips: list[Grip] = []
        self._grabs: list[Grab] = []  # Those that are published, with players named by their seats' numbers.
        self._held: list[Grab] = []
        self._called_until = self._checked_until = -math.inf
        self._doubted = bool(flip.doubt)

    @property
    def pending_since(self) -> float:
        """The earliest time that has yet to be called, or infinity."""
        soonest = min([self.due_at - 1e-3, *(grip.peak.at - 0.1 for grip in self._uncalled())])
        return max(soonest, self._called_until + 1e-3)  # A call has weighed the grips just after it too.

    @property
    def due_at(self) -> float:
        """The time up to which the next call will go: the round's close, or else just after a grip."""
        verdict = self._likely()
        gripped = min((grip.peak.at + GRIP_S for grip in self._uncalled()), default=math.inf)
        if verdict.closed_at <= self._called_until:
            return gripped
        return verdict.closed_at if verdict.right and not self._shouted else min(verdict.closed_at, gripped)

    def update(self, grips: Sequence[Grip], now: float, settled: float) -> Iterator[Event]:
        """Call what is due, given that ticks until `now` have been read, and that those until `settled` are final."""
        since, end = self.turn.flip.at - EARLY_S, min(self.turn.next_flip_at - EARLY_S, self.turn.removed_at)
        self._grips = [grip for grip in grips if since < grip.peak.at < end]
        for likely in (grip for grip in self._uncalled() if grip.chance > LIKELY):
            hands_around(likely, self._context.ticks)  # Now, so that a live call need not wait for it.
        shown = settled if self._context.hindsight else max(now - SHOWS_S + 1e-6, settled)
        while (due := self.due_at) < math.inf and due <= shown:
            if (events := self._call(due, final=due <= settled)) is None:
                break
            yield from events
        if self._checked_until < self._called_until <= settled:
            yield from self._call(self._called_until, final=True) or ()
        for grab in list(self._held):
            if (grip := _same(grab, grips)) and grip.until < math.inf and grip.until <= settled:
                self._held.remove(grab)
                yield Release(round(max(grip.until, grab.at), 3), self._context.seats.name(grab.player), grab.figure)

    @property
    def _shouted(self) -> bool:
        """Whether a shout may close the round at any time, which the camera cannot know."""
        card, variant = self.turn.flip.card, self._context.settings.variant
        return variant.action(card) == "shout" if card else variant is not Variant.ONE

    def _likely(self) -> Verdict:
        """The verdict on the likely grips, as if each were another player's. It says when the round closes."""
        grabs = [grab_of(g, seat, g.peak.at, self.turn) for seat, g in enumerate(self._grips) if g.chance > LIKELY]
        return judge(self._context.settings, self.turn, grabs)

    def _is_published(self, grip: Grip) -> bool:
        return any(_same(grab, [grip]) for grab in self._grabs)

    def _uncalled(self) -> list[Grip]:
        later = (grip for grip in self._grips if grip.peak.at > self._called_until and grip.chance > FAINT)
        return [grip for grip in later if not self._is_published(grip)]

    def _call(self, until: float, final: bool) -> list[Event] | None:
        """The events that are new until that time, or None if the ruling is unsure and later ticks may settle it."""
        settings, seats, turn = self._context.settings_by_seat, self._context.seats, self.turn
        for grip in (grip for grip in self._grips if grip.chance > LIKELY):
            seats.expect(grip.bearings)
        closes = self._likely().closed_at <= until  # Then a grip that seems to come later may still be in time.
        grips = [grip for grip in self._grips if seats.hours and grip.peak.at <= until + PATIENCE_S * closes]
        owners = [seats.chances(grip.bearings, _holders(grip)) for grip in grips]
        draws = draws_of(settings, turn, grips, owners, self._context.heed_answers)
        best = likeliest(draws)
        fresh = {
            index: grab_of(grip, seat, grip.peak.at, turn)
            for index, (grip, seat) in enumerate(zip(grips, best.seats, strict=True))
            if seat >= 0 and grip.peak.at <= until + GRIP_S / 3 and not self._is_published(grip)
        }
        announced, verdict = judge(settings, turn, self._grabs), judge(settings, turn, [*self._grabs, *fresh.values()])
        risks = dict(self._risks(grips, draws, best, verdict))
        chance = calibrated(math.prod(1 - risk for risk in risks.values()))
        if chance < SURE and not final:
            return None
        said = "card at %.2f s: the ruling is %.1f%% sure so far, and is for review below %.0f%%."
        log.debug(said, turn.flip.at, 100 * chance, 100 * THRESHOLD)
        for reason, risk in (pair for pair in risks.items() if pair[1] > NEGLIGIBLE):
            log.debug("card at %.2f s: a risk of %.1f%%. %s", turn.flip.at, 100 * risk, reason)
        self._grabs += fresh.values()
        events: list[Event] = []
        for index, grab in fresh.items():
            confidence = sum(draw.weight for draw in draws if draw.seats[index] == int(grab.player))
            events.append(self._published(grips[index], grab, confidence, chance, verdict))
        # A verdict that the players have heard is withdrawn only if it has become less likely than not.
        heard = announced.closed_at <= self._called_until and not self._context.hindsight
        if chance < (0.5 if heard else THRESHOLD) and (closes or self._shouted) and not self._doubted:
            at = min([verdict.closed_at, until, *(grip.peak.at for grip in grips if grip.chance > FAINT)])
            self._doubted = True
            events.append(Doubt(round(max(at, turn.flip.at), 3), max(risks, key=lambda reason: risks[reason])))
        self._called_until, self._checked_until = until, until if final else self._checked_until
        return events

    def _risks(
        self, grips: Sequence[Grip], draws: Sequence[Draw], best: Draw, verdict: Verdict
    ) -> Iterator[tuple[Reason, float]]:
        """Each way in which the verdict may be wrong, with its probability."""
        yield Reason(Cause.MAYBE_NOT_FLIPPED), 1 - self.opening.chance
        yield (
            Reason(Cause.CARD_HARD_TO_READ if self.opening.card else Cause.CARD_UNREAD),
            1 - self._flips.confidence(self.opening, self._grips),
        )
        if others := [draw for draw in draws if draw.ruling != ruling_of(verdict)]:
            yield self._question(grips, best, likeliest(others), verdict), sum(draw.weight for draw in others)
        for grip in (grip for grip in grips if grip.peak.at <= verdict.closed_at):
            if (risk := TUG_LOST * grip.tugged * grip.chance) > NEGLIGIBLE:
                yield Reason(Cause.TWO_HANDS, figure=grip.figure), risk

    def _question(self, grips: Sequence[Grip], best: Draw, rival: Draw, verdict: Verdict) -> Reason:
        """What the likeliest other ruling turns on."""
        seats, close = self._context.seats, max(verdict.closed_at, rival.verdict.closed_at)
        for grip, ours, theirs in zip(grips, best.seats, rival.seats, strict=True):
            if ours != theirs and grip.peak.at <= close + GRIP_S:
                if min(ours, theirs) >= 0:
                    return Reason(Cause.WHO_TOOK, figure=grip.figure, players=[seats.name(ours), seats.name(theirs)])
                return Reason(Cause.MAYBE_TAKEN if ours < 0 else Cause.MAYBE_KNOCKED, figure=grip.figure)
        names = {str(number): name for number, name in enumerate(seats.hours)}
        question = renamed(question_between(verdict, rival.verdict), names)
        assert isinstance(question, Reason)
        return question

    def _published(self, grip: Grip, grab: Grab, confidence: float, chance: float, verdict: Verdict) -> Grab:
        if grab is verdict.right:
            self.answer = grip.bearings, _holders(grip)
        player = self._context.seats.name(grab.player)
        evidence = evidence_on(grip, player, self._context.ticks, self._context.seats)
        evidence["confidence"], evidence["ruling"] = round(confidence, 4), round(chance, 4)
        uncertainty = float(np.ptp(grip.peak.quantiles(np.array([0.16, 0.84])))) / 2 + 2 * JITTER_S
        # The rules take a figure to be put down by its player's next grab, unless they are told otherwise.
        twice = any(other.player == grab.player and grab.at < other.at < grip.until for other in self._grabs)
        until = round(min(grip.until, self._context.ticks[-1].time), 3) if twice else None
        self._held += [] if twice else [grab]
        # A late grab has no part in this ruling, but it may have if the card is corrected.
        late = grab.at - uncertainty > verdict.closed_at and confidence < THRESHOLD
        doubt = Reason(Cause.MAYBE_KNOCKED, figure=grab.figure) if late else None
        return Grab(round(grab.at, 3), player, grab.figure, until, round(uncertainty, 3), doubt, evidence)


def _same(grab: Grab, grips: Sequence[Grip]) -> Grip | None:
    return next((g for g in grips if g.figure is grab.figure and abs(g.peak.at - grab.at) < SAME_GRIP_S), None)


def _holders(grip: Grip) -> list[Hand]:
    """The sightings of the hand that holds a grip's figure."""
    token = list(Figure).index(grip.figure)
    return [
        hand
        for tick in grip.held[::2]
        for hand in hands_in(tick)
        if hand.holding > 0.5 and abs(hand.grip - tick.place(token)) < HOLDING_MM * tick.window.px_per_mm
    ]
