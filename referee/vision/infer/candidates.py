"""Which of the faces that come into view begin a round."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from referee.rules import Settings
from referee.rules.reasons import Cause, Reason
from referee.vision.detect.observation import CLEAR, HAND
from referee.vision.track.card_tracks import CardTrack
from referee.vision.track.figures import Disturbance
from referee.vision.track.tracker import Scene

from .contests import SHOWN_S, Contest
from .flips import DRAWING_MM, REACTION_S, Flips, Guess
from .grabs import Readings

#: No more evidence is waited for beyond this probability.
CERTAIN = 0.985
#: A face that is this likely to be a flip is a round even if no answer is seen.
LIKELY = 0.85
#: That answer is waited for this long.
UNANSWERED_S = 3.0
#: A face that is less likely than this to be a flip keeps no grab waiting.
POSSIBLE = 0.2
#: A face that lies unanswered for this long is no flip.
LONGEST_LYING_S = 12.0
#: No round is shorter than this. A face that shows for less, and is not answered, is being shuffled.
SHORTEST_S = 0.9
#: A card that is gone for this long has been taken away, and not just laid down or straightened.
GONE_S = 1.5
#: Players seldom think longer than this.
THINKING_S = 6.0
#: A grab with no card in sight is asked about if it is less likely than this to be tidying up.
UNTIDY = 0.25
#: A figure that its taker sets aside is put back within this time.
ASIDE_S = 4.0
#: Until then it stands at least this much further from the middle than it did.
ASIDE_MM = 25


@dataclass(frozen=True)
class Opening:
    """A round begins. Without a `track`, its card was not seen."""

    track: CardTrack | None
    guess: Guess
    doubt: Reason | None = None


class Candidates:
    """`contests` are the latest rounds, to which the caller adds each that opens.

    A face that is answered needs no more waiting for once it is `sure` to be a flip.
    """

    def __init__(self, settings: Settings, scenes: Sequence[Scene], contests: Sequence[Contest], sure: float) -> None:
        self._settings, self._scenes, self._contests = settings, scenes, contests
        self._flips, self._sure = Flips(), sure
        self._guesses: dict[CardTrack, Guess] = {}

    @property
    def flipping_at(self) -> float:
        """When the earliest face showed that may yet turn out to be a flip, or infinity."""
        return min((guess.revealed_at for guess in self._guesses.values() if guess.chance > POSSIBLE), default=math.inf)

    def update(self) -> None:
        self._flips.update(self._scenes)
        self._guesses |= {track: Guess(0, track.since) for track in self._scenes[-1].new_cards}

    def decide(self, last: bool) -> Iterator[Opening]:
        """Say what each face is, if that can be told yet."""
        now = self._scenes[-1].time
        for track in list(self._guesses):
            done = last or track.gone_at <= now or now - track.since > LONGEST_LYING_S
            if self._contests and self._contests[-1].continues(track, self._flips):
                done = True
            else:
                guess = self._guesses[track] = self._flips.guess(track, now)
                if self._is_flip(track, guess, done):
                    yield Opening(track, guess)
                    done = True
            if done:
                del self._guesses[track]

    def _is_flip(self, track: CardTrack, guess: Guess, done: bool) -> bool:
        """A likely flip that was seen needs only to stay up. Any other must be answered, and best account for that."""
        now, read = self._scenes[-1].time, track.sure_readings > 1 and track.card
        if guess.chance < CLEAR or (self._contests and guess.revealed_at < self._contests[-1].flip.at + SHORTEST_S):
            return False
        if done and not track.card and track.seen_at - track.since < SHOWN_S:  # Nobody could read it either.
            return False
        if (answered_at := self._flips.answered_at(track)) > now:
            away = track.card and track.card.answer not in self._scenes[-1].standing and now - track.since < GONE_S
            # A card that calls for a shout moves no figure, so no answer will come to vouch for it.
            shouted = track.card and self._settings.variant.action(track.card) == "shout"
            shown_s = track.seen_at - track.since
            # Its figure may be too faint to be seen going.
            likely = guess.chance > (LIKELY if done or shown_s > UNANSWERED_S else CERTAIN)
            return bool((shouted or (likely and guess.seen)) and read and shown_s >= SHORTEST_S and not away)
        rivals = (other.chance for face, other in self._guesses.items() if face.since < answered_at)
        waited = done or now - answered_at >= GONE_S or bool(read and guess.chance > self._sure)
        return waited and guess.chance >= max(rivals, default=0)

    def unseen(self, spell: Disturbance, readings: Readings) -> Opening | None:
        """A figure is grabbed while no card is in play: one may have been flipped where it is hidden."""
        flips, now = self._flips, self._scenes[-1].time
        over_at = self._contests[-1].over_at if self._contests else -math.inf
        # The last round's figure may have gone back unseen, so a new card is looked for from that round's close.
        closed_at = min(over_at, self._contests[-1].closes_at) if self._contests else over_at
        if readings.untaken > CLEAR or (at := readings.takes[0].at) < closed_at + SHOWN_S:
            return None
        tracks = (track for scene in self._scenes if scene.time > closed_at for track in scene.new_cards)
        played = [contest.track for contest in self._contests]  # A card may be first read after its round's close.
        chances = {t: flips.guess(t, now).chance for t in tracks if (flips.is_new(t) or not t.card) and t not in played}
        asking = (t for t, chance in chances.items() if t.card and t.card.answer is readings.figure and chance > 0.02)
        track = next((t for t in asking if over_at < t.since or t.since < at), None)
        track = track or next((t for t in reversed(chances) if chances[t] > LIKELY and t.since < at - SHOWN_S), None)
        if not track and at < over_at + SHOWN_S:
            return None
        track = track or next((t for t in reversed(chances) if chances[t] > CLEAR and over_at < t.since < at), None)
        drawn = any(
            scene.pile is not None and scene.seen.near(HAND, scene.pile, DRAWING_MM)
            for scene in self._scenes
            if max(over_at - GONE_S, at - THINKING_S) < scene.time < at - SHOWN_S
        )
        if not (track or (drawn and readings.tidying < UNTIDY and not self._was_set_aside(spell))):
            return None
        if track and track.since < at:
            return Opening(track, flips.guess(track, now))
        reason = Reason(Cause.CARD_SEEN_LATE if track else Cause.CARD_UNSEEN)
        return Opening(track, Guess(0, max(at - REACTION_S, over_at, 0), seen=False), reason)

    def _was_set_aside(self, spell: Disturbance) -> bool:
        """Whether the last round took a figure, and only just left it further out. It is being put back."""
        calls = self._contests[-1].calls() if self._contests else {}
        takes = (taken for taken, call in calls.items() if call.take and taken.figure is spell.figure)
        return any(
            spell.since < t.until + ASIDE_S and abs(spell.origin.at) > abs(t.origin.at) + ASIDE_MM for t in takes
        )
