"""By how much a round was won, and how well the frames or the sound can measure that. It never changes a ruling."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from referee.rules import Attempt, Grab, Round, Settings
from referee.rules.verdict import deed, mistake_in

from .evidence import rivals_of

#: A hand that reached the figure longer than this before or after the grab was not racing for it.
RACE_S = 1.0
#: A hand that took another figure less than this long ago is only passing over on its way home.
CARRYING_S = 0.4
#: A word swells for about this long, so its start is known no better.
ONSET_S = 0.01


@dataclass(frozen=True)
class Margin:
    """From the first right answer to the `rival`'s own `attempt`, or, with none, to that hand reaching the figure."""

    right: Attempt
    rival: str
    rival_at: float
    attempt: Attempt | None
    uncertainty: float
    race: bool
    """Whether the rival was after the right answer too."""

    @property
    def seconds(self) -> float:
        """Negative if the rival came earlier, with a wrong answer or without getting the figure."""
        return self.rival_at - self.right.at

    @property
    def clear(self) -> bool:
        """Whether the recording tells which came first."""
        return abs(round(self.seconds, 3)) > round(self.uncertainty, 3)

    def __str__(self) -> str:
        player, rival, figure = self.right.player, self.rival, self.right.figure
        gap = f"{abs(self.seconds) * 1000:.0f} ms"
        spread = f", give or take {self.uncertainty * 1000:.0f}"
        if self.attempt and not self.race:  # A wrong answer is wrong whenever it came, so nothing hangs on the order.
            when = f"{gap} {'later' if self.seconds > 0 else 'earlier'}{spread}" if self.clear else "at the same moment"
            return f"{rival} {deed(self.attempt)} {when}."
        if not self.clear:
            judge = "The frames" if isinstance(self.right, Grab) else "The sound"
            unclear = f"{judge} cannot tell whether {player} or {rival} was first: {gap} apart{spread}."
            return unclear if self.attempt else f"{unclear} {player} came away with the {figure}."
        if self.seconds < 0:
            return f"{rival} reached the {figure} {gap} earlier{spread}, but {player} came away with it."
        first = player if isinstance(self.right, Grab) else f"{player}'s shout"
        return f"{first} by {gap}{spread}."

    def report(self) -> dict[str, Any]:
        return {
            "player": self.right.player,
            "rival": self.rival,
            "seconds": round(self.seconds, 3),
            "uncertainty": round(self.uncertainty, 3),
            "race": self.race,
            "clear": self.clear,
            "text": str(self),
        }


def margin_of(played: Round, settings: Settings, frame_interval: float) -> Margin | None:
    """The margin over the nearest rival for the answer, or else over the nearest wrong attempt by somebody else."""
    return min(_margins(played, settings, frame_interval), key=closeness, default=None)


def closeness(margin: Margin) -> tuple[bool, float]:
    """Sorts the closest finish first."""
    return not margin.race, abs(margin.seconds)


def uncertainty_of(attempt: Attempt, frame_interval: float) -> float:
    """A grab falls between two frames, or anywhere in the time for which the record says that it was hidden."""
    return max(attempt.uncertainty, frame_interval / 2 if isinstance(attempt, Grab) else ONSET_S)


def _margins(played: Round, settings: Settings, frame_interval: float) -> Iterator[Margin]:
    if (right := played.right) is None:
        return
    own = uncertainty_of(right, frame_interval)
    for other in played.attempts:
        if other.player != right.player:
            spread = own + uncertainty_of(other, frame_interval)
            race = other.at >= right.at and not mistake_in(other, played.card, settings)
            yield Margin(right, other.player, other.at, other, spread, race)
    for rival, at in rivals_of(right, settings.players).items():
        carrying = any(a.player == rival and 0 < at - a.at < CARRYING_S for a in played.attempts if isinstance(a, Grab))
        if abs(at - right.at) <= RACE_S and not carrying:
            # Both hands were timed from the same frames, so both are as uncertain.
            yield Margin(right, rival, at, None, 2 * own, race=True)
