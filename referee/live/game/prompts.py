"""What to ask the players: about a shout or a fault, a figure that is not put back, or who took the card."""

import math
from collections import deque
from collections.abc import Iterable
from typing import Any

from referee.replay.outcomes import InDoubt, in_doubt
from referee.rules import Cause, Event, Figure, Game, Reason, Round, Settings, Shout, Variant, View
from referee.rules.reasons import SOUND_CAUSES
from referee.rules.rounds import faults_of

#: A figure is usually back within three seconds. Asking any sooner would nag.
MISSING_S = 4.0
#: A card that is out of sight for this long has gone, and is not just under an arm.
GONE_S = 0.6
#: Whoever takes the card has a hand this near its middle.
AT_CARD_MM = 100
#: That hand is there within this time of when the card was last seen.
TAKING_S = 0.8


def asks_who_shouted(played: Round, variant: Variant) -> str | None:
    """The question that would settle the round, if any: who shouted "first", or who shouted "instead" of grabbing."""
    shouts = [attempt for attempt in played.attempts if isinstance(attempt, Shout)]

    def heard(doubt: str) -> bool:
        return (
            doubt.cause in SOUND_CAUSES if isinstance(doubt, Reason) else any(shout.doubt == doubt for shout in shouts)
        )

    if variant is Variant.ONE or not played.card or not played.doubts or not all(map(heard, played.doubts)):
        return None
    if variant.action(played.card) == "shout":
        return "first"
    return "instead" if len(shouts) <= 1 and all(shout.doubt for shout in shouts) else None


def asks_of_a_fault(played: Round, settings: Settings) -> dict[str, Any] | None:
    """The one fault in doubt, if any: a `player`'s wait, or who took a `figure`. The faults of `others` stand."""
    reasons = [doubt for doubt in played.doubts if isinstance(doubt, Reason)]
    if len(reasons) == len(played.doubts) == 1 and reasons[0].cause is Cause.MAYBE_EARLY:
        player = reasons[0].details["player"]
        return {"player": player, "others": [name for name in played.faults if name != player]}
    figures = {reason.details.get("figure") for reason in reasons}
    if in_doubt(played, settings) in (InDoubt.FAULT, InDoubt.PENALTY) and len(figures) == 1:
        faults = faults_of(played, settings)
        others = [player for player, _, attempt in faults if not attempt or attempt.figure not in figures]
        return {"figure": figures.pop(), "others": others}
    return None


class Prompts:
    """Follows the camera's views. `carriers` has the player who alone reached for each card, by its flip time."""

    view: View | None = None

    def __init__(self) -> None:
        self.carriers: dict[float, str] = {}
        self._now, self._seen = -math.inf, dict.fromkeys(Figure, -math.inf)
        self._card, self._card_seen = 0j, math.inf
        self._reaches: deque[tuple[float, str]] = deque(maxlen=32)

    @property
    def missing(self) -> list[Figure]:
        return [figure for figure, seen in self._seen.items() if self._now - seen > MISSING_S]

    def wrong_carrier(self, played: Round) -> str | None:
        """Who took the round's card, if that is not its winner and the round has no correction."""
        carrier = self.carriers.get(played.revealed_at)
        return carrier if played.winner not in (None, carrier) and not played.corrections else None

    def observe(self, events: Iterable[Event], game: Game) -> None:
        for view in (event for event in events if isinstance(event, View)):
            if view.at - self._now > MISSING_S:  # Nothing is known of the time before.
                self._seen, self._card_seen = dict.fromkeys(Figure, view.at), math.inf
            self.view, self._now = view, view.at
            self._seen |= dict.fromkeys(map(Figure, view.evidence["figures"]), view.at)
            self._follow_card(view, game.rounds[-1] if game.rounds else None)

    def _follow_card(self, view: View, played: Round | None) -> None:
        if played is None or played.closed_at is None or view.at < played.closed_at:
            self._card_seen = math.inf
            return
        if corners := view.evidence["card"]:
            self._card, self._card_seen = sum(complex(*corner) for corner in corners) / len(corners), view.at
            self.carriers.pop(played.revealed_at, None)
        reach = AT_CARD_MM * view.evidence["px_per_mm"]
        self._reaches += [
            (view.at, name) for name, *at in view.evidence["hands"] if abs(complex(*at) - self._card) < reach
        ]
        if view.at - self._card_seen >= GONE_S:
            takers = {name for at, name in self._reaches if abs(at - self._card_seen) <= TAKING_S}
            if len(takers) == 1:
                self.carriers[played.revealed_at] = takers.pop()
            self._card_seen = math.inf
