"""How much people talk at this table. The more they do, the better a word must fit to count as a name."""

import math
from collections import deque
from collections.abc import Iterable

from .hearing import Heard
from .spectrum import STEP_S, decibels

#: The odds fall with this power of how often people talk: one remark divides them by ten.
TALK_ODDS = 3.3
#: Talk counts unless it is this much quieter than the burst.
WITHIN_DB = 5.0
#: Talk counts if it is this near in time. In a film, later talk counts too.
NEAR_S = 60.0
#: A burst whose log odds of a name are above this is no sign of talk.
NAMED = 2.0
#: If talk fills this share of so many seconds before a burst or after it, it may hide a shout or pass for one.
NOISY_SHARE, NOISY_S = 0.2, 15.0
#: People are quiet for this long after a flip, as they search. Talk between rounds does no harm.
SEARCH_S = 1.2
#: Talk that goes on into a search casts doubt on the rounds this near to it.
DROWNED_S = 60.0
#: Talk that is this much quieter than the burst hides nothing in it.
HARMLESS_DB = 20.0


class Talk:
    """It remembers the `most` latest remarks, or all."""

    def __init__(self, most: int | None = None) -> None:
        self._remarks: deque[tuple[float, float, float, float]] = deque(maxlen=most)

    def note(self, heard: Heard, named: float) -> None:
        """Count a burst as far as it is talk, by the log odds that it holds a name."""
        if named < NAMED:
            self._remarks.append((heard.time, _peak(heard), 1 / (1 + math.exp(named)), len(heard.power) * STEP_S))

    def against(self, heard: Heard) -> float:
        """What the other remarks take from the log odds that this burst holds a name."""
        least = _peak(heard) - WITHIN_DB
        louder = [(at - heard.time, share) for at, peak, share, _ in self._remarks if peak > least]
        sides = (sum(share for gap, share in louder if 0 < side * gap < NEAR_S) for side in (-1, 1))
        return TALK_ODDS * math.log(1 + max(sides))

    def drowns(self, heard: Heard, flips: Iterable[float]) -> bool:
        """Whether this burst is talk that goes on as a card is flipped, amid so much more that no ruling is safe."""
        remark = any(at == heard.time and share > 0.5 for at, _, share, _ in self._remarks)
        if not remark or not any(heard.at - SEARCH_S < at < heard.time + heard.end * STEP_S for at in flips):
            return False
        least = _peak(heard) - HARMLESS_DB
        near = [(at - heard.time, share * seconds) for at, peak, share, seconds in self._remarks if peak > least]
        sides = (sum(seconds for gap, seconds in near if 0 <= side * gap < NOISY_S) for side in (-1, 1))
        return max(sides) > NOISY_SHARE * NOISY_S


def _peak(heard: Heard) -> float:
    return float(decibels(heard.power.sum(axis=1).max()))
