"""Match corrections to rounds, and apply each `Undo`."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from referee.rules.events import AddRound, Correction, Flip, SetCard, Undo

#: Lets a flip time be typed to one decimal, and is far shorter than the gap between two real flips.
SAME_FLIP_S = 0.1


def find_round(flip_times: Sequence[float], at: float) -> float | None:
    """Return the flip time that `at` refers to, or None if none is close. `flip_times` must be sorted."""
    index = bisect_left(flip_times, at)
    near = [time for time in flip_times[max(index - 1, 0) : index + 1] if abs(time - at) <= SAME_FLIP_S]
    return min(near, key=lambda time: abs(time - at), default=None)


def active_corrections(flips: Sequence[Flip], corrections: Iterable[Correction]) -> dict[float, list[Correction]]:
    """Group the corrections that were not undone by their round's flip time, oldest first."""
    times = [flip.at for flip in flips]
    active: dict[float, list[Correction]] = defaultdict(list)
    for correction in corrections:
        time = find_round(times, correction.at)
        if time is None and isinstance(correction, AddRound):
            time = correction.at
            insort(times, time)
        if time is None:
            continue
        if isinstance(correction, Undo):
            del active[time][-1:]
        else:
            active[time].append(correction)
    return dict(active)


def corrected_flips(flips: Sequence[Flip], active: dict[float, list[Correction]]) -> list[Flip]:
    """Return the detected and the added flips in time order, with their corrected cards."""
    seen = {flip.at for flip in flips}
    added = [
        Flip(time, None)
        for time, corrections in active.items()
        if time not in seen and any(isinstance(correction, AddRound) for correction in corrections)
    ]
    result = []
    for flip in sorted([*flips, *added], key=lambda flip: flip.at):
        cards = [c.card for c in active.get(flip.at, ()) if isinstance(c, SetCard | AddRound) and c.card]
        result.append(replace(flip, card=cards[-1], doubt=None) if cards else flip)
    return result
