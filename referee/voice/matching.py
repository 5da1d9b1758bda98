"""Finds the sets of enrolled words that could make up a burst of sound.

A word is aligned to the sound by dynamic time warping. The network is then told of it and asked what else is there,
so a second voice is sought only in what the first leaves unexplained.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from referee.rules import Figure

from .alignment import NEVER, Aligner
from .matcher import KEY_SIZE, MARGIN, ask, encode, keys, timbre
from .mixing import BROAD, Mixer, cleaned
from .samples import Voice
from .shouting import shouted
from .spectrum import STEP_S, decibels

#: Each sample is tried as it was spoken, as called out, and as shouted.
EFFORTS = (0.0, 0.45, 0.9)
#: Any effort is a guess, and a full shout would cost this much score.
EFFORT_COST = 10.0
#: The network's log odds are against the best of a thousand other moments. This puts an ordinary one below zero.
LIFT = 5.0
#: How much a step's voice counts, whatever it says.
TIMBRE_WEIGHT = 0.25
#: How much the lack of any voice counts against a step.
VOICED_WEIGHT = 0.5
#: One step, such as a knock in mid-word, can count no more than this against a word.
WORST = -5.0
#: One step can count no more than this for a word.
BEST = 8.0
#: What each word must score to be worth seeking a further one.
WORD_SCORE = 25.0
#: A word that another hides may score this little, and still show in the mix.
HIDDEN = -15.0
#: So many readings are followed up at each count of words.
BEAM = 4
#: A reading has at most so many words.
MOST_WORDS = 4
#: So many readings of each count of words get a second opinion.
KEPT = 10
#: A reading that scores this much less than the best has no chance.
HOPELESS = 90.0
#: A voice counts if it comes this near to the burst's peak.
VOICE_WITHIN_DB = 10.0


@dataclass(frozen=True)
class WordMatch:
    """A player's word, heard from step `start` on. Its score sums the network's log odds over its steps."""

    player: str
    figure: Figure
    effort: float
    start: int
    path: tuple[int, ...]
    """The step of the sample that each step of the sound is aligned to."""
    score: float

    @property
    def end(self) -> int:
        return self.start + len(self.path)


@dataclass(frozen=True)
class Hypothesis:
    """One account of a burst, with its words in time order."""

    matches: tuple[WordMatch, ...] = ()
    misfit: float = 0.0
    """That of the mix of its samples."""
    left_s: float = 0.0
    """How long a voice is heard that it does not account for, from step `left_at`."""
    left_at: int = 0

    @property
    def score(self) -> float:
        return sum(match.score - WORD_SCORE for match in self.matches)

    @property
    def steps(self) -> int:
        """From the start of its first word to the end of its last."""
        return max(match.end for match in self.matches) - self.matches[0].start


class _Take(NamedTuple):
    keys: np.ndarray
    spectra: np.ndarray


class Lexicon:
    """Every player's words."""

    def __init__(self, voices: Mapping[str, Voice], efforts: Sequence[float] = EFFORTS) -> None:
        self.names = [(player, figure) for player, voice in voices.items() for figure in voice]
        self._efforts = efforts
        self._takes: dict[tuple[str, Figure, float], _Take] = {}
        heard: dict[str, list[np.ndarray]] = {}
        for player, figure in self.names:
            for effort in efforts:
                power = shouted(voices[player][figure].samples, effort)
                heard.setdefault(player, []).append(word := encode(power)[MARGIN:-MARGIN])
                self._takes[player, figure, effort] = _Take(keys(word), cleaned(power)[MARGIN:-MARGIN])
        if not self.names:
            return
        self._speakers = list(heard)
        self._timbres = np.array([timbre(np.vstack(words)) for words in heard.values()])
        self._aligner = Aligner([len(take.keys) for take in self._takes.values()])
        self._keys = Aligner.states([take.keys for take in self._takes.values()])
        self._players = Aligner.states(
            [np.full(len(take.keys), self._speakers.index(player)) for (player, *_), take in self._takes.items()]
        )

    def read(self, power: np.ndarray) -> list[Hypothesis]:
        """The likely readings of these spectra."""
        if not self.names:
            return []
        heard = encode(power)
        found = beam = [Hypothesis()]
        for _ in range(MOST_WORDS):
            longer, best = self._extended(heard, beam), max(reading.score for reading in found)
            found, beam = found + longer[:KEPT], longer[:BEAM]
            if not longer or longer[0].score <= best:
                break
        if not (found := found[1:]):
            return []
        top = max(found, key=lambda reading: reading.score)
        found = [reading for reading in found if reading.score > top.score - HOPELESS]
        level = decibels(power.sum(axis=1))
        left = ask(heard, self._known(found, len(heard))).voiced * (level > level.max() - VOICE_WITHIN_DB)
        readings = (
            replace(reading, left_s=STEP_S * float((2 * own - 1).clip(0).sum()), left_at=int(np.argmax(own > 0.5)))
            for reading, own in zip(found, left, strict=True)
        )
        start = top.matches[0].start
        mixer = Mixer(power, slice(max(start - 2, 0), start + top.steps + 2))
        return [replace(own, misfit=mixer.misfit(self._laid(own, len(heard)))) for own in readings]

    def fits(self, power: np.ndarray) -> dict[tuple[str, Figure], float]:
        """The score of each word alone in these spectra, or zero."""
        matches = (reading.matches[0] for reading in self._extended(encode(power), [Hypothesis()], len(self.names)))
        return dict.fromkeys(self.names, 0.0) | {(match.player, match.figure): match.score for match in matches}

    def _known(self, readings: Sequence[Hypothesis], steps: int) -> np.ndarray:
        """(readings, steps, KEY_SIZE): the keys that each accounts for."""
        known = np.zeros((len(readings), steps, KEY_SIZE), np.float32)
        for own, reading in zip(known, readings, strict=True):
            for match in reading.matches:
                own[match.start : match.end] += self._take(match).keys[list(match.path)]
        return known

    def _laid(self, reading: Hypothesis, steps: int) -> np.ndarray:
        """(2, words, steps, bands): each word's sample aligned to the sound, with its effort and as it was spoken."""
        laid = np.zeros((2, len(reading.matches), steps, BROAD))
        for word, match in enumerate(reading.matches):
            for way, take in enumerate((self._take(match), self._takes[match.player, match.figure, 0.0])):
                laid[way, word, match.start : match.end] = take.spectra[list(match.path)]
        return laid

    def _take(self, match: WordMatch) -> _Take:
        return self._takes[match.player, match.figure, match.effort]

    def _extended(self, heard: np.ndarray, beam: Sequence[Hypothesis], most: int = KEPT) -> list[Hypothesis]:
        """Each reading with each of the `most` likely further words, best first."""
        answer = ask(heard, self._known(beam, len(heard)))
        gains = (answer.sounds @ self._keys.T + LIFT).clip(WORST, BEST)
        gains += VOICED_WEIGHT * np.log(answer.voiced + 0.02)[:, :, None]
        whose = answer.timbres @ self._timbres.T
        gains += TIMBRE_WEIGHT * (whose - whose.max(axis=2, keepdims=True)).clip(WORST)[:, :, self._players]
        for own, reading in zip(gains, beam, strict=True):
            for match in reading.matches:  # Nobody says two things at once.
                own[match.start : match.end, self._players == self._speakers.index(match.player)] = NEVER
        longer = []
        for totals, reading in zip(self._aligner.totals(gains), beam, strict=True):
            scores = self._aligner.scores(totals).reshape(len(self.names), -1) - EFFORT_COST * np.array(self._efforts)
            for name in np.argsort(-scores.max(axis=1))[:most]:
                if scores[name, effort := int(scores[name].argmax())] > (HIDDEN if reading.matches else 0):
                    start, path = self._aligner.path(totals, int(name) * len(self._efforts) + effort)
                    player, figure = self.names[int(name)]
                    match = WordMatch(player, figure, self._efforts[effort], start, path, float(scores[name, effort]))
                    longer.append(Hypothesis(tuple(sorted((*reading.matches, match), key=lambda match: match.start))))
        distinct: dict[tuple[tuple[str, Figure], ...], Hypothesis] = {}
        for reading in sorted(longer, key=lambda reading: -reading.score):
            distinct.setdefault(tuple((match.player, match.figure) for match in reading.matches), reading)
        return list(distinct.values())
