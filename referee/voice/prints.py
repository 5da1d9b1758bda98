"""The print of each shout, and what is expected of each player's before the game: from samples, and from the seat."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from referee.rules import Figure

from .phones import spreads
from .print_sums import Expected, Print
from .spectrum import decibels
from .weighing import Utterance, two_voices

#: These are fitted on the tuning voices of calibration/measuring/voice_trial.py. Fitting overrates the numbers of a
#: print that spread least between people, so each of these variances is multiplied by a power of that spread.
#: How a print varies between somebody's shouts of one word, and the power.
WITHIN = (0.66, 1)
#: How those at one table differ, and the power.
AT_A_TABLE = (0.35, 4)
#: How tables and rooms differ, and the power.
BETWEEN_TABLES = (2.9, 4)
#: How each word shifts everybody's prints alike, and the power.
BETWEEN_WORDS = (1.0, -4)
#: A print varies so many times as much if a second voice joins in.
JOINED = 3.0
#: It varies as usual if the voice stands this far above the room.
USUAL_DB = 28.0
#: It varies twice as much for each so many decibels less.
DOUBLING_DB = 20.0
#: A quieter room than this helps no further.
CLEAREST_DB = 40.0
#: A player's shouts differ from their samples by this variance.
FROM_SAMPLES = 0.5
#: All players' shouts together differ from the samples by this variance.
ALL_FROM_SAMPLES = 0.5
#: The right channel usually faces the right of the picture, but not always. So a seat says this little of a direction.
SEAT_SHARE = 0.4


class Prints:
    """`samples` holds, for the players who have them, the print of each sample and of each shout that was kept."""

    def __init__(self, players: Sequence[str], samples: Mapping[str, Sequence[np.ndarray]]) -> None:
        self.of: dict[Utterance, Print] = {}
        self._players, self._apart, self._sides = players, np.zeros(2), np.zeros(len(players))
        self._samples = {player: _scaled(np.mean(own, axis=0)) for player, own in samples.items() if own}
        self._counts = {player: min(len(own), len(Figure)) for player, own in samples.items() if own}

    def take(self, utterance: Utterance) -> None:
        heard = utterance.heard
        level = decibels(heard.power.sum(axis=1))
        over_db = min(float(level.max() - np.percentile(level, 10)), CLEAREST_DB)
        clarity = 2 ** ((over_db - USUAL_DB) / DOUBLING_DB) / JOINED ** two_voices(heard)
        self.of[utterance] = Print(np.pad(_scaled(heard.print), (0, 2)), clarity)

    def locate(self, seats: Mapping[str, float]) -> None:
        """Add directions to the prints, as far as they vary more than one player's would."""
        named = [utterance.heard.direction for utterance in self.of if utterance.named > 0] or [np.zeros(2)]
        self._apart = np.maximum(np.var(named, axis=0) - 1, 0)
        sides = np.array([math.sin(math.pi / 6 * seats.get(player, 0)) for player in self._players])
        self._sides = (sides - sides.mean()) / max(sides.std(), 0.5)
        for utterance, own in self.of.items():
            own.values[-2:] = (utterance.heard.direction - np.mean(named, axis=0)) * (self._apart > 0)

    def expected(self) -> Expected:
        table, shared = _variances(*AT_A_TABLE), _variances(*BETWEEN_TABLES)
        usual = np.zeros_like(table)
        if self._samples:
            usual = np.mean(list(self._samples.values()), axis=0)
            shared = np.full_like(table, ALL_FROM_SAMPLES)
        means, variances = [], []
        for player, side in zip(self._players, self._sides, strict=True):
            sample = self._samples.get(player)
            # Fewer words than five say less of a voice.
            error = FROM_SAMPLES + 1 / self._counts.get(player, 1) - 1 / len(Figure)
            trust = table / (table + error)
            mean = usual if sample is None else usual + trust * (sample - usual)
            stranger = table * (1 + 1 / len(self._samples)) if self._samples else table
            means.append(np.r_[mean, SEAT_SHARE * side * np.sqrt(self._apart)])
            variances.append(np.r_[stranger if sample is None else trust * error, self._apart])
        words = np.r_[_variances(*BETWEEN_WORDS), 0, 0]
        return Expected(np.array(means), np.array(variances), np.r_[shared, self._apart / 4], words)


def _scaled(values: np.ndarray) -> np.ndarray:
    """So that each varies by 1 between somebody's usual shouts of one word."""
    return values / np.sqrt(WITHIN[0] * spreads() ** WITHIN[1])


def _variances(factor: float, power: int) -> np.ndarray:
    return _scaled(np.sqrt(factor * spreads() ** power)) ** 2
