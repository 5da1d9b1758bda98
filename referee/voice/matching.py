"""Finds the sets of enrolled words that could make up a burst of sound.

A word is aligned to the sound by dynamic time warping. The network is then told of it and asked what else is there,
so a second voice is sought only in what the first leaves unexplained.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from referee.rules import Figure

from .mixing import misfit, parted
from .network import KEY_SIZE, MARGIN, ask, encode, keys, timbre
from .samples import Voice
from .spectrum import spectra

#: The network's log odds are against the best of a thousand other moments. This puts an ordinary one below zero.
LIFT = 5.0
#: How much a step's voice counts, whatever it says, and how much the lack of any voice.
TIMBRE_WEIGHT, VOICED_WEIGHT = 0.5, 0.5
#: One step, such as a knock in mid-word, can count no more than this against a word, or for it.
WORST, BEST = -5.0, 8.0
#: The cost of moving on by 0, 1, 2 or 3 steps of the sample in one step of the sound.
PACE_COSTS = np.array([1.5, 0.0, 0.3, 2.5], np.float32)
#: Noise hides a word's faint edges, so these shares of its start and end may be missed, at this cost a step.
LOOSE_START, LOOSE_END, LOOSE_COST = 0.15, 0.3, 0.7
#: What each word must earn to be worth supposing.
WORD_COST = 25.0
#: A player has one try, so a second word of theirs is less likely than another player's.
AGAIN_COST = 20.0
#: So many readings, this close to the best, get a second opinion, which is worth this much for each factor of e.
MOST_RIVALS, CLOSE_SCORE, MIX_WEIGHT = 14, 70.0, 40.0
#: So many readings are followed up at each count of words.
BEAM, MOST_WORDS = 4, 4

_NEVER = np.float32(-1e4)
_REACH = len(PACE_COSTS) - 1


@dataclass(frozen=True)
class Match:
    """A player's word, heard from step `start` on, with its score in log odds."""

    player: str
    figure: Figure
    start: int
    path: tuple[int, ...]
    """The step of the sample that each step of the sound is aligned to."""
    score: float

    @property
    def end(self) -> int:
        return self.start + len(self.path)


@dataclass(frozen=True)
class Reading:
    """One account of a burst."""

    matches: tuple[Match, ...] = ()
    second_opinion: float = 0.0

    @property
    def score(self) -> float:
        again = len(self.matches) - len({match.player for match in self.matches})
        return sum(match.score - WORD_COST for match in self.matches) - again * AGAIN_COST + self.second_opinion


class Lexicon:
    """Every player's words, laid end to end as the states of one alignment."""

    def __init__(self, voices: Mapping[str, Voice]) -> None:
        self.names = [(player, figure) for player, voice in voices.items() for figure in voice]
        powers = {name: spectra(voices[name[0]][name[1]].samples) for name in self.names}
        heard = {name: encode(power)[MARGIN:-MARGIN] for name, power in powers.items()}
        self._clean = {
            name: np.maximum(np.subtract(*parted(power)), 0)[MARGIN:-MARGIN] for name, power in powers.items()
        }
        each = [keys(word) for word in heard.values()]
        self._speakers = [player for player in voices if voices[player]]
        self._timbres = np.array(
            [timbre(np.vstack([heard[p, figure] for figure in voices[p]])) for p in self._speakers]
        )
        if not each:
            return
        # States that can never be entered lie before each word, so that no path runs on from the word before.
        self._keys = np.vstack([np.pad(word, ((_REACH, 0), (0, 0))) for word in each])
        self._bounds = np.cumsum([0, *(len(word) + _REACH for word in each)])
        self._players = np.repeat([self._speakers.index(player) for player, _ in self.names], np.diff(self._bounds))
        place = np.concatenate([np.arange(-_REACH, len(word)) for word in each])
        length = np.repeat(list(map(len, each)), np.diff(self._bounds))
        self._walls, left = place < 0, length - 1 - place
        self._entry = np.where(place <= LOOSE_START * length, -LOOSE_COST * place, _NEVER).astype(np.float32)
        self._exit = np.where(left <= LOOSE_END * length, -LOOSE_COST * left, _NEVER).astype(np.float32)

    def read(self, power: np.ndarray) -> tuple[list[Reading], np.ndarray, np.ndarray]:
        """The readings of these spectra, best first, and each step's chance of a voice, and of one beyond the best."""
        heard = encode(power)
        silence = np.zeros((len(heard), KEY_SIZE), np.float32)
        found = beam = [(Reading(), silence)]
        for _ in range(MOST_WORDS if self.names else 0):
            longer = sorted(self._extended(heard, beam), key=lambda entry: -entry[0].score)
            improved = longer and longer[0][0].score > max(reading.score for reading, _ in found)
            found, beam = found + longer, longer[:BEAM]
            if not improved:
                break
        found.sort(key=lambda entry: -entry[0].score)
        if found[0][0].matches:
            close = [entry for entry in found[:MOST_RIVALS] if entry[0].score > found[0][0].score - CLOSE_SCORE]
            found = list(
                zip(self._mixed(power, [reading for reading, _ in close]), [known for _, known in close], strict=True)
            )
            found.sort(key=lambda entry: -entry[0].score)
        return [reading for reading, _ in found], ask(heard, silence).voiced, ask(heard, found[0][1]).voiced

    def fits(self, power: np.ndarray) -> dict[tuple[str, Figure], float]:
        """The score of each word alone in these spectra, or zero."""
        heard = encode(power)
        readings = self._extended(heard, [(Reading(), np.zeros((len(heard), KEY_SIZE), np.float32))])
        matches = (reading.matches[0] for reading, _ in readings)
        return dict.fromkeys(self.names, 0.0) | {(match.player, match.figure): match.score for match in matches}

    def _mixed(self, power: np.ndarray, readings: list[Reading]) -> list[Reading]:
        """Each reading with a second opinion, against the first of as many words: more words always fit better."""
        heard, room = parted(power)
        steps = slice(
            min(match.start for match in readings[0].matches), max(match.end for match in readings[0].matches)
        )

        def aligned(match: Match) -> np.ndarray:
            word = self._clean[match.player, match.figure][list(match.path)]
            return np.pad(word, ((match.start, len(heard) - match.end), (0, 0)))

        misfits = [misfit(heard, room, [*map(aligned, r.matches)] or [0 * heard], steps) for r in readings]
        firsts: dict[int, float] = {}
        return [
            replace(reading, second_opinion=MIX_WEIGHT * (firsts.setdefault(len(reading.matches), own) - own))
            for reading, own in zip(readings, misfits, strict=True)
        ]

    def _extended(
        self, heard: np.ndarray, beam: Sequence[tuple[Reading, np.ndarray]]
    ) -> list[tuple[Reading, np.ndarray]]:
        """Each reading with each further word, and the keys that it then accounts for."""
        answer = ask(heard, np.stack([known for _, known in beam]))
        gains = (answer.sounds @ self._keys.T + LIFT).clip(WORST, BEST)
        whose = answer.timbres @ self._timbres.T
        gains += TIMBRE_WEIGHT * (whose - whose.max(axis=2, keepdims=True)).clip(WORST)[:, :, self._players]
        gains += VOICED_WEIGHT * np.log(answer.voiced + 0.02)[:, :, None]
        gains[:, :, self._walls] = _NEVER
        for own, (reading, _) in zip(gains, beam, strict=True):
            for match in reading.matches:  # Nobody says two things at once.
                own[match.start : match.end, self._players == self._speakers.index(match.player)] = _NEVER
        longer = []
        for totals, (reading, known) in zip(self._totals(gains), beam, strict=True):
            endings = totals + self._exit
            scores = np.maximum.reduceat(endings.max(axis=0), self._bounds[:-1])
            for word in np.flatnonzero(scores > 0):
                first, after = self._bounds[word : word + 2]
                last, state = divmod(int(endings[:, first:after].argmax()), after - first)
                path = self._path(totals, last, first + state)
                steps = tuple(int(state - first - _REACH) for state in path)
                match = Match(*self.names[word], int(last) + 1 - len(path), steps, float(scores[word]))
                more = known.copy()
                more[match.start : match.end] += self._keys[path]
                longer.append((Reading((*reading.matches, match)), more))
        return longer

    def _totals(self, gains: np.ndarray) -> np.ndarray:
        """(readings, steps, states): the score of the best path that is in each state at each step."""
        totals = gains.copy()
        totals[:, 0] += self._entry
        for step in range(1, totals.shape[1]):
            before = totals[:, step - 1]
            best = np.maximum(before - PACE_COSTS[0], self._entry)
            for pace in range(1, _REACH + 1):
                np.maximum(best[:, pace:], before[:, :-pace] - PACE_COSTS[pace], out=best[:, pace:])
            totals[:, step] += best
        return totals

    def _path(self, totals: np.ndarray, step: int, state: int) -> list[int]:
        path = [state]
        for before in totals[:step][::-1]:
            ways = before[state - _REACH : state + 1][::-1] - PACE_COSTS
            if ways[pace := int(ways.argmax())] <= self._entry[state]:
                break
            path.append(state := state - pace)
        return path[::-1]
