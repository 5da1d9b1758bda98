"""The margin by which a round was won, and its uncertainty. It never changes a ruling.

A margin compares like with like: an attempt with an attempt, or a hand's arrival with a hand's arrival.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from referee.languages import Catalogue, catalogue
from referee.rules import Attempt, Grab, Round, Settings
from referee.rules.verdict import mistake_in

from .positions import measurement, rivals_of

#: A hand that reached the figure more than this before or after the grab was not racing for it.
RACE_WINDOW_S = 1.0
#: A hand that grabs another figure within this time was only passing over this one.
PASSING_S = 0.4
#: Arrivals with a larger error count as not measured.
MAX_ARRIVAL_ERROR_S = 0.25
#: A word's onset lasts about this long, which limits how well its start is known.
SHOUT_ONSET_ERROR_S = 0.01


@dataclass(frozen=True)
class Margin:
    """The first right answer compared with the `rival`'s `attempt`, or without one with the arrival of their hand."""

    right: Attempt
    right_at: float | None
    """The time of the right player's attempt or arrival, to match `rival_at`. None if the arrival is unknown."""
    rival: str
    rival_at: float
    attempt: Attempt | None
    uncertainty: float
    race: bool
    """Whether the rival was after the right answer too."""

    @property
    def seconds(self) -> float:
        """The winner's lead. It is negative if the rival came earlier, but was wrong or did not get the figure.

        If the winner's arrival is unknown, their grab stands in for it, which gives a lower bound.
        """
        seconds = max(self.rival_at - self.right.at, 0.0) if self.right_at is None else self.rival_at - self.right_at
        return seconds if self.attempt else round(seconds, 2)  # No arrival is known to a millisecond.

    @property
    def measured(self) -> bool:
        """Whether both times are known. Otherwise `seconds` is only a lower bound."""
        return self.right_at is not None

    @property
    def left_empty(self) -> bool:
        """Whether the rival's hand may have arrived first, yet left without the figure."""
        return not self.attempt and not (self.clear and self.seconds > 0)

    @property
    def clear(self) -> bool:
        """Whether the margin exceeds its uncertainty, so that the order is known."""
        return abs(round(self.seconds, 3)) > round(self.uncertainty, 3)

    @property
    def arrivals(self) -> dict[str, float]:
        """When each hand reached the figure, in order. Empty unless the order can be told from arrivals."""
        if self.attempt or (self.right_at is None and not self.clear):
            return {}
        times = [(self.right_at, self.right.player), (self.rival_at, self.rival)]
        return {player: at for at, player in sorted((at, player) for at, player in times if at is not None)}

    def text(self, say: Catalogue) -> str:
        size = {"ms": round(abs(self.seconds) * 1000), "spread": round(self.uncertainty * 1000)}
        values = size | {"gap": say("gap", **size)}
        if self.attempt and not self.race:  # A wrong answer is wrong whenever it came, so the order is only reported.
            pair = (self.attempt, self.right) if self.clear and self.seconds < 0 else (self.right, self.attempt)
            first, second = (done(attempt, say) for attempt in pair)
            return say("in_turn" if self.clear else "at_once", first=first, second=second, **values)
        if self.attempt:
            key = f"{'ahead' if self.clear else 'level'}_{self.right.action}"
        elif self.right_at is None:
            key = "ahead_at_least" if self.clear else "arrived_too"
        else:
            key = "arrived_together" if not self.clear else "arrived_first" if self.seconds > 0 else "arrived_later"
        return say(key, player=self.right.player, rival=self.rival, figure=self.right.figure, **values)

    def __str__(self) -> str:
        return self.text(catalogue("en"))

    def report(self) -> dict[str, Any]:
        return {
            "player": self.right.player,
            "rival": self.rival,
            "between": "attempts" if self.attempt else "arrivals",
            "seconds": round(self.seconds, 3),
            "uncertainty": round(self.uncertainty, 3),
            "race": self.race,
            "clear": self.clear,
            "measured": self.measured,
            "text": str(self),
        }


def done(attempt: Attempt, say: Catalogue) -> str:
    return say("done", player=attempt.player, deed=say(f"did_{attempt.action}", figure=attempt.figure))


def margin_of(played: Round, settings: Settings, frame_interval: float) -> Margin | None:
    """Return the margin over the nearest rival for the answer, or else over another player's nearest wrong attempt."""
    return min(_margins(played, settings, frame_interval), key=closeness, default=None)


def closeness(margin: Margin) -> tuple[bool, bool, float, float]:
    """Return a sort key that puts the closest finish first: the race whose rival came soonest after the answer.

    The margin itself only breaks ties, since a winner may have hovered over the figure for a long time.
    """
    behind = margin.rival_at - margin.right.at
    return not margin.race, not margin.measured, max(behind, 0) if margin.race else abs(behind), abs(margin.seconds)


def uncertainty_of(attempt: Attempt, frame_interval: float) -> float:
    """Return the ± seconds on an attempt: at least half a frame for a grab, and a word's onset for a shout."""
    return max(attempt.uncertainty, frame_interval / 2 if isinstance(attempt, Grab) else SHOUT_ONSET_ERROR_S)


def _margins(played: Round, settings: Settings, frame_interval: float) -> Iterator[Margin]:
    if (right := played.right) is None:
        return
    own = uncertainty_of(right, frame_interval)
    for other in played.attempts:
        if other.player != right.player:
            spread = own + uncertainty_of(other, frame_interval)
            race = other.at >= right.at and not mistake_in(other, played.card, settings)
            race &= other.player not in played.early
            yield Margin(right, right.at, other.player, other.at, other, spread, race)
    for rival, at in rivals_of(right, settings.players).items():
        passing = any(a.player == rival and abs(at - a.at) < PASSING_S for a in played.attempts if isinstance(a, Grab))
        if abs(at - right.at) <= RACE_WINDOW_S and not passing and rival not in played.early:
            spread = max(measurement(right, "arrival_error") or 0, 0) or 2 * own
            arrived = measurement(right, "arrived") if spread <= MAX_ARRIVAL_ERROR_S else None
            yield Margin(right, arrived and min(arrived, right.at), rival, at, None, spread, race=True)
