"""A second opinion on a reading: mix its samples with the room, and see how near that comes to what was heard.

The network overlooks the colour of a voice, as rooms and shouting change it. Where they have not, it tells people
apart well. Where they have, every mix is far off, and the differences between them count for little.
"""

from collections.abc import Sequence

import numpy as np

from .spectrum import BANDS, decibels

#: Bands this broad show formants, and not the pitch.
BROAD = 16
#: Echoes to try: their power against the voice's, and the share of them that is left after each step.
ECHOES = ((0.0, 0.0), (0.5, 0.55))
#: Two takes of a word differ by this much at best.
CLOSEST_DB = 2.0
#: Gains settle within so many corrections.
ROUNDS = 4

_BROADEN = np.maximum(1 - abs(np.linspace(1, BANDS - 2, BROAD) - np.arange(BANDS)[:, None]) * BROAD / BANDS / 1.5, 0)


def parted(power: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """In broad bands: these spectra, and the room's own, from their quietest steps."""
    broad = power @ _BROADEN
    quiet = np.argsort(decibels(broad).sum(axis=1))[: max(len(broad) // 4, 1)]
    return broad, broad[quiet].mean(axis=0) + broad.max() * 1e-5


def misfit(heard: np.ndarray, room: np.ndarray, words: Sequence[np.ndarray], steps: slice) -> float:
    """The log of the mean squared error in decibels over `steps`. Each word is aligned to `heard`, and as long."""
    dry, lags = np.array(words), np.subtract.outer(np.arange(len(heard)), np.arange(len(heard)))[steps]
    target, errors = np.maximum(heard[steps], room), []
    for strength, lasting in ECHOES:
        parts = ((lags == 0) + (lags > 0) * strength * (1 - lasting) * lasting ** abs(lags - 1)) @ dry
        parts *= target.sum() / parts.sum() / 2 if parts.any() else 0
        for _ in range(ROUNDS):
            mix = parts.sum(axis=0) + room
            shares = parts / mix
            change = (shares * np.log(target / mix)).sum(axis=(1, 2)) / (shares.sum(axis=(1, 2)) + 1e-9)
            parts *= np.exp(change)[:, None, None]
        error = decibels(target / (parts.sum(axis=0) + room))
        errors.append(
            np.mean((error - LEVEL * error.mean(axis=1, keepdims=True)) ** 2)
            + STEADY * np.mean(error.mean(axis=0) ** 2)
        )
    return float(np.log(min(errors) + CLOSEST_DB**2))


LEVEL, STEADY = 0.5, 1.0
