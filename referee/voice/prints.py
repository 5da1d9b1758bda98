"""The print of each shout, and what is expected of each player's before the game: from samples, and from the seat."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from referee.rules import Figure

from .phones import spreads
from .speakers import Expected
from .weighing import Utterance

#: Set by calibration/measuring/voice_trial.py on its tuning voices. So many of a print's numbers are used.
SIZE = 32
#: A print's variance between the shouts of somebody new is so many times that in fitting.
WITHIN = 1.3
#: How those at one table differ, as a share of how people in general do.
AT_A_TABLE = 0.4
#: How tables and rooms differ, as a share of how people in general do.
BETWEEN_TABLES = 0.5
#: A player's shouts differ from their samples by this variance.
FROM_SAMPLES = 1.4
#: All players' shouts together differ from the samples by this variance.
ALL_FROM_SAMPLES = 0.5
#: The right channel usually faces the right of the picture, but not always. So a seat says this little of a direction.
SEAT_SHARE = 0.4


class Prints:
    """`samples` holds, for the players who have them, the print of each sample and of each shout that was kept."""

    def __init__(self, players: Sequence[str], samples: Mapping[str, Sequence[np.ndarray]]) -> None:
        self.of: dict[Utterance, np.ndarray] = {}
        self._players, self._apart, self._sides = players, np.zeros(2), np.zeros(len(players))
        self._samples = {player: _scaled(np.mean(own, axis=0)) for player, own in samples.items() if own}
        self._counts = {player: min(len(own), len(Figure)) for player, own in samples.items() if own}

    def take(self, utterance: Utterance) -> None:
        self.of[utterance] = np.pad(_scaled(utterance.heard.print), (0, 2))

    def locate(self, seats: Mapping[str, float]) -> None:
        """Add directions to the prints, as far as they vary more than one player's would."""
        named = [utterance.heard.direction for utterance in self.of if utterance.named > 0] or [np.zeros(2)]
        self._apart = np.maximum(np.var(named, axis=0) - 1, 0)
        sides = np.array([math.sin(math.pi / 6 * seats.get(player, 0)) for player in self._players])
        self._sides = (sides - sides.mean()) / max(sides.std(), 0.5)
        for utterance, own in self.of.items():
            own[-2:] = (utterance.heard.direction - np.mean(named, axis=0)) * (self._apart > 0)

    def expected(self) -> Expected:
        people = _scaled(spreads()) ** 2
        table, shared = AT_A_TABLE * people, BETWEEN_TABLES * people
        usual = np.zeros(SIZE)
        if self._samples:
            usual, shared = np.mean(list(self._samples.values()), axis=0), np.full(SIZE, ALL_FROM_SAMPLES)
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
        return Expected(np.array(means), np.array(variances), np.r_[shared, self._apart / 4])


def _scaled(values: np.ndarray) -> np.ndarray:
    return values[:SIZE] / math.sqrt(WITHIN)
