"""What a round says about its shouts: the card tells which word to expect, and the players show whom they heard win.

They show it by who fetches the card and who flips the next. Some tables have a dealer, so each of these counts as far
as it has agreed with the grabs that the camera saw.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import zip_longest
from operator import attrgetter
from typing import NamedTuple

from referee.rules import Event, Figure, Flip, Grab, Release, Removal, Settings, Shout, View
from referee.rules.verdict import Turn, Verdict, judge, mistake_in

#: The bonus in log odds for a shout of the card's answer.
ANSWER = 1.3
#: The penalty for a shout of another name.
OTHER_NAME = -1.2
#: The penalty for each further shout by the same player.
SECOND_TRY = -1.5
#: The bonus if somebody has been right, in a round that is over.
ANSWERED = 4.5
#: The same in a round that is still open.
ANSWERED_YET = 1.0
#: The penalty if the right answer came only as a second try, which cannot win.
TOO_LATE = -1.0
#: A hand that fetches a card comes this near to its middle.
FETCHING_MM = 75
#: A hand that flips a card is this near to its middle.
FLIPPING_MM = 140
#: A hand that flips a card, or takes or returns a figure, is busy with that for this long before and after.
BUSY_S = 0.7
#: The camera sees this share of the cards being fetched.
FETCH_SEEN = 0.8
#: The share of the rounds in which players take the wrong one for the winner.
MISTAKEN = 0.015
#: That share when the answer is shouted more than once, and when two such shouts start within TIE_S.
MISTAKEN_IF_SEVERAL, MISTAKEN_IN_TIE, TIE_S = 0.025, 0.6, 0.12
#: How often the winner is the one seen to fetch the card, at a usual table.
FETCHES = 0.96
#: How often the winner is the one seen to flip the next, at a usual table.
FLIPS = 0.87
#: How often a card that nobody has won is put away by the one who flipped it.
PUTS_AWAY = 0.7
#: The usual shares weigh as much as this many rounds of this table's own.
PRIOR_ROUNDS = 2
#: The log odds of a ruling that a person has denied.
DENIED = -8.0


class GivenRuling(NamedTuple):
    """A person's ruling. The faults are None if they were not spoken of."""

    winner: str | None
    faults: frozenset[str] | None = None
    names_winner: bool = True
    """False if the winner was not corrected or confirmed, and so is still the referee's guess."""
    flip: Flip | None = None
    """With the corrected card, if that was corrected."""


@dataclass(frozen=True)
class RoundContext:
    flip: Flip
    until: float
    """When the next card is flipped, or infinity."""
    over: bool
    removed_at: float = math.inf
    grabs: tuple[Grab, ...] = ()
    visits: tuple[tuple[float, str], ...] = ()
    """(time, player) for each hand that arrived at the card."""
    flipper: str | None = None
    next_flipper: str | None = None
    reliability: tuple[float, float] = (FETCHES, FLIPS)
    """How often, at this table, the winner fetches the card, and flips the next."""
    user_ruling: GivenRuling | None = None

    def verdict(self, settings: Settings, shouts: Iterable[Shout]) -> Verdict:
        return judge(settings, Turn(self.flip, self.until, self.removed_at), [*self.grabs, *shouts])

    def shouted_answer(self, settings: Settings) -> Figure | None:
        """The card's answer, if it has to be shouted."""
        card = self.flip.card
        return card.answer if card and settings.variant.action(card) == "shout" else None

    def fetcher(self, after: float) -> str | None:
        return next((player for at, player in self.visits if at > after), None)

    def odds(self, settings: Settings, shouts: Sequence[Shout]) -> float:
        """The log of how well these shouts fit the round."""
        verdict, card = self.verdict(settings, shouts), self.flip.card
        counted = [attempt for attempt in verdict.attempts if isinstance(attempt, Shout)]
        odds = sum(ANSWER if shout.figure == card.answer else OTHER_NAME for shout in counted) if card else 0.0
        odds += SECOND_TRY * (len(counted) - len({shout.player for shout in counted}))
        if any(not mistake_in(attempt, card, settings) for attempt in verdict.attempts):
            odds += (ANSWERED if self.over else ANSWERED_YET) + TOO_LATE * (verdict.right is None)
        if self.user_ruling:
            faults = self.user_ruling.faults in (None, verdict.faults.keys())
            if self.user_ruling.names_winner:
                return odds + DENIED * (verdict.winner != self.user_ruling.winner or not faults)
            odds += DENIED * (not faults)
        times = [shout.at for shout in counted if not card or shout.figure == card.answer]
        mistaken = (
            MISTAKEN if len(times) < 2 else MISTAKEN_IN_TIE if times[1] - times[0] < TIE_S else MISTAKEN_IF_SEVERAL
        )
        return odds + self._behaviour_odds(settings.players, verdict, mistaken)

    def _behaviour_odds(self, players: Sequence[str], verdict: Verdict, mistaken: float) -> float:
        """The log likelihood of who fetched the card and who flipped the next, given that verdict."""
        right = verdict.right
        fetcher, count = self.fetcher(right.at if right else self.flip.at), len(players)

        def seen(player: str | None, expected: str | None, kept: float) -> float:
            if player is None or expected is None:
                return 1.0
            kept = max(kept, 1 / count)
            return count * (kept if player == expected else (1 - kept) / (count - 1))

        def likelihood(winner: str | None, flipper: str | None) -> float:
            fetched = seen(fetcher, winner, self.reliability[0]) if winner else seen(fetcher, self.flipper, PUTS_AWAY)
            return fetched * seen(self.next_flipper, flipper, self.reliability[1])

        anybody = sum(likelihood(player, player) for player in players) / count
        own = likelihood(verdict.winner, right.player if right else self.flipper)
        unfetched = (1 - FETCH_SEEN) / FETCH_SEEN if self.over and not fetcher else 1
        return math.log(unfetched * ((1 - mistaken) * own + mistaken * anybody))


class RoundContexts:
    """Builds each round's context from the camera's events, which may come in any order within a round."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._events: list[Event] = []
        self._past: list[RoundContext] = []

    def observe(self, events: Iterable[Event]) -> None:
        self._events += [event for event in events if isinstance(event, Flip | Grab | Release | Removal | View)]

    def rounds(self, ended: bool = False) -> list[RoundContext]:
        """Every round so far. If the game has `ended`, the last is over too."""
        self._events.sort(key=attrgetter("at"))
        flips = [event for event in self._events if isinstance(event, Flip)]
        fresh = [self._round(flip, following, ended) for flip, following in zip_longest(flips, flips[1:])]
        reliability = self._reliability([*self._past, *fresh])
        rounds = [*self._past, *(replace(played, reliability=reliability) for played in fresh)]
        if len(flips) > 2:  # Nothing more will be learnt of the rounds before the last two.
            self._past = rounds[:-2]
            self._events = [e for e in self._events if e.at >= flips[-2].at - BUSY_S * (not isinstance(e, Flip))]
        return rounds

    def _round(self, flip: Flip, following: Flip | None, ended: bool) -> RoundContext:
        until = following.at if following else math.inf
        own = [event for event in self._between(flip.at, until) if event.at > flip.at]
        busy = [(event.at, event.player) for event in own if isinstance(event, Grab | Release)]
        visits, before = [], {player for _, player, _ in self._hands(flip, flip.at, flip.at + BUSY_S, FETCHING_MM)}
        last = dict.fromkeys(before, flip.at + BUSY_S)
        for at, player, _ in self._hands(flip, flip.at + BUSY_S, until - BUSY_S, FETCHING_MM):
            arrives = at - last.get(player, -math.inf) > BUSY_S
            if arrives and not any(player == other and abs(at - when) < BUSY_S for when, other in busy):
                visits.append((at, player))
            last[player] = at
        return RoundContext(
            flip,
            until,
            ended or following is not None,
            min((event.at for event in own if isinstance(event, Removal)), default=math.inf),
            tuple(event for event in own if isinstance(event, Grab)),
            tuple(visits),
            self._flipper(flip),
            self._flipper(following) if following else None,
        )

    def _between(self, since: float, until: float) -> list[Event]:
        first, after = (bisect_left(self._events, time, key=attrgetter("at")) for time in (since, until))
        return self._events[first:after]

    def _flipper(self, flip: Flip) -> str | None:
        hands = self._hands(flip, flip.at - BUSY_S / 2, flip.at + BUSY_S / 3, FLIPPING_MM)
        return min(hands, key=lambda hand: hand[2])[1] if hands else None

    def _hands(self, flip: Flip, since: float, until: float, reach_mm: float) -> list[tuple[float, str, float]]:
        """(time, player, distance) for each hand within reach of where this card was flipped."""
        with suppress(ArithmeticError, LookupError, TypeError, ValueError):  # Evidence may be missing, or typed.
            middle = sum(complex(*corner) for corner in flip.evidence["corners"]) / len(flip.evidence["corners"])
            return [
                (view.at, player, distance)
                for view in self._between(since, until)
                if isinstance(view, View)
                for player, *place in view.evidence["hands"]
                if (distance := abs(complex(*place) - middle) / view.evidence["px_per_mm"]) < reach_mm
                and player in self._settings.players
            ]
        return []

    def _reliability(self, rounds: Sequence[RoundContext]) -> tuple[float, float]:
        fetched, flipped = [], []
        for played in rounds:
            if played.flip.card and (grab := played.verdict(self._settings, ()).right) and not grab.doubt:
                fetched += [fetcher == grab.player] if (fetcher := played.fetcher(grab.at)) else []
                flipped += [played.next_flipper == grab.player] if played.next_flipper else []
        fetches, flips = (
            (sum(agreed) + usual * PRIOR_ROUNDS) / (len(agreed) + PRIOR_ROUNDS)
            for agreed, usual in ((fetched, FETCHES), (flipped, FLIPS))
        )
        return fetches, flips
