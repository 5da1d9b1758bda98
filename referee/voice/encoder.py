"""Runs the encoder of Whisper tiny, a pretrained speech model, on a burst of sound.

calibration/fitting/voice_encoder.py packs its weights. It was made for 30 s of sound, and hears a short burst badly
without the silence after it. So what it would make of that silence is packed too, and only the burst is computed.
"""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .spectrum import HOP

WEIGHTS = Path(__file__).with_name("encoder.npz")
#: Whisper tiny's encoder has so many layers.
LAYERS = 4
#: Each layer has so many heads of attention.
HEADS = 6
#: It has positions for so many steps, which outlast any burst or sample.
MOST_STEPS = 150
#: Whisper's own window of 25 ms, at our rate.
WINDOW = 200
#: The loudest band is brought to this log power, as in an ordinary recording.
PEAK = 0.8
#: Silence lies so many powers of ten below the loudest band.
RANGE = 8.0

_TAPER = np.hanning(WINDOW + 1)[:-1].astype(np.float32)


def states(samples: np.ndarray) -> np.ndarray:
    """(1 + LAYERS, steps, 384): what each layer makes of each step of `spectrum.spectra`, at a power of 1."""
    bins = np.fft.rfft(sliding_window_view(samples[(HOP - WINDOW // 2) :], WINDOW)[:: HOP // 2] * _TAPER)
    level = np.log10((bins.real**2 + bins.imag**2).astype(np.float32) @ _weights()["bands"] + np.float32(1e-20))
    state = (np.maximum(level - level.max(), -RANGE) + PEAK + 4) / 4
    for name, stride in ("conv1", 1), ("conv2", 2):
        around = sliding_window_view(np.pad(state, ((1, 1), (0, 0))), 3, axis=0)[::stride]
        state = _gelu(_linear(name, around.reshape(len(around), -1)))
    state = state[: len(samples) // HOP - 1]
    state += _weights()["positions"][: len(state)]
    found = [_normal(state)]
    for layer in range(LAYERS):
        query, key, value = _linear(f"{layer}.ask", found[-1]).reshape(len(state), 3, HEADS, -1).transpose(1, 2, 0, 3)
        keys, values, counts = (_weights()[f"{layer}.silence.{part}"] for part in ("keys", "values", "counts"))
        shares = np.concatenate([query @ key.mT, query @ keys.mT + np.log(counts)], axis=-1)
        shares = np.exp(shares - shares.max(axis=-1, keepdims=True))
        attended = shares @ np.hstack([value, values]) / shares.sum(axis=-1, keepdims=True)
        state += _linear(f"{layer}.answer", attended.transpose(1, 0, 2).reshape(len(state), -1))
        state += _linear(f"{layer}.narrow", _gelu(_linear(f"{layer}.widen", _normal(state))))
        found.append(_normal(state))
    return np.array(found)


@cache
def _weights() -> dict[str, np.ndarray]:
    """Matrices are stored in 8 bits, with a scale for each row and each column."""
    with np.load(WEIGHTS) as stored:
        weights = {name: stored[name].astype(np.float32) for name in stored.files}
    for name in [name.removesuffix(".rows") for name in weights if name.endswith(".rows")]:
        weights[name] *= weights.pop(f"{name}.rows")
        weights[name] *= weights.pop(f"{name}.columns")
    return weights


def _linear(name: str, values: np.ndarray) -> np.ndarray:
    return values @ _weights()[name] + _weights()[f"{name}.bias"]


def _gelu(values: np.ndarray) -> np.ndarray:
    return values * (0.5 + 0.5 * np.tanh(values * (0.7978846 + 0.0356774 * values * values)))


def _normal(values: np.ndarray) -> np.ndarray:
    values = values - values.mean(axis=-1, keepdims=True)
    return values / np.sqrt((values * values).mean(axis=-1, keepdims=True) + 1e-5)
