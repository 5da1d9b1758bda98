"""Whom the players took for the winner of a round: who put its figure back, who fetched its card, where that went,
and who flipped the next.

Players err, and some tables have a dealer or leave the cards lying. So each cue counts as far as it has agreed with the
camera in this game, and all of them together can settle a doubt but never overrule what was seen.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from referee.rules import MAX_PLAYERS
from referee.vision.detect.observation import CLEAR
from referee.vision.fitted import softmax, weights
from referee.vision.track.card_tracks import CardTrack
from referee.vision.track.figures import IN_PLACE_MM, Disturbance
from referee.vision.track.seats import log_likelihood
from referee.vision.track.tracker import Scene

from .clues import near

CUES = ("returns", "fetches", "carries", "keeps", "flips")
#: What the players believe multiplies the odds between two of them by no more than this: too little to decide
#: a round that the camera holds even.
MOST_ODDS = 8
#: Fingers that hold a card have their grip within about this of it.
HOLDING_MM = 85
#: A hand is at a card for this long before it leaves, and for this long before a flipped one lies still.
HANDLING_S = 0.4
#: A won card is kept this far from the middle of the figures, or further.
KEPT_MM = 150
#: Until this many rounds have shown otherwise, a table is taken to have the usual customs.
CUSTOM_ROUNDS = 1.5


@dataclass(frozen=True)
class Aftermath:
    """A figure was `taken_at` that time, in a `spell`. If that won a `card`, the `following` may have been flipped."""

    spell: Disturbance
    card: CardTrack | None
    following: CardTrack | None
    taken_at: float
    scenes: Sequence[Scene]

    def cues(self) -> np.ndarray:
        """(CUES, MAX_PLAYERS): how far each cue points to each seat. A row adds up to less than 1 if it is faint."""
        cues, card, following = np.zeros((len(CUES), MAX_PLAYERS)), self.card, self.following
        end = following.since if following else math.inf
        scenes = [scene for scene in self.scenes if self.taken_at < scene.time < end + HANDLING_S]
        if (rest := self.spell.rest) is not None:
            cues[0] = _holders(self.scenes, rest, *_returning(self.spell, self.scenes))
        if card and self.taken_at < card.seen_at < card.gone_at < end:
            cues[1] = _holders(scenes, card.face.at, card.seen_at - HANDLING_S / 2, card.gone_at)
        for track in (track for scene in scenes for track in scene.new_cards):
            if card and card.card and track.card == card.card and abs(track.face.at - card.face.at) > HOLDING_MM / 2:
                cues[2] += _holders(scenes, track.face.at, track.since - HANDLING_S / 4, track.since + HANDLING_S / 4)
                if abs(track.face.at) > KEPT_MM and len(seats := scenes[-1].seats):
                    cues[3, : len(seats)] = softmax(log_likelihood(np.angle(track.face.at * seats.conj(), deg=True)))
        if following:
            cues[4] = _holders(scenes, following.face.at, end - HANDLING_S, end)
        return cues / np.maximum(cues.sum(1, keepdims=True), 1)


def _returning(spell: Disturbance, scenes: Sequence[Scene]) -> tuple[float, float]:
    """From the last look that showed the figure's new place empty until the hand has let go of it."""
    rest, away = spell.rest or 0j, [scene.seen for scene in scenes if spell.vacated_at <= scene.time <= spell.until]
    empty = (
        seen.time for seen in away if seen.cover(rest) < CLEAR and not seen.near(spell.figure, rest, IN_PLACE_MM, 0)
    )
    since = max(empty, default=math.inf)
    return since, min(since + HANDLING_S, spell.until)


def _holders(scenes: Iterable[Scene], at: complex, since: float, until: float) -> np.ndarray:
    hands = (hand for scene in scenes if since <= scene.time <= until for hand in scene.hands)
    return sum((hand.seen.score * near(hand.seen.at - at, HOLDING_MM) * hand.owners for hand in hands), np.zeros(1)) * 2


class Customs:
    """How often each cue has pointed to the camera's winner at this table, beyond what chance would."""

    def __init__(self) -> None:
        self._agreed, self._shown = np.zeros(len(CUES)), np.zeros(len(CUES))

    def odds(self, cues: np.ndarray, chances: np.ndarray, seats: int) -> np.ndarray:
        """The factor for each seat's probability of being the taker, given the camera's `chances`."""
        logits = self.features(cues, chances, seats) @ weights("beliefs")["cues"]
        return np.exp(np.maximum(logits - logits.max(), -math.log(MOST_ODDS)))

    def features(self, cues: np.ndarray, chances: np.ndarray, seats: int) -> np.ndarray:
        """(MAX_PLAYERS, features). The round then counts towards the customs."""
        kept = (self._agreed + 0.75 * CUSTOM_ROUNDS) / (self._shown + CUSTOM_ROUNDS)
        shown, share = cues.sum(1), 1 / max(seats, 2)
        self._agreed += (cues @ chances - share * shown) / (1 - share)
        self._shown += shown
        return np.vstack([weighed := cues * kept[:, None], np.tanh(weighed.sum(0))]).T
