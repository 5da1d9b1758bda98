"""Selects the candidate flips that begin a round, and their cards.

A candidate is no flip, a flip of some card, or a flip that cannot be read. Bayes' rule weighs these by the spotter's
peak, the readings at its position, and two facts of the game: a card comes once, and players go for its answer.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto

import numpy as np

from referee.rules import ALL_CARDS, Card, Figure, Settings
from referee.vision.detect.card_classifier import MIN_CONFIDENCE, PAIR_INDEX, Reading
from referee.vision.detect.observation import LIKELY
from referee.vision.spot.outputs import FLIP
from referee.vision.spot.peaks import TOKEN, Grip, Peak

from .scenes import Scene

#: Two flips are at least this far apart.
MIN_INTERVAL_S = 1.0
#: A card's face may show for the first before it lies still, and is then read for the second.
TURNING_S, READING_S = 1.2, 2.5
#: A grip this long before a flip's time may answer it, since a face shows before it is still.
EARLY_GRIP_S = 0.25
#: An answer's usual delay, which dates a flip that was not seen, and its longest delay.
USUAL_ANSWER_S, MAX_ANSWER_S = 1.0, 15.0
#: A round's last grip comes within this of its answer.
LATE_GRIP_S = 1.5
#: The spread of a card's position: around the spotter's estimate, or without one around the pile.
POSITION_ERROR_MM, PILE_DISTANCE_MM = 30, 120
#: A reading from this confidence up shows that its card has been on the table.
SEEN_CONFIDENCE = 0.8
#: A card that is unseen for UNSEEN_S is no longer face up. It may be back in the pile RESHUFFLE_S after its flip.
UNSEEN_S, RESHUFFLE_S = 4.0, 20.0
#: How often the spotter's position is wrong, mostly for a flip beyond its window.
POSITION_ERROR_RATE = 0.02
#: How often a reading, whatever its confidence, takes a card for another colouring of its drawing.
MISREAD_RATE = 0.003
#: Likelihood ratios for a flip: of a card that is new, that was seen before, that is still face up, or unreadable.
NEW, SEEN_BEFORE, FACE_UP, UNREADABLE = 10.0, 0.5, 0.01, 0.2
#: Likelihood ratios for a card whose answer is then taken, and for one whose answer is not.
ANSWERED, UNANSWERED = 5.0, 0.1
#: How often a grip outside any round is not recognised as tidying up.
STRAY_GRIP_RATE = 0.01
#: The priors of candidates that the spotter did not give. A card that appears beyond its window is likelier a flip.
APPEARED_PRIOR, BEYOND_WINDOW_PRIOR, AT_START_PRIOR, IMPLIED_PRIOR = 0.01, 0.1, 0.3, 0.1

_INDEX = {card: index for index, card in enumerate(ALL_CARDS)}
_ANSWERS = np.array([TOKEN[card.answer] for card in ALL_CARDS])
_SAME_DRAWING = (PAIR_INDEX[:, None] == PAIR_INDEX) / (PAIR_INDEX[0] == PAIR_INDEX).sum()


class Source(Enum):
    """What suggests a flip."""

    SPOTTER = auto()
    APPEARED = auto()  # A new card was read.
    AT_START = auto()  # Cards lay face up when the video began.
    IMPLIED = auto()  # A figure was taken.


@dataclass(frozen=True)
class Candidate:
    at: float
    source: Source
    prior: float
    position: complex | None = None


@dataclass(frozen=True)
class Hypothesis(Candidate):
    """A weighed candidate. `probability` is that it is a flip, and `confidence` that its card is then `card`."""

    probability: float = 0.0
    likelihoods: np.ndarray = field(default_factory=lambda: np.zeros(0), compare=False)
    """Of each of ALL_CARDS and then of an unreadable one, before the grips are taken into account."""
    card: Card | None = None
    confidence: float = 0.0
    reading: Reading | None = None


class FlipSelector:
    """The caller keeps `scenes` up to date. Without `use_answer_prior`, a grab is no evidence of which card it was."""

    def __init__(self, settings: Settings, scenes: Sequence[Scene], use_answer_prior: bool) -> None:
        self._scenes, self._use_answer_prior = scenes, use_answer_prior
        self._is_grabbed = np.array([settings.variant.action(card) == "grab" for card in ALL_CARDS])
        self._unspotted: list[Candidate] = []
        self._appeared_at, self._seen_at = np.full((2, len(ALL_CARDS)), -math.inf)
        self._reappeared = np.zeros(len(ALL_CARDS), bool)
        self._started_at = math.inf

    def observe(self, scene: Scene) -> None:
        """Note the cards that have come into view."""
        if self._started_at == math.inf:
            self._started_at = scene.time
            self._unspotted.append(Candidate(scene.time, Source.AT_START, AT_START_PRIOR))
        for face in scene.faces:
            if face.reading and face.reading.confidence >= SEEN_CONFIDENCE:
                index = _INDEX[face.reading.card]
                if scene.time - self._seen_at[index] > UNSEEN_S:
                    self._reappeared[index], self._appeared_at[index] = self._seen_at[index] > -math.inf, scene.time
                    offset = scene.window.fraction(face.at) - 0.5 - 0.5j
                    prior = BEYOND_WINDOW_PRIOR if max(abs(offset.real), abs(offset.imag)) > 0.47 else APPEARED_PRIOR
                    if scene.time > self._started_at + MIN_INTERVAL_S / 2:
                        self._unspotted.append(Candidate(scene.time, Source.APPEARED, prior, face.at))
                self._seen_at[index] = scene.time

    def select(self, peaks: Sequence[Peak], grips: Sequence[Grip], last: Hypothesis | None) -> list[Hypothesis]:
        """Greedily accept the flips after the `last` that are likelier than not. They are returned in time order."""
        since = max(last.at + MIN_INTERVAL_S if last else -math.inf, self._scenes[-1].time - MAX_ANSWER_S - READING_S)
        self._unspotted = [one for one in self._unspotted if one.at > since]
        candidates, kept = [one for one in self._candidates(peaks, grips) if one.at > since], [last] if last else []
        while True:
            ends = [one.at for one in candidates if one.prior > LIKELY] + [one.at for one in kept]
            weighed = (self._weigh(one, grips, kept, ends) for one in candidates)
            if not (likely := [one for one in weighed if one.probability > LIKELY]):
                return [one for one in kept if one is not last]
            # A flip or a card that was seen explains a grab better than a flip that was not.
            best = max(likely, key=lambda one: (one.source is not Source.IMPLIED, one.probability))
            kept = sorted([*kept, best], key=lambda one: one.at)
            candidates = [one for one in candidates if _are_compatible(one, best, grips)]

    def confidence(self, flip: Hypothesis, grips: Sequence[Grip]) -> float:
        """The probability that a flip's card is right, now that its round has had those grips."""
        cards = flip.likelihoods * (self._grip_likelihoods(grips) if self._uses_answer(flip) else 1)
        return float(cards[_INDEX[flip.card]] / cards.sum()) if flip.card else 0.0

    def _candidates(self, peaks: Sequence[Peak], grips: Sequence[Grip]) -> Iterator[Candidate]:
        yield from (Candidate(peak.at, Source.SPOTTER, peak.probability, peak.places[FLIP]) for peak in peaks)
        yield from self._unspotted
        for grip in (grip for grip in grips if grip.probability > LIKELY):
            yield Candidate(max(grip.at - USUAL_ANSWER_S, self._started_at), Source.IMPLIED, IMPLIED_PRIOR)

    def _weigh(self, one: Candidate, grips: Sequence[Grip], kept: list[Hypothesis], ends: list[float]) -> Hypothesis:
        soonest = one.at + (MIN_INTERVAL_S if one.source is not Source.AT_START else 0)
        end = min([one.at + MAX_ANSWER_S, *(at for at in ends if at > soonest)]) - EARLY_GRIP_S
        following, novelty = [g for g in grips if one.at - EARLY_GRIP_S < g.at < end], self._novelty(one, kept)
        pooled, readings = self._pool_readings(one, until := min(end, one.at + READING_S), novelty)
        likelihoods = np.append(pooled * novelty, max(1 - pooled.sum(), 0) * UNREADABLE)
        waiting = not any(grip.probability > LIKELY for grip in following) and self._scenes[-1].time < until
        with_grips = likelihoods if waiting else likelihoods * self._grip_likelihoods(following)
        previous = next((other for other in reversed(kept) if other.at < one.at), None)
        free_at = _last_grip_at(previous, grips) if previous else -math.inf
        no_flip = 1 - (1 - STRAY_GRIP_RATE) * max((g.probability for g in following if g.at > free_at), default=0)
        odds = one.prior / (1.001 - one.prior) * with_grips.sum() / no_flip
        if one.source is Source.IMPLIED and previous and one.at - previous.at < READING_S:
            odds = 0.0  # Its grip answers that flip, and its readings are of that card.
        flip = Hypothesis(one.at, one.source, one.prior, one.position, odds / (1 + odds), likelihoods)
        cards = with_grips if self._uses_answer(one) else likelihoods
        confidence = float(cards[best := int(cards[:-1].argmax())] / cards.sum())
        if confidence < MIN_CONFIDENCE or pooled[best] < MISREAD_RATE:
            return flip
        reading = max(readings, key=lambda reading: reading.probabilities[best])
        return replace(flip, card=ALL_CARDS[best], confidence=confidence, reading=reading)

    def _uses_answer(self, one: Candidate) -> bool:
        """Of several cards that lay there at the start, only the answer can tell which is in play."""
        return self._use_answer_prior or one.source is Source.AT_START

    def _grip_likelihoods(self, grips: Sequence[Grip]) -> np.ndarray:
        """The likelihood of those grips, for each card and then for an unreadable one."""
        first = _first_scramble(grips)
        taken = np.array([max((g.probability for g in first if g.figure is f), default=0.0) for f in Figure])
        taken /= max(taken.sum(), 1) ** 2  # Players who take several figures are guessing.
        return np.append(np.where(self._is_grabbed, UNANSWERED + (ANSWERED - UNANSWERED) * taken[_ANSWERS], 1), 1)

    def _novelty(self, one: Candidate, kept: Sequence[Hypothesis]) -> np.ndarray:
        """Each card's likelihood ratio, by whether it has been on the table before."""
        if one.source is Source.AT_START:
            novelty = np.where(self._appeared_at < one.at + TURNING_S, 1.0, FACE_UP)
        else:
            earlier = self._appeared_at < max(one.at - TURNING_S, self._started_at + MIN_INTERVAL_S / 4)
            novelty = np.where(self._reappeared | (earlier & (self._seen_at > -math.inf)), SEEN_BEFORE, NEW)
            novelty[earlier & (self._seen_at > one.at - UNSEEN_S)] = FACE_UP
        played = [_INDEX[other.card] for other in kept if other.card and abs(other.at - one.at) < RESHUFFLE_S]
        novelty[played] = FACE_UP**3
        return novelty

    def _pool_readings(self, one: Candidate, until: float, novelty: np.ndarray) -> tuple[np.ndarray, list[Reading]]:
        """Average the readings near a candidate into a probability for each card. The surest weigh most."""
        weights: dict[Reading, float] = {}
        for scene in (scene for scene in self._scenes if one.at - 0.1 <= scene.time <= until):
            centre = one.position or scene.pile or scene.window.centre
            spread = POSITION_ERROR_MM if one.position else PILE_DISTANCE_MM
            for face in scene.faces:
                if reading := face.reading:
                    near = math.exp(-((scene.mm(face.at - centre) / spread) ** 2) / 2) + POSITION_ERROR_RATE
                    old = reading.confidence >= SEEN_CONFIDENCE and novelty[_INDEX[reading.card]] <= FACE_UP
                    weights[reading] = near * (FACE_UP if old else 1) * reading.confidence / (1.02 - reading.confidence)
        total = sum((weight * reading.probabilities for reading, weight in weights.items()), np.zeros(len(ALL_CARDS)))
        pooled = total / (sum(weights.values()) + 0.02)
        return (1 - MISREAD_RATE) * pooled + MISREAD_RATE * _SAME_DRAWING @ pooled, list(weights)


def _are_compatible(one: Candidate, flip: Hypothesis, grips: Sequence[Grip]) -> bool:
    """Whether both can be flips. A card that lay there at the start may be answered just before the next flip."""
    answered = one.source is Source.AT_START and any(one.at < grip.at < flip.at - EARLY_GRIP_S for grip in grips)
    return answered or abs(one.at - flip.at) > MIN_INTERVAL_S


def _first_scramble(grips: Sequence[Grip]) -> list[Grip]:
    """The grips up to shortly after the first likely one. Later ones may answer a later card."""
    began = next((grip.at for grip in grips if grip.probability > LIKELY), math.inf)
    return [grip for grip in grips if grip.at < began + 2 * LATE_GRIP_S]


def _last_grip_at(flip: Hypothesis, grips: Sequence[Grip]) -> float:
    """The latest time of a grip that belongs to a flip's round."""
    own = _first_scramble([grip for grip in grips if grip.at > flip.at - EARLY_GRIP_S and grip.probability > LIKELY])
    if answer := next((grip for grip in own if flip.card and grip.figure is flip.card.answer), None):
        return answer.at + LATE_GRIP_S
    return own[0].at + 3 * LATE_GRIP_S if own else flip.at + MAX_ANSWER_S
