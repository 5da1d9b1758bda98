"""Decides one round's grabs: which are emitted, when, and whether the round is for review."""

import logging
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from referee.rules import Cause, Doubt, Event, Flip, Grab, Reason, Release, Settings, Variant
from referee.rules.doubts import explain_difference
from referee.rules.draws import Draw, likeliest, ruling_of
from referee.rules.reasons import rename_players
from referee.rules.verdict import Turn, Verdict, judge
from referee.vision.detect.observation import LIKELY
from referee.vision.spot.peaks import PLAUSIBLE_GRIP, POSSIBLE_GRIP, Grip

from .draws import GRIP_ERROR_S, sample_draws, to_grab
from .flips import EARLY_GRIP_S, FlipSelector, Hypothesis
from .reaches import Reaches
from .seats import Seats

log = logging.getLogger(__name__)

#: A round whose ruling is less probable than this is for review.
REVIEW_THRESHOLD = 0.9
#: Platt scaling: the slope and the bias that turn the log odds of the draws into those of being right.
#: `calibration.evaluation.accuracy` prints them.
CALIBRATION = (0.96, 0.27)
#: Live, a decision that needs no review is made once the ticks reach this far past it, which a grip needs to show.
LOOKAHEAD_S = 0.1
#: One that was unsure then is tried again with each clip. That gives it many chances, so it must be this probable.
RETRY_THRESHOLD = 0.95
#: A tick's outputs are final after this long. Other decisions wait for that, and an early one is then checked.
FINAL_AFTER_S = 1.0
#: A grip that does not close the round is decided this long after it.
GRIP_DELAY_S = 0.3
NEGLIGIBLE_RISK = 0.003
#: How often a tug of war goes to the hand that gripped second.
TUG_LOST_RATE = 0.4


@dataclass(frozen=True)
class Context:
    """What all rounds of a game share."""

    settings: Settings
    seats: Seats
    offline: bool
    use_answer_prior: bool
    reaches: Reaches = field(default_factory=Reaches)

    @property
    def settings_by_seat(self) -> Settings:
        """The settings for draws, whose players are named by their seats' numbers."""
        waits = {str(seat): self.settings.waits.get(name, 0) for seat, name in enumerate(self.seats.hours)}
        return replace(self.settings, players=tuple(waits), starting_scores={}, exempt=frozenset(), waits=waits)


class GrabDecider:
    """The caller sets the end of its `turn`, once that is known. `answered` is whether the answer has been taken."""

    def __init__(self, flip: Flip, hypothesis: Hypothesis, selector: FlipSelector, context: Context) -> None:
        self.hypothesis, self.turn, self._selector, self._context = hypothesis, Turn(flip, math.inf), selector, context
        self.answered, self._retrying, self._doubted = False, False, bool(flip.doubt)
        self._grips: list[Grip] = []
        self._grabs: list[Grab] = []  # Those that were emitted, with players named by their seats' numbers.
        self._held: list[Grab] = []
        self._decided_until = self._checked_until = -math.inf

    @property
    def pending_since(self) -> float:
        """The earliest time that is still undecided, or infinity."""
        soonest = min([self.due_at - 1e-3, *(grip.at - 0.1 for grip in self._undecided())])
        return max(soonest, self._decided_until + 1e-3)  # A decision has weighed the grips just after it too.

    @property
    def due_at(self) -> float:
        """The time up to which the next decision will go: the round's close, or else just after a grip."""
        verdict = self._provisional_verdict()
        gripped = min((grip.at + GRIP_DELAY_S for grip in self._undecided()), default=math.inf)
        if verdict.closed_at <= self._decided_until:
            return gripped
        return verdict.closed_at if verdict.right and not self._may_be_shouted else min(verdict.closed_at, gripped)

    def update(self, grips: Sequence[Grip], now: float, final_until: float) -> Iterator[Event]:
        """Decide what is due, given that ticks until `now` are scored, and that those until `final_until` are final."""
        end = min(self.turn.next_flip_at - EARLY_GRIP_S, self.turn.removed_at)
        self._grips = [grip for grip in grips if self.turn.flip.at - EARLY_GRIP_S < grip.at < end]
        for index, grab in enumerate(self._grabs):
            if grip := _match(grab, grips):  # Its figure may have been put down since.
                self._grabs[index] = replace(grab, until=max(grip.until, grab.at))
        limit = max(now - LOOKAHEAD_S + 1e-6, final_until)
        while (due := self.due_at) < math.inf and due <= limit:
            if (events := self._decide(due, final=due <= final_until)) is None:
                break
            yield from events
        if self._checked_until < self._decided_until <= final_until:
            yield from self._decide(self._decided_until, final=True) or ()
        for grab in list(self._held):
            if (grip := _match(grab, grips)) and grip.until < math.inf and grip.until <= final_until:
                self._held.remove(grab)
                yield Release(round(max(grip.until, grab.at), 3), self._context.seats.name(grab.player), grab.figure)

    @property
    def _may_be_shouted(self) -> bool:
        """Whether a shout may close the round at any time, which the camera cannot know."""
        card, variant = self.turn.flip.card, self._context.settings.variant
        return variant.action(card) == "shout" if card else variant is not Variant.ONE

    def _provisional_verdict(self) -> Verdict:
        """The verdict on the plausible grips, as if each were another player's. It says when the round closes."""
        plausible = ((seat, grip) for seat, grip in enumerate(self._grips) if grip.probability > PLAUSIBLE_GRIP)
        return judge(self._context.settings, self.turn, [to_grab(self.turn, g, seat, g.at) for seat, g in plausible])

    def _is_emitted(self, grip: Grip) -> bool:
        return any(_match(grab, [grip]) for grab in self._grabs)

    def _undecided(self) -> list[Grip]:
        later = (grip for grip in self._grips if grip.at > self._decided_until and grip.probability > POSSIBLE_GRIP)
        return [grip for grip in later if not self._is_emitted(grip)]

    def _decide(self, until: float, final: bool) -> list[Event] | None:
        """Return the new events until that time, or None if the ruling is unsure and later ticks may settle it."""
        self._context.seats.fit()
        settings, seats, turn = self._context.settings_by_seat, self._context.seats, self.turn
        closes = self._provisional_verdict().closed_at <= until  # Then a grip that seems later may still be in time.
        grips = [grip for grip in self._grips if seats.hours and grip.at <= until + FINAL_AFTER_S * closes]
        owners = [seats.owner(grip) for grip in grips]
        draws = sample_draws(settings, turn, grips, owners, self._context.use_answer_prior)
        best = likeliest(draws)
        new = {
            index: to_grab(turn, grip, seat, grip.at)
            for index, (grip, seat) in enumerate(zip(grips, best.choices, strict=True))
            if seat >= 0 and grip.at <= until + GRIP_DELAY_S / 3 and not self._is_emitted(grip)
        }
        announced, verdict = judge(settings, turn, self._grabs), judge(settings, turn, [*self._grabs, *new.values()])
        risks = dict(self._risks(grips, owners, draws, best, verdict))
        probability = _calibrate(math.prod(1 - risk for risk in risks.values()))
        self._retrying = not final and probability < (RETRY_THRESHOLD if self._retrying else REVIEW_THRESHOLD)
        if self._retrying:
            return None
        message = "card at %.2f s: the ruling is %.1f%% sure so far, and is for review below %.0f%%."
        log.debug(message, turn.flip.at, 100 * probability, 100 * REVIEW_THRESHOLD)
        for reason, risk in (pair for pair in risks.items() if pair[1] > NEGLIGIBLE_RISK):
            log.debug("card at %.2f s: a risk of %.1f%%. %s", turn.flip.at, 100 * risk, reason)
        self._grabs += new.values()
        events: list[Event] = []
        for index, grab in new.items():
            confidence = sum(draw.weight for draw in draws if draw.choices[index] == int(grab.player))
            events.append(self._emit(grips[index], grab, confidence, probability, verdict))
        # A verdict that the players have heard is withdrawn only if it has become less likely than not.
        heard = announced.closed_at <= self._decided_until and not self._context.offline
        unsure = probability < (LIKELY if heard else REVIEW_THRESHOLD)
        if unsure and (closes or self._may_be_shouted) and not self._doubted:
            at = min([verdict.closed_at, until, *(grip.at for grip in grips if grip.probability > POSSIBLE_GRIP)])
            self._doubted = True
            largest, *others = sorted(risks, key=lambda reason: -risks[reason])
            reasons = largest, *(reason for reason in others if risks[reason] > 1 - REVIEW_THRESHOLD)
            events += (Doubt(round(max(at, turn.flip.at), 3), reason) for reason in reasons)
        self._decided_until, self._checked_until = until, until if final else self._checked_until
        return events

    def _risks(
        self, grips: Sequence[Grip], owners: Sequence[np.ndarray], draws: Sequence[Draw], best: Draw, verdict: Verdict
    ) -> Iterator[tuple[Reason, float]]:
        """Yield each way in which the verdict may be wrong, with its probability."""
        yield Reason(Cause.MAYBE_NOT_FLIPPED), 1 - self.hypothesis.probability
        misread = 1 - self._selector.confidence(self.hypothesis, self._grips)
        yield Reason(Cause.CARD_HARD_TO_READ if self.hypothesis.card else Cause.CARD_UNREAD), misread
        questions, left = defaultdict[Reason, float](float), 1.0
        for ruling in dict.fromkeys(draw.ruling for draw in draws if draw.ruling != ruling_of(verdict)):
            others = [draw for draw in draws if draw.ruling == ruling]
            questions[self._question(grips, best, likeliest(others), verdict)] += sum(draw.weight for draw in others)
        for question, share in sorted(questions.items(), key=lambda pair: -pair[1]):
            yield question, share / max(left, share)  # Its risk once the likelier ones are ruled out.
            left -= share
        for grip, owner in (pair for pair in zip(grips, owners, strict=True) if pair[0].at <= verdict.closed_at):
            if (risk := TUG_LOST_RATE * grip.tug_probability * grip.probability) > NEGLIGIBLE_RISK:
                yield Reason(Cause.TWO_HANDS, figure=grip.figure), risk
            if (risk := (1 - owner.sum()) * grip.probability) > NEGLIGIBLE_RISK:
                player = self._context.seats.name(int(owner.argmax()))
                yield Reason(Cause.MAYBE_NEIGHBOUR, player=player, figure=grip.figure), float(risk)

    def _question(self, grips: Sequence[Grip], best: Draw, other: Draw, verdict: Verdict) -> Reason:
        """The question that separates the likeliest ruling from another."""
        seats, close = self._context.seats, max(verdict.closed_at, other.verdict.closed_at)
        for grip, ours, theirs in zip(grips, best.choices, other.choices, strict=True):
            if ours != theirs and grip.at <= close + GRIP_DELAY_S:
                if min(ours, theirs) >= 0:
                    return Reason(Cause.WHO_TOOK, figure=grip.figure, players=[seats.name(ours), seats.name(theirs)])
                return Reason(Cause.MAYBE_TAKEN if ours < 0 else Cause.MAYBE_KNOCKED, figure=grip.figure)
        names = {str(number): name for number, name in enumerate(seats.hours)}
        question = rename_players(explain_difference(verdict, other.verdict), names)
        assert isinstance(question, Reason)
        return question

    def _emit(self, grip: Grip, grab: Grab, confidence: float, probability: float, verdict: Verdict) -> Grab:
        """Give a grab its player's name, its evidence and its uncertainty."""
        seats = self._context.seats
        if grab is verdict.right:
            self.answered = True
            seats.observe_win(self.turn.flip.at, grip)
        evidence = self._context.reaches.evidence(grip, player := seats.name(grab.player), seats)
        evidence["confidence"], evidence["ruling"] = round(confidence, 4), round(probability, 4)
        uncertainty = float(np.ptp(grip.quantiles(np.array([0.16, 0.84])))) / 2 + 2 * GRIP_ERROR_S
        # Without `until`, the rules take a figure to be put down before its player's next grab.
        holds_two = any(other.player == grab.player and grab.at < other.at < grip.until for other in self._grabs)
        put_down = grip.until if grip.until < math.inf else self._grabs[-1].at + GRIP_DELAY_S
        until = round(put_down, 3) if holds_two else None
        self._held += [] if holds_two else [grab]
        # A late grab has no part in this ruling, but it may have if the card is corrected.
        late = grab.at - uncertainty > verdict.closed_at and confidence < REVIEW_THRESHOLD
        doubt = Reason(Cause.MAYBE_KNOCKED, figure=grab.figure) if late else None
        return Grab(round(grab.at, 3), player, grab.figure, until, round(uncertainty, 3), doubt, evidence)


def _calibrate(probability: float) -> float:
    (slope, bias), probability = CALIBRATION, min(max(probability, 1e-3), 1 - 1e-3)
    return 1 / (1 + math.exp(-slope * math.log(probability / (1 - probability)) - bias))


def _match(grab: Grab, grips: Sequence[Grip]) -> Grip | None:
    return next((grip for grip in grips if grip.is_at(grab.figure, grab.at)), None)
