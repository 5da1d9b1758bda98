"""Whether a face was just flipped, and when. Won cards also lie about, travel across the table and are uncovered."""

import math
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary, WeakSet

import numpy as np

from referee.rules import Card
from referee.vision.detect.observation import BACK, CLEAR
from referee.vision.detect.runtime import sigmoid
from referee.vision.fitted import perceptron, weights
from referee.vision.track.card_tracks import CardTrack
from referee.vision.track.figures import Disturbance
from referee.vision.track.tracker import Scene

#: Before a flip, a hand is at the pile within this time.
FLIPPING_S = 1.5
#: A grip that draws a card comes this near the pile.
DRAWING_MM = 90
#: Cards that are flipped to one spot land within this of each other.
SAME_SPOT_MM = 50
#: One that is still on its way there is first seen within this.
LANDING_MM = 85
#: Nobody answers sooner than this after a card shows.
SOONEST_S = 0.15
#: A flip that was not seen is dated this long before its grab.
REACTION_S = 1.3
#: A face that shows this soon after the first look may have lain there all along.
OPENING_S = 0.5
#: A flipped card that is lost under an arm, and found again within this time, keeps the time of its flip.
AGAIN_S = 1.5
#: So many tracks are remembered: those of the last few rounds, and as many of each card.
REMEMBERED = 24
#: The places of so many new cards are remembered.
SPOTS = 6
#: A card that comes to one of those after so long out of sight is new again: it went under the pile, or was shuffled.
AWAY_S = 20.0
#: It is not if two other cards have shown within this time. Then won cards are being counted.
DEALING_S = 2.5


@dataclass(frozen=True)
class Guess:
    """The probability that a face is a newly flipped card, and when it was revealed."""

    chance: float
    revealed_at: float
    seen: bool = True
    """False if its flip was not seen, so that `revealed_at` is only some time at which it lay there."""


class Flips:
    """Its evidence never depends on an earlier call, so that one mistake does not lead to the next."""

    def __init__(self) -> None:
        self._began = math.inf
        self._tracks: deque[CardTrack] = deque(maxlen=REMEMBERED)
        self._firsts: deque[CardTrack] = deque(maxlen=SPOTS)
        self._spells: deque[Disturbance] = deque(maxlen=5 * REMEMBERED)
        self._of_card: dict[Card, deque[CardTrack]] = defaultdict(lambda: deque(maxlen=REMEMBERED))
        self._on_spot: WeakSet[CardTrack] = WeakSet()
        self._arrivals: WeakKeyDictionary[CardTrack, list[float]] = WeakKeyDictionary()

    def update(self, scenes: Sequence[Scene]) -> None:
        scene = scenes[-1]
        self._began = min(self._began, scene.time)
        self._spells += scene.new_disturbances
        self._tracks += scene.new_cards
        for track in scene.new_cards:
            self._arrivals[track] = self._arrival(track, scenes)
        for track in self._tracks:
            if track.seen_at == scene.time and track.card and track not in self._of_card[track.card]:
                self._of_card[track.card].append(track)
                self._firsts += [track] * self.is_new(track)

    def answered_at(self, track: CardTrack, answer_only: bool = False) -> float:
        """When a figure first left its place while the face showed."""
        answer = track.reading.card.answer if answer_only and track.reading else None
        spells = (spell for spell in self._spells if spell.until > track.since)
        times = (spell.left_at for spell in spells if not answer_only or spell.figure is answer)
        return min((time for time in times if track.since + SOONEST_S < time < track.gone_at + 0.5), default=math.inf)

    def guess(self, track: CardTrack, now: float) -> Guess:
        chance, revealed_at = self._weigh(track, now)
        if (answered_at := self._answered_unread(track)) < revealed_at + SOONEST_S:
            revealed_at = min(max(answered_at - REACTION_S, track.unseen_at), revealed_at)
        for earlier in self._earlier(track):
            if track.since - earlier.seen_at < AGAIN_S and abs(track.face.at - earlier.face.at) < SAME_SPOT_MM:
                flipped, at = self._weigh(earlier, min(earlier.gone_at, now))
                revealed_at = min(revealed_at, at) if flipped > CLEAR else revealed_at
        seen = min(revealed_at, track.since) > self._began + SOONEST_S
        return Guess(chance, max(revealed_at, self._began), seen)

    def _weigh(self, track: CardTrack, now: float) -> tuple[float, float]:
        """The probability that a face was flipped, and when, by its own track alone."""
        logits, offsets = perceptron(weights("flips"), self.features(track, now)[None])[:, 0].T
        return float(sigmoid(logits).mean()), track.since - float(np.clip(offsets.mean(), -FLIPPING_S / 4, FLIPPING_S))

    def _answered_unread(self, track: CardTrack) -> float:
        """When the answer to a card left its place, if that was since the card under it was last read."""
        card, under = track.card, track.over and track.over.card
        if not (card and under) or card.answer is under.answer:
            return math.inf
        # The card under it may have lain unread through whole rounds, whose answers are not this card's.
        others = (self.answered_at(t, answer_only=True) for t in self._firsts if t.since < track.since)
        after = max([track.unseen_at + SOONEST_S, *(time for time in others if time < track.since)])
        times = (spell.left_at for spell in self._spells if spell.figure is card.answer)
        return min((time for time in times if time > after), default=math.inf)

    def features(self, track: CardTrack, now: float) -> np.ndarray:
        at, since, earlier = track.face.at, track.since, self._earlier(track)
        last, over = earlier[-1] if earlier else None, track.over
        fresh = [t for t in self._tracks if t is not track and t.card and abs(t.since - since) < 3]
        fresh = [t for t in fresh if t.card != track.card and self.is_new(t)]
        left = [spell for spell in self._spells if spell.left_at < since]
        answers = self.answered_at(track), self.answered_at(track, answer_only=True)
        answer = track.reading.card.answer if track.reading else None
        own = [spell for spell in self._spells if spell.figure is answer and spell.until > since - 2 * FLIPPING_S]
        hidden = max((min(s.until, now) - s.since for s in own if since < s.since < track.gone_at), default=0)
        return np.array(
            [
                *(_seconds(hidden), any(since - 3 * FLIPPING_S < spell.left_at < since + SOONEST_S for spell in own)),
                *self._arrivals[track],
                track.reading.confidence if track.reading else 0,
                *(track.card is not None, min(track.sure_readings, 3) / 2, track.score, track.held),
                *(_seconds(track.seen_at - since), _seconds(now - since), track.gone_at <= now, _mm(at)),
                last is not None,
                _seconds(since - last.seen_at) if last else 0,
                _mm(at - last.face.at) if last else 0,
                _seconds(since - earlier[0].since) if last else 0,
                any(abs(t.face.at - at) < SAME_SPOT_MM / 2 and t.looks > 3 for t in earlier),
                any(since - t.since < 9 and self.answered_at(t) < since for t in earlier[-4:]),
                bool(over and over.reading and track.reading and _alike(over.reading.card, track.reading.card)),
                *(over is not None, bool(over and over.card), _seconds(since - over.since) if over else 0),
                sum(t.since > since and t.gone_at > now for t in fresh) / 2,
                sum(t.since <= since and abs(t.face.at) < abs(at) for t in fresh) / 2,
                sum(spell.until > since for spell in left[-5:]) / 2,
                _seconds(min(since - left[-1].left_at, 9) if left else 9),
                *(time < math.inf for time in answers),
                *(_seconds(time - since) if time < math.inf else 0 for time in answers),
            ],
            np.float32,
        )

    def is_new(self, track: CardTrack) -> bool:
        return track.card is not None and not self._earlier(track)

    def _earlier(self, track: CardTrack) -> list[CardTrack]:
        """The earlier tracks of the same card."""
        earlier = [t for t in self._of_card[track.card] if t.since < track.since] if track.card else []
        # One that shows just where it last lay was only under others.
        away = all(
            track.since - t.seen_at > AWAY_S and abs(t.face.at - track.face.at) > SAME_SPOT_MM / 2 for t in earlier[-1:]
        )
        return [] if away and track in self._on_spot else earlier

    def _arrival(self, track: CardTrack, scenes: Sequence[Scene]) -> list[float]:
        """What is known of a face when it first shows."""
        at, since, pile = track.face.at, track.since, scenes[-1].pile
        recent = [scene for scene in scenes if scene.time > since - 2 * FLIPPING_S]
        grips = [(scene.time, hand.seen.at) for scene in recent for hand in scene.hands]
        draws = [time for time, grip in grips if pile is not None and abs(grip - pile) < DRAWING_MM]
        backs = [(s.time, back.score) for s in recent for back in s.seen.of(BACK) if back.held > 0.3]
        covered = [scene.time for scene in recent if pile is not None and scene.seen.cover(pile, 15) > 0.5]
        hand = min(scenes[-1].hands, key=lambda hand: abs(hand.seen.at - at), default=None)
        nearest = min(scenes[-1].new_cards, key=lambda other: abs(other.face.at - (pile or 0)) + abs(other.face.at) / 2)
        # Cards are flipped to where new ones have lain and been answered.
        spots = [abs(at - first.face.at) for first in self._firsts if self.answered_at(first) < math.inf]
        dealt = {t.card for t in self._tracks if t.card and since - DEALING_S < t.since < since}
        if min(spots, default=math.inf) < LANDING_MM and len(dealt) < 2:
            self._on_spot.add(track)
        return [
            *(bool(spots), _mm(min(spots, default=0)), sum(spot < SAME_SPOT_MM for spot in spots) / 3),
            *(pile is not None, _mm(at - (pile or 0)), _mm(pile or 0)),
            _mm(min((abs(grip - (pile or 0)) for time, grip in grips if time > since - FLIPPING_S), default=400)),
            *(_seconds(since - max(times, default=since - 4)) for times in (draws, covered, [t for t, _ in backs])),
            _seconds(since - min(draws, default=since)),
            max((score for time, score in backs if time > since - FLIPPING_S), default=0),
            _mm(hand.seen.at - at if hand else 400),
            min(max((hand.velocity * hand.seen.to_shoulder.conjugate()).real / 700, -2), 2) if hand else 0,
            min(since - track.unseen_at, 3),
            scenes[-1].seen.cover(at),
            track.face.held,
            *(since - self._began < OPENING_S, _seconds(min(since - self._began, 9)), nearest is track),
            any(not scene.seen.steady or scene.seen.unfilmed for scene in recent),
        ]


def _alike(one: Card, other: Card) -> bool:
    """Whether two cards have one drawing, so that either may be a misreading of the other."""
    return one != other and {item.shape for item in one} == {item.shape for item in other}


def _seconds(span: float) -> float:
    return math.log1p(4 * min(max(span, 0), 60)) / 2


def _mm(distance: complex) -> float:
    return min(abs(distance) / 150, 3)
