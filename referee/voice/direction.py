"""Where a voice came from, from the lag (GCC-PHAT) and the balance between two channels."""

import numpy as np

from .model import RATE, SILENCE

#: The microphones of a phone or a laptop are no further apart than sound travels in this time.
LONGEST_LAG_S = 0.0008
#: The lag between the channels varies by this much for one player, who leans about.
#: It is set wide, so that the sampler can escape a wrong first guess at who sits where.
LAG_S = 0.000125
#: The balance of the channels varies by this much for one player.
BALANCE_DB = 1.2

_LAGS_S = np.linspace(-LONGEST_LAG_S, LONGEST_LAG_S, 129)
_SIZE = 256


def direction(channels: np.ndarray) -> np.ndarray:
    """(lag / LAG_S, balance / BALANCE_DB) of (channels, samples), positive to the right. Zeros for one channel."""
    if len(channels) < 2 or channels.shape[1] < _SIZE or not np.ptp(channels, axis=1).all():
        return np.zeros(2)
    pieces = np.lib.stride_tricks.sliding_window_view(channels, _SIZE, axis=1)[:, :: _SIZE // 4]
    left, right = np.fft.rfft(pieces * np.hanning(_SIZE))
    # Where the sound is rising, it has come straight from the mouth and not yet from the walls.
    cross = left * right.conj()
    size = abs(cross) + SILENCE
    rising = np.maximum(1 - np.roll(size, 2, axis=0) / size, 0) * (size / size.max()) ** 0.25
    turns = np.exp(2j * np.pi * np.outer(np.fft.rfftfreq(_SIZE, 1 / RATE), _LAGS_S))
    lag = _LAGS_S[((rising * cross / size).sum(axis=0) @ turns).real.argmax()]
    ratios = (abs(right) ** 2 + SILENCE) / (abs(left) ** 2 + SILENCE)
    balance = np.average(10 * np.log10(ratios), weights=rising + SILENCE)
    return np.array([lag / LAG_S, balance / BALANCE_DB])
