"""Guesses how a calmly spoken sample would sound if it were shouted.

Without that, a low voice that shouts is taken for a higher one that speaks.
"""

import numpy as np

from .spectrum import HERTZ, RATE, SILENCE, banded, fine_spectra

#: A full shout's pitch is higher by this share.
HIGHER = 0.45
#: The mouth is wider, which lifts the first formant by this share.
WIDER = 0.12
#: A full shout's upper frequencies are this much louder.
BRIGHTER_DB = 8.0
#: Ripples in a spectrum that repeat faster than this are the harmonics of a voice, and slower ones its formants.
HIGHEST_PITCH_HZ = 420


def shouted(samples: np.ndarray, effort: float) -> np.ndarray:
    """The (steps, BANDS) spectra of these samples with an `effort` from 0, as they are, to 1, a full shout."""
    power = fine_spectra(samples)
    level = np.log(power + 1e-5 * power.max(axis=1, keepdims=True) + SILENCE)
    ripples = np.fft.irfft(level)
    kept = round(RATE / HIGHEST_PITCH_HZ)
    ripples[:, kept : 1 - kept] = 0
    formants = np.fft.rfft(ripples).real
    harmonics = _lifted(level - formants, 1 + HIGHER * effort)
    formants = _lifted(formants, 1 + np.interp(HERTZ, [600, 1500], [WIDER * effort, 0]))
    brighter = 10 ** np.interp(HERTZ, [200, 1500], [0, BRIGHTER_DB * effort / 10])
    return banded(np.exp(harmonics + formants) * brighter)


def _lifted(levels: np.ndarray, ratio: float | np.ndarray) -> np.ndarray:
    return np.array([np.interp(HERTZ / ratio, HERTZ, level) for level in levels])
