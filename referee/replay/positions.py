"""Read positions and times from a record's evidence. A malformed value counts as absent.

Points are complex numbers, x + yj, in pixels of the upright picture.
"""

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from operator import itemgetter
from typing import Any

from referee.rules import Attempt, Event, Figure, Flip, Grab, View

#: Views come at least every 0.8 s, so one that is older than this is out of date.
STALE_S = 1.0
#: A hand with no match in the neighbouring view keeps its position for this long before and after.
HOLD_S = 0.1
#: Hands in two views are matched if they are within reach at this speed, plus `MATCH_SLACK_MM`.
MAX_HAND_SPEED_MM_S, MATCH_SLACK_MM = 2000, 60
#: No picture is this large, and no video this long.
MAX_NUMBER = 10**5
#: No real recording has a scale outside this range.
PX_PER_MM_RANGE = (0.05, 50)


@dataclass(frozen=True)
class Positions:
    """What was in view at one instant. `px_per_mm` is None if it is not known."""

    figures: Mapping[Figure, complex] = field(default_factory=dict)
    hands: tuple[tuple[str, complex], ...] = ()
    card: tuple[complex, ...] = ()
    px_per_mm: float | None = None


class PositionHistory:
    """A record's views, parsed on demand, with the hands interpolated between them."""

    def __init__(self, events: Iterable[Event], players: Iterable[str]) -> None:
        events, self._players = list(events), tuple(players)
        self._views = sorted((event for event in events if isinstance(event, View)), key=lambda view: view.at)
        self._times = [view.at for view in self._views]
        self._read = lru_cache(maxsize=8)(self._parse)
        # A hand reverses at the figure, usually between two views, so each grab adds a keyframe there.
        self._touches: dict[str, list[tuple[float, complex]]] = {player: [] for player in self._players}
        for grab in (event for event in events if isinstance(event, Grab)):
            if (place := self.place(grab)) is not None:
                for player, time in {**rivals_of(grab, self._players), grab.player: grab.at}.items():
                    self._touches[player].append((time, place))

    def at(self, time: float) -> Positions:
        index = bisect_right(self._times, time)
        near = [
            (self._times[i], self._read(i))
            for i in range(max(index - 1, 0), min(index + 1, len(self._times)))
            if abs(self._times[i] - time) <= STALE_S
        ]
        last = near[0][1] if near else Positions(px_per_mm=self._read(index - 1).px_per_mm if index else None)
        scale = last.px_per_mm or 1
        hands = [(name, grip) for name in self._players for grip in self._interpolate(name, time, near, scale)]
        return replace(last, hands=tuple(hands))

    def place(self, grab: Grab) -> complex | None:
        """Return where the grabbed figure stood."""
        if (place := _point(grab.evidence.get("place"))) is not None:
            return place
        index = bisect_right(self._times, grab.at)
        earlier = (self._read(i).figures for i in reversed(range(max(index - 8, 0), index)))
        return next((figures[grab.figure] for figures in earlier if grab.figure in figures), None)

    def _interpolate(self, name: str, time: float, near: list[tuple[float, Positions]], scale: float) -> list[complex]:
        keyframes = [(at, [grip for owner, grip in seen.hands if owner == name]) for at, seen in near]
        touches = [(at, [place]) for at, place in self._touches[name] if abs(at - time) <= STALE_S / 2]
        if any(abs(at - time) <= HOLD_S for at, _ in touches):  # The hand was there, though a view missed it.
            keyframes = [key for key in keyframes if key[1]]
        keyframes += touches
        before = max((key for key in keyframes if key[0] <= time), key=itemgetter(0), default=(-STALE_S, []))
        after = min((key for key in keyframes if key[0] > time), key=itemgetter(0), default=(time + STALE_S, []))
        (near_at, grips), (far_at, others) = sorted((before, after), key=lambda key: abs(key[0] - time))
        reach = (MATCH_SLACK_MM + MAX_HAND_SPEED_MM_S * abs(far_at - near_at)) * scale
        moved = []
        for grip in grips:
            other = min(others, key=lambda other: abs(other - grip), default=None)
            if other is not None and abs(other - grip) <= reach:
                moved.append(grip + (other - grip) * (time - near_at) / (far_at - near_at))
            elif abs(time - near_at) <= HOLD_S:
                moved.append(grip)
        return moved

    def _parse(self, index: int) -> Positions:
        evidence = self._views[index].evidence
        figures, scale = _mapping(evidence.get("figures")), _number(evidence.get("px_per_mm")) or 0
        hands = [hand for hand in _list(evidence.get("hands")) if _list(hand) and hand[0] in self._players]
        return Positions(
            {figure: at for figure in Figure if (at := _point(figures.get(figure))) is not None},
            tuple((name, grip) for name, *at in hands if (grip := _point(at)) is not None),
            _corners(evidence.get("card")),
            scale if PX_PER_MM_RANGE[0] <= scale <= PX_PER_MM_RANGE[1] else None,
        )


def card_corners(flip: Flip) -> tuple[tuple[complex, ...], float]:
    """Return the card's corners, clockwise from its own top left (or none), and the time of their frame."""
    read_at = _number(flip.evidence.get("read_at"))
    return _corners(flip.evidence.get("corners")), flip.at if read_at is None else read_at


def measurement(attempt: Attempt, name: str) -> float | None:
    """Return a number from the attempt's evidence."""
    return _number(attempt.evidence.get(name))


def rivals_of(attempt: Attempt, players: Iterable[str]) -> dict[str, float]:
    """Return when each other player's hand reached the figure."""
    rivals = _mapping(attempt.evidence.get("rivals"))
    return {name: at for name in players if name != attempt.player and (at := _number(rivals.get(name))) is not None}


def _corners(value: Any) -> tuple[complex, ...]:
    """Return four points that make a convex outline, or none."""
    corners = tuple(corner for item in _list(value) if (corner := _point(item)) is not None)
    if len(corners) != 4:
        return ()
    sides = [corners[i - 1] - corners[i - 2] for i in range(4)]
    crosses = [(sides[i - 1].conjugate() * sides[i]).imag for i in range(4)]
    return corners if min(crosses) > 1 or max(crosses) < -1 else ()


def _point(value: Any) -> complex | None:
    numbers = [number for item in _list(value) if (number := _number(item)) is not None]
    return complex(*numbers) if len(numbers) == len(_list(value)) == 2 else None


def _number(value: Any) -> float | None:
    usable = isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < MAX_NUMBER
    return float(value) if usable else None


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
