"""Match corrections to rounds, and work out which of them still stand."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from referee.rules.events import AddRound, Correction, Flip, SetCard, Undo

# Lets a flip time be typed to one decimal, and is far shorter than the gap between two real flips.
SAME_FLIP_S = 0.1


def find_round(flip_times: Sequence[float], at: float) -> float | None:
    """The one of the sorted `flip_times` that a correction addressed to `at` means."""
    index = bisect_left(flip_times, at)
    near = [time for time in flip_times[max(index - 1, 0) : index + 1] if abs(time - at) <= SAME_FLIP_S]
    return min(near, key=lambda time: abs(time - at), default=None)


def standing_corrections(flips: Sequence[Flip], corrections: Iterable[Correction]) -> dict[float, list[Correction]]:
    """The corrections that were not undone, oldest first, by the flip time of their round."""
    times = [flip.at for flip in flips]
    standing: dict[float, list[Correction]] = defaultdict(list)
    for correction in corrections:
        time = find_round(times, correction.at)
        if time is None and isinstance(correction, AddRound):
            time = correction.at
            insort(times, time)
        if time is None:
            continue
        if isinstance(correction, Undo):
            del standing[time][-1:]
        else:
            standing[time].append(correction)
    return dict(standing)


def corrected_flips(flips: Sequence[Flip], standing: dict[float, list[Correction]]) -> list[Flip]:
    """The camera's flips and the added ones, in time order, with the cards that people gave them."""
    seen = {flip.at for flip in flips}
    added = [
        Flip(time, None)
        for time, corrections in standing.items()
        if time not in seen and any(isinstance(correction, AddRound) for correction in corrections)
    ]
    result = []
    for flip in sorted([*flips, *added], key=lambda flip: flip.at):
        cards = [c.card for c in standing.get(flip.at, ()) if isinstance(c, SetCard | AddRound) and c.card]
        result.append(replace(flip, card=cards[-1], doubt=None) if cards else flip)
    return result
