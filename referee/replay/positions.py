"""Where a record says that things were. Evidence may be typed or absent, so whatever is malformed counts as unseen.

Points are complex numbers, x + yj, in pixels of the upright picture.
"""

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from referee.rules import Attempt, Event, Figure, Flip, Grab, View

#: Views come at least every 0.8 s. One that is older than this no longer says where things are.
STALE_S = 1.0
#: A hand that was seen only once is named for this long before and after.
GLIMPSE_S = 0.1
#: No hand moves faster.
REACH_MM_PER_S = 2000
#: Two grips that are this much further apart than a reach allows are two hands, and not one that moved.
SAME_HAND_MM = 60
#: No picture is this large, and no video this long.
LARGEST_NUMBER = 10**5
#: A card or a table outside these scales cannot have been filmed.
PX_PER_MM = (0.05, 50)


@dataclass(frozen=True)
class Positions:
    """What was in view at one instant. `px_per_mm` is None if it is not known."""

    figures: Mapping[Figure, complex] = field(default_factory=dict)
    hands: tuple[tuple[str, complex], ...] = ()
    card: tuple[complex, ...] = ()
    px_per_mm: float | None = None


class PositionLog:
    """A record's views, read only where they are asked for, with hands moved smoothly from one to the next."""

    def __init__(self, events: Iterable[Event], players: Iterable[str]) -> None:
        events, self._players = list(events), tuple(players)
        self._views = sorted((event for event in events if isinstance(event, View)), key=lambda view: view.at)
        self._times = [view.at for view in self._views]
        self._read = lru_cache(maxsize=8)(self._parse)
        # A hand turns at the figure, between two views, and the grab says when and where.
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
        hands = [(name, grip) for name in self._players for grip in self._grips(name, time, near, last.px_per_mm or 1)]
        return Positions(last.figures, tuple(hands), last.card, last.px_per_mm)

    def place(self, grab: Grab) -> complex | None:
        """Where the figure stood."""
        if (place := _point(grab.evidence.get("place"))) is not None:
            return place
        index = bisect_right(self._times, grab.at)
        earlier = (self._read(i).figures for i in reversed(range(max(index - 8, 0), index)))
        return next((figures[grab.figure] for figures in earlier if grab.figure in figures), None)

    def _grips(self, name: str, time: float, near: list[tuple[float, Positions]], px_per_mm: float) -> list[complex]:
        keys = [(at, [grip for owner, grip in seen.hands if owner == name]) for at, seen in near]
        touches = [(at, [place]) for at, place in self._touches[name] if abs(at - time) <= STALE_S / 2]
        if any(abs(at - time) <= GLIMPSE_S for at, _ in touches):  # The hand was there, though a view missed it.
            keys = [key for key in keys if key[1]]
        keys += touches
        before = max((key for key in keys if key[0] <= time), key=lambda key: key[0], default=(-STALE_S, []))
        after = min((key for key in keys if key[0] > time), key=lambda key: key[0], default=(time + STALE_S, []))
        (near_at, grips), (far_at, others) = sorted((before, after), key=lambda key: abs(key[0] - time))
        if not grips:
            return []
        reach = (SAME_HAND_MM + REACH_MM_PER_S * abs(far_at - near_at)) * px_per_mm
        moved = []
        for grip in grips:
            other = min(others, key=lambda other: abs(other - grip), default=None)
            if other is not None and abs(other - grip) <= reach:
                moved.append(grip + (other - grip) * (time - near_at) / (far_at - near_at))
            elif abs(time - near_at) <= GLIMPSE_S:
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
            scale if PX_PER_MM[0] <= scale <= PX_PER_MM[1] else None,
        )


def card_of(flip: Flip) -> tuple[tuple[complex, ...], float]:
    """The card's corners, clockwise from its own top left (or none), and the time of the frame that shows it so."""
    read_at = _number(flip.evidence.get("read_at"))
    return _corners(flip.evidence.get("corners")), flip.at if read_at is None else read_at


def arrival_of(attempt: Attempt) -> float | None:
    """When the player's own hand reached the figure, which cannot be after it had it."""
    arrived = _number(attempt.evidence.get("arrived"))
    return None if arrived is None else min(arrived, attempt.at)


def arrival_error_of(attempt: Attempt) -> float | None:
    """The ± seconds on the time between two arrivals."""
    error = _number(attempt.evidence.get("arrival_error"))
    return error if error and error > 0 else None


def confidence_of(attempt: Attempt) -> float:
    """An attempt that a person typed is certain."""
    confidence = _number(attempt.evidence.get("confidence"))
    return 1 if confidence is None else confidence


def rivals_of(attempt: Attempt, players: Iterable[str]) -> dict[str, float]:
    """When the hands of other players reached the figure."""
    rivals = _mapping(attempt.evidence.get("rivals"))
    return {name: at for name in players if name != attempt.player and (at := _number(rivals.get(name))) is not None}


def _corners(value: Any) -> tuple[complex, ...]:
    """Four points that make a convex outline, or none."""
    corners = tuple(corner for item in _list(value) if (corner := _point(item)) is not None)
    if len(corners) != 4:
        return ()
    sides = [corners[i - 1] - corners[i - 2] for i in range(4)]
    turns = [(sides[i - 1].conjugate() * sides[i]).imag for i in range(4)]
    return corners if min(turns) > 1 or max(turns) < -1 else ()


def _point(value: Any) -> complex | None:
    numbers = [number for item in _list(value) if (number := _number(item)) is not None]
    return complex(*numbers) if len(numbers) == len(_list(value)) == 2 else None


def _number(value: Any) -> float | None:
    usable = isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < LARGEST_NUMBER
    return float(value) if usable else None


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
