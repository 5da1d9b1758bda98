"""Samples to spectra: the telephone band, in steps of 20 ms."""

from functools import cache
from math import gcd

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

#: Every microphone and codec carries the band below 4 kHz, and noise leaves little of a voice above it.
RATE = 8000
#: The samples in a step of 20 ms.
HOP = 160
#: A window of 40 ms shows the harmonics of a low voice.
WINDOW = 320
STEP_S = HOP / RATE
#: A spectrum has so many mel bands.
BANDS = 64
#: The lowest band begins here, just under a low man's voice.
LOWEST_HZ = 70
#: The highest band ends here, just under the 4 kHz that RATE can carry.
HIGHEST_HZ = 3800
#: Band i rises from edge i, peaks at the next, and ends at the one after.
EDGES_HZ = np.geomspace(700 + LOWEST_HZ, 700 + HIGHEST_HZ, BANDS + 2) - 700
#: The power of a band that holds only the rounding of 16-bit samples.
SILENCE = 1e-10
#: The resampling filter reaches this far each way, which keeps aliases out of the band.
REACH_S = 0.003

_FFT = 512
HERTZ = np.fft.rfftfreq(_FFT, 1 / RATE)
_TAPER = np.hanning(WINDOW + 2)[1:-1].astype(np.float32)


def _mel_filters() -> np.ndarray:
    filters = [np.interp(HERTZ, EDGES_HZ[band : band + 3], [0, 1, 0]) for band in range(BANDS)]
    return (np.stack(filters, axis=1) * 2 / _FFT / (_TAPER**2).sum()).astype(np.float32)


_FILTERS = _mel_filters()


def spectra(samples: np.ndarray) -> np.ndarray:
    """(steps, BANDS) power in mel bands. Step i covers the WINDOW samples from i * HOP."""
    return banded(fine_spectra(samples))


def fine_spectra(samples: np.ndarray) -> np.ndarray:
    """(steps, frequencies) power at HERTZ."""
    if len(samples) < WINDOW:
        return np.zeros((0, len(HERTZ)), np.float32)
    bins = np.fft.rfft(sliding_window_view(samples.astype(np.float32, copy=False), WINDOW)[::HOP] * _TAPER, _FFT)
    return bins.real**2 + bins.imag**2


def banded(fine: np.ndarray) -> np.ndarray:
    return fine.astype(np.float32, copy=False) @ _FILTERS + np.float32(SILENCE)


def decibels(power: np.ndarray) -> np.ndarray:
    return 10 * np.log10(power)


class Resampler:
    """Brings a stream to RATE with no shift in time. The output does not depend on how the input is cut up."""

    def __init__(self, rate: int) -> None:
        self.rate = rate
        self._filters = _polyphase(rate)
        self._held = np.zeros(self._filters.shape[1] // 2, np.float32)
        self._dropped = self._made = 0

    def feed(self, samples: np.ndarray) -> np.ndarray:
        if self.rate == RATE:
            return samples
        held = self._held = np.concatenate([self._held, samples])
        phases, taps = self._filters.shape
        ready = -((taps - 1 - self._dropped - len(held)) * RATE // self.rate)
        if ready <= self._made:
            return held[:0]
        whole, part = np.divmod(np.arange(self._made, ready) * self.rate, RATE)
        around = sliding_window_view(held, taps)[whole - self._dropped]
        used = ready * self.rate // RATE - self._dropped
        self._held, self._dropped, self._made = held[used:], self._dropped + used, ready
        return np.einsum("ij,ij->i", around, self._filters[part * phases // RATE])


def resampled(samples: np.ndarray, rate: int) -> np.ndarray:
    """A whole recording at RATE."""
    resampler = Resampler(rate)
    return np.concatenate([resampler.feed(piece) for piece in np.array_split(samples, len(samples) // rate + 1)])


@cache
def _polyphase(rate: int) -> np.ndarray:
    """(phases, taps): a windowed sinc for each place between two input samples at which an output can fall."""
    phases, reach = RATE // gcd(rate, RATE), round(REACH_S * rate)
    offsets = np.arange(-reach, reach + 1) - np.arange(phases)[:, None] / phases
    filters = np.sinc(offsets * min(RATE / rate, 1)) * np.cos(np.pi / 2 * offsets / (reach + 1)) ** 2
    return (filters / filters.sum(axis=1, keepdims=True)).astype(np.float32)
