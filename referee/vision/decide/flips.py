"""Which of the possible flips begin a round, and with which card.

Each candidate is one of: no flip, a flip of some card, or a flip that cannot be read. Bayes' rule weighs those by the
spotter's peak, the readings at its place, and two facts of the game: a card comes once, and players go for its answer.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from referee.rules import ALL_CARDS, Card, Figure, Settings
from referee.vision.detect.card_classifier import PAIRS, PLAUSIBLE, Reading
from referee.vision.spot.outputs import FLIP
from referee.vision.spot.peaks import Grip, Peak

from .scenes import Scene

#: Two flips are at least this far apart.
APART_S = 1.0
#: A flipped card is read for this long.
READING_S = 2.5
#: Its face may show for this long before it lies still.
TURNING_S = 1.2
#: Its middle is within about this of the spotter's place for it.
PLACE_MM = 30
#: One that lay there already is within about this of the pile. Won cards lie further off.
BY_PILE_MM = 120
#: A reading from this confidence up says that its card has been on the table.
SIGHTED = 0.8
#: A card that has not been seen for this long is face up no longer.
HIDDEN_S = 4.0
#: One that was flipped longer ago than this may have gone under the pile, or into the next game.
RETURNS_S = 20.0
#: The spotter's place is wrong this often, mostly for a flip beyond its window.
MISPLACED = 0.02
#: Whatever its confidence, a reading takes a card for another colouring of its drawing this often.
MISREAD = 0.003
#: Likelihood ratios for a flip: of a card that is new, that was seen before, that is still face up, or unreadable.
NEW, SEEN_BEFORE, FACE_UP, UNREAD = 10.0, 0.5, 0.01, 0.2
#: Likelihood ratios for a card whose answer is then taken, and for one whose answer is not.
ANSWERED, UNANSWERED = 5.0, 0.1
#: The share of grips outside any round that the spotter does not know for tidying up.
STRAY = 0.01
#: A round's last grip comes within this of its answer.
STRAGGLING_S = 1.5
#: Nobody takes longer than this to answer.
THINKING_S = 15.0
#: A flip that only its answer gives away is dated this long before that.
USUAL_ANSWER_S = 1.0
#: A grip this long before a flip's time may answer it, since a face shows before it is still.
EARLY_S = 0.25

_INDEX = {card: index for index, card in enumerate(ALL_CARDS)}
_ANSWERS = np.array([list(Figure).index(card.answer) for card in ALL_CARDS])
_DRAWINGS = np.array([PAIRS.index((card.first.shape, card.second.shape)) for card in ALL_CARDS])
_SIBLINGS = (_DRAWINGS[:, None] == _DRAWINGS) / (_DRAWINGS[0] == _DRAWINGS).sum()


class Source(Enum):
    """What suggests a flip."""

    SPOTTED = auto()
    APPEARED = auto()
    """A new card was read."""
    LYING = auto()
    """Cards lay there when the watch began."""
    IMPLIED = auto()
    """A figure was taken."""


#: The prior of each source but the spotter, which gives its own. A card that appears beyond its window is likelier.
PRIORS, BEYOND_WINDOW = {Source.APPEARED: 0.01, Source.LYING: 0.3, Source.IMPLIED: 0.1}, 0.1


@dataclass(frozen=True)
class Candidate:
    at: float
    source: Source
    prior: float
    place: complex | None = None


@dataclass(frozen=True, eq=False)
class Opening:
    """A candidate, weighed. `chance` is that it is a flip, and `confidence` that its card is then `card`."""

    candidate: Candidate
    chance: float
    card: Card | None
    confidence: float
    reading: Reading | None
    likelihoods: np.ndarray
    """Of each of ALL_CARDS and then of an unreadable one, before any grab is heeded."""

    @property
    def at(self) -> float:
        return self.candidate.at


class Flips:
    """`scenes` are the latest, which the caller keeps. Without `heed_answers`, a grab never says which card it was."""

    def __init__(self, settings: Settings, scenes: Sequence[Scene], heed_answers: bool) -> None:
        self._scenes, self._heed_answers = scenes, heed_answers
        self._grabbed = np.array([settings.variant.action(card) == "grab" for card in ALL_CARDS])
        self._unspotted: list[Candidate] = []
        self._since, self._last_seen = np.full((2, len(ALL_CARDS)), -math.inf)
        self._known = np.zeros(len(ALL_CARDS), bool)
        self._watching_since = math.inf

    def notice(self, scene: Scene) -> None:
        """Note the cards that have come into view."""
        if self._watching_since == math.inf:
            self._watching_since = scene.time
            self._unspotted.append(Candidate(scene.time, Source.LYING, PRIORS[Source.LYING]))
        for face in scene.faces:
            if face.reading and face.reading.confidence >= SIGHTED:
                index = _INDEX[face.reading.card]
                if scene.time - self._last_seen[index] > HIDDEN_S:
                    self._known[index], self._since[index] = self._last_seen[index] > -math.inf, scene.time
                    fraction = scene.window.fraction(face.at) - 0.5 - 0.5j
                    beyond = max(abs(fraction.real), abs(fraction.imag)) > 0.47
                    prior = BEYOND_WINDOW if beyond else PRIORS[Source.APPEARED]
                    if scene.time > self._watching_since + APART_S / 2:
                        self._unspotted.append(Candidate(scene.time, Source.APPEARED, prior, face.at))
                self._last_seen[index] = scene.time

    def openings(self, peaks: Sequence[Peak], grips: Sequence[Grip], last: Opening | None) -> list[Opening]:
        """The flips after the `last` that are likelier than not, in time order. The likeliest is settled first."""
        since = max(last.at + APART_S if last else -math.inf, self._scenes[-1].time - THINKING_S - READING_S)
        self._unspotted = [one for one in self._unspotted if one.at > since]
        candidates = [one for one in self._candidates(peaks, grips) if one.at > since]
        kept = [last] if last else []
        while candidates:
            ends = [one.at for one in candidates if one.prior > 0.5] + [one.at for one in kept]
            weighed = [self._weigh(one, grips, kept, ends) for one in candidates]
            # What the spotter saw, or a card that showed, explains a grab better than a flip that nothing showed.
            likely = [one for one in weighed if one.chance > 0.5]
            best = max(likely, key=lambda one: (one.candidate.source is not Source.IMPLIED, one.chance), default=None)
            if best is None:
                break
            kept = sorted([*kept, best], key=lambda one: one.at)
            candidates = [
                one for one in candidates if abs(one.at - best.at) > APART_S or self._precedes(one, best, grips)
            ]
        return [one for one in kept if one is not last]

    def _precedes(self, one: Candidate, best: Opening, grips: Sequence[Grip]) -> bool:
        """A card that lay there may be answered just before the next is flipped."""
        return one.source is Source.LYING and any(one.at < grip.peak.at < best.at - EARLY_S for grip in grips)

    def _candidates(self, peaks: Sequence[Peak], grips: Sequence[Grip]) -> Iterator[Candidate]:
        yield from (Candidate(peak.at, Source.SPOTTED, peak.chance, peak.tick.place(FLIP)) for peak in peaks)
        yield from self._unspotted
        for grip in (grip for grip in grips if grip.chance > 0.5):
            at = max(grip.peak.at - USUAL_ANSWER_S, self._watching_since)
            yield Candidate(at, Source.IMPLIED, PRIORS[Source.IMPLIED])

    def _weigh(self, one: Candidate, grips: Sequence[Grip], kept: Sequence[Opening], ends: list[float]) -> Opening:
        soonest = one.at + (APART_S if one.source is not Source.LYING else 0)
        end = min([one.at + THINKING_S, *(at for at in ends if at > soonest)])
        following = [grip for grip in grips if one.at - EARLY_S < grip.peak.at < end - EARLY_S]
        novelty = self._novelty(one, kept)
        read, readings = self._read(one, until := min(end - EARLY_S, one.at + READING_S), novelty)
        likelihoods = np.append(read * novelty, max(1 - read.sum(), 0) * UNREAD)
        thinking = not any(grip.chance > 0.5 for grip in following) and self._scenes[-1].time < until
        heeded = likelihoods if thinking else likelihoods * self._answered(following)
        before = next((other for other in reversed(kept) if other.at < one.at), None)
        free_at = _over_at(before, grips) if before else -math.inf
        stray = 1 - (1 - STRAY) * max((grip.chance for grip in following if grip.peak.at > free_at), default=0)
        odds = one.prior / (1.001 - one.prior) * heeded.sum() / stray
        if one.source is Source.IMPLIED and before and one.at - before.at < READING_S:
            odds = 0.0  # Its grip answers that flip, and its readings are of that card.
        cards = heeded if self._heeds(one) else likelihoods
        confidence = float(cards[best := int(cards[:-1].argmax())] / cards.sum())
        if confidence < PLAUSIBLE or read[best] < MISREAD:
            return Opening(one, odds / (1 + odds), None, 0.0, None, likelihoods)
        reading = max(readings, key=lambda reading: reading.probabilities[best])
        return Opening(one, odds / (1 + odds), ALL_CARDS[best], confidence, reading, likelihoods)

    def confidence(self, opening: Opening, grips: Sequence[Grip]) -> float:
        """The probability that a published card is right, now that its round has had those grips."""
        cards = opening.likelihoods * (self._answered(grips) if self._heeds(opening.candidate) else 1)
        return float(cards[_INDEX[opening.card]] / cards.sum()) if opening.card else 0.0

    def _heeds(self, one: Candidate) -> bool:
        """Of several cards that lay there, only the answer can tell which is in play."""
        return self._heed_answers or one.source is Source.LYING

    def _answered(self, grips: Sequence[Grip]) -> np.ndarray:
        """The likelihood of those grips, for each card and then for an unreadable one."""
        taken = np.array([max((g.chance for g in _first(grips) if g.figure is f), default=0.0) for f in Figure])
        taken /= max(taken.sum(), 1) ** 2  # Players who take several figures are guessing.
        return np.append(np.where(self._grabbed, UNANSWERED + (ANSWERED - UNANSWERED) * taken[_ANSWERS], 1), 1)

    def _novelty(self, one: Candidate, kept: Sequence[Opening]) -> np.ndarray:
        if one.source is Source.LYING:
            novelty = np.where(self._since < one.at + TURNING_S, 1.0, FACE_UP)
        else:
            shown = (self._since < one.at - TURNING_S) | (self._since < self._watching_since + APART_S / 4)
            lately = shown & (self._last_seen > one.at - HIDDEN_S)
            novelty = np.where(
                lately, FACE_UP, np.where(self._known | (shown & (self._last_seen > -math.inf)), SEEN_BEFORE, NEW)
            )
        for other in kept:
            if other.card and abs(other.at - one.at) < RETURNS_S:
                novelty[_INDEX[other.card]] = FACE_UP**3
        return novelty

    def _read(self, one: Candidate, until: float, novelty: np.ndarray) -> tuple[np.ndarray, list[Reading]]:
        """The probability of each card at a candidate's place: the readings' mean, in which the surest count most."""
        weights: dict[float, tuple[Reading, float]] = {}
        for scene in (scene for scene in self._scenes if one.at - 0.1 <= scene.time <= until):
            place, spread = (one.place, PLACE_MM) if one.place is not None else (scene.pile, BY_PILE_MM)
            for face in scene.faces:
                if reading := face.reading:
                    near = math.exp(-((scene.mm(face.at - (place or scene.window.middle)) / spread) ** 2) / 2)
                    odds = reading.confidence / (1.02 - reading.confidence)
                    old = reading.confidence >= SIGHTED and novelty[_INDEX[reading.card]] <= FACE_UP
                    weights[id(reading)] = reading, (near + MISPLACED) * (FACE_UP if old else 1) * odds
        total = sum((weight * reading.probabilities for reading, weight in weights.values()), np.zeros(len(ALL_CARDS)))
        read = total / (sum(weight for _, weight in weights.values()) + 0.02)
        return (1 - MISREAD) * read + MISREAD * _SIBLINGS @ read, [reading for reading, _ in weights.values()]


def _first(grips: Sequence[Grip]) -> list[Grip]:
    """Those of the first scramble. Later ones may answer a later card."""
    began = next((grip.peak.at for grip in grips if grip.chance > 0.5), math.inf)
    return [grip for grip in grips if grip.peak.at < began + 2 * STRAGGLING_S]


def _over_at(opening: Opening, grips: Sequence[Grip]) -> float:
    """When the last grip of a flip's round has been made."""
    own = [grip for grip in _first([g for g in grips if g.peak.at > opening.at - EARLY_S]) if grip.chance > 0.5]
    answer = next((grip for grip in own if opening.card and grip.figure is opening.card.answer), None)
    if answer:
        return answer.peak.at + STRAGGLING_S
    return own[0].peak.at + 3 * STRAGGLING_S if own else opening.at + THINKING_S
