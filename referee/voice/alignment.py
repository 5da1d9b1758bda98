"""Dynamic time warping of many words at once, each free to start and end anywhere in the sound."""

from collections.abc import Sequence

import numpy as np

#: The cost of moving on by 0, 1, 2 or 3 steps of the sample in one step of the sound.
PACE_COSTS = np.array([1.5, 0.0, 0.3, 2.5], np.float32)
#: Noise hides a word's faint edges, so this share of its start may be missed.
LOOSE_START = 0.15
#: This share of its end may be missed.
LOOSE_END = 0.3
#: Each step that is missed costs this much.
LOOSE_COST = 0.7
NEVER = np.float32(-1e4)

_REACH = len(PACE_COSTS) - 1


class Aligner:
    """The steps of words with these lengths, laid end to end as states.

    States that can never be entered lie before each word, so that no path runs on from the word before.
    """

    def __init__(self, lengths: Sequence[int]) -> None:
        self._bounds = np.cumsum([0, *(length + _REACH for length in lengths)])
        place = np.concatenate([np.arange(-_REACH, length) for length in lengths])
        length = np.repeat(lengths, np.diff(self._bounds))
        self._walls, left = place < 0, length - 1 - place
        self._entry = np.where(place <= LOOSE_START * length, -LOOSE_COST * place, NEVER).astype(np.float32)
        self._exit = np.where(left <= LOOSE_END * length, -LOOSE_COST * left, NEVER).astype(np.float32)

    @staticmethod
    def states(words: Sequence[np.ndarray]) -> np.ndarray:
        """Each word's (steps, ...) values, as (states, ...)."""
        return np.concatenate([part for word in words for part in (np.zeros_like(word[[0] * _REACH]), word)])

    def totals(self, gains: np.ndarray) -> np.ndarray:
        """From (..., steps, states) gains, in place: the score of the best path that is in each state at each step."""
        gains[..., self._walls] = NEVER
        gains[..., 0, :] += self._entry
        for step in range(1, gains.shape[-2]):
            before = gains[..., step - 1, :]
            best = np.maximum(before - PACE_COSTS[0], self._entry)
            for pace in range(1, _REACH + 1):
                np.maximum(best[..., pace:], before[..., :-pace] - PACE_COSTS[pace], out=best[..., pace:])
            gains[..., step, :] += best
        return gains

    def scores(self, totals: np.ndarray) -> np.ndarray:
        """Each word's best score in (steps, states) totals."""
        return np.maximum.reduceat(totals.max(axis=0) + self._exit, self._bounds[:-1])

    def path(self, totals: np.ndarray, word: int) -> tuple[int, tuple[int, ...]]:
        """The step of the sound at which a word's best path starts, and the word's own step at each from there."""
        first, after = map(int, self._bounds[word : word + 2])
        last, state = divmod(int((totals[:, first:after] + self._exit[first:after]).argmax()), after - first)
        path = [state := first + state]
        for before in totals[:last][::-1]:
            ways = before[state - _REACH : state + 1][::-1] - PACE_COSTS
            if ways[pace := int(ways.argmax())] <= self._entry[state]:
                break
            path.append(state := state - pace)
        return last + 1 - len(path), tuple(state - first - _REACH for state in reversed(path))
