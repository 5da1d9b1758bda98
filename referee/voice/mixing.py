"""A second opinion on a reading: mix its samples with the room, and see how near that comes to what was heard.

The network judges each moment alone, and overlooks the colour of a voice, as rooms and shouting change it. Where they
have not, colour tells people apart well. Where they have, every mix is far off, and their differences count for little.
"""

import numpy as np

from .spectrum import BANDS, decibels

#: Bands this broad show formants, and not the pitch.
BROAD = 16
#: Echoes to try: their power against the voice's, and the share of them that is left after each step.
ECHOES = ((0.0, 0.0), (0.5, 0.55))
#: Each word's loudness settles within so many corrections.
ROUNDS = 3
#: Then its stress may give a little: the error in a step is shared with so many more cells.
STRESS_CELLS = 4.0
#: So may its colour: the error in a band is shared with so many more cells.
COLOUR_CELLS = 8.0
#: Sound that a mix lacks counts more than sound that it adds, since people swallow more than they invent.
UNEXPLAINED = 1.5
#: Two takes of a word differ by about this much anyway, so a closer mix proves little more.
CLOSEST_DB = 2.5
#: Sound this far below the peak counts as silence (-55 dB).
FLOOR = 3e-6

_BROADEN = np.maximum(1 - abs(np.linspace(1, BANDS - 2, BROAD) - np.arange(BANDS)[:, None]) * BROAD / BANDS / 1.5, 0)


def parted(power: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """In broad bands: these spectra, and the room's own, from their quietest steps."""
    broad = power @ _BROADEN
    quiet = np.argsort(decibels(broad).sum(axis=1))[: max(len(broad) // 4, 1)]
    return broad, broad[quiet].mean(axis=0) + broad.max() * FLOOR


def cleaned(power: np.ndarray) -> np.ndarray:
    """A sample's spectra in broad bands, without its room."""
    broad, room = parted(power)
    return np.maximum(broad - room, broad / 100)


class Mixer:
    """Compares mixes with the `steps` of these spectra."""

    def __init__(self, power: np.ndarray, steps: slice) -> None:
        broad, self._room = parted(power)
        self._heard = np.maximum(broad[steps], self._room)
        lags = np.subtract.outer(np.arange(len(power)), np.arange(len(power)))[steps]
        self._echoes = np.array(
            [(lags == 0) + (lags > 0) * size * (1 - kept) * kept ** abs(lags - 1) for size, kept in ECHOES]
        )

    def misfit(self, words: np.ndarray) -> float:
        """How far off the best mix of these (ways, words, steps, BROAD) aligned samples is, as a log of decibels."""
        parts = np.concatenate(self._echoes[:, None, None] @ words) + 1e-20
        parts *= self._heard.sum() / parts.sum(axis=(1, 2, 3), keepdims=True) / 2
        for _ in range(ROUNDS):
            parts = self._corrected(parts, (2, 3), 1e-3)
        stressed = self._corrected(parts, (3,), STRESS_CELLS)
        errors = self._errors(stressed) + self._errors(self._corrected(stressed, (2,), COLOUR_CELLS))
        return float(np.log(errors.min() / 2 + CLOSEST_DB))

    def _corrected(self, parts: np.ndarray, axes: tuple[int, ...], cells: float) -> np.ndarray:
        """Each word with gains that are constant along these axes, set by the cells that it dominates."""
        mix = parts.sum(axis=1, keepdims=True) + self._room
        shares = parts / mix
        wanted = (shares * np.log(self._heard / mix)).sum(axis=axes, keepdims=True)
        return parts * np.exp(wanted / (shares.sum(axis=axes, keepdims=True) + cells))

    def _errors(self, parts: np.ndarray) -> np.ndarray:
        error = decibels(self._heard / (parts.sum(axis=1) + self._room))
        return np.maximum(UNEXPLAINED * error, -error).mean(axis=(1, 2))
