"""Runs the small network that compares a moment of sound with a moment of a player's sample.

calibration/fitting/voice_fit.py holds the same layers in PyTorch, and fits them.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from .network import Network
from .spectrum import EDGES_HZ, decibels

WEIGHTS = Path(__file__).with_name("matcher.npz")
#: Each layer sees the step itself and the steps this far before and after it.
DILATIONS = (1, 2, 4, 1)
#: So a sound needs this many steps of the room on each side.
MARGIN = 8
#: So many numbers describe a moment of a sample.
KEY_SIZE = 64
#: So many numbers describe a voice.
TIMBRE_SIZE = 32
#: Anything this far below the loudest band counts as silence.
RANGE_DB = 55.0
#: From a low man's voice to a child's shout.
PITCHES_HZ = np.geomspace(75, 520, 32)

_NETWORK = Network(WEIGHTS)


def _combs() -> np.ndarray:
    """(BANDS, pitches): how far a spectrum's first harmonics of each pitch stand above the gaps between them."""
    harmonic = EDGES_HZ[1:-1, None] / PITCHES_HZ
    weight = np.interp(harmonic, [0.4, 0.8, 3, 8], [0, 1, 1, 0])
    teeth = np.cos(2 * np.pi * harmonic)
    return (weight * (teeth - np.average(teeth, 0, weight)) / weight.sum(axis=0)).astype(np.float32)


_COMBS = _combs()


class Answer(NamedTuple):
    sounds: np.ndarray
    """Its product with a key is the log odds of that moment of that sample."""
    timbres: np.ndarray
    """Its product with a timbre is the log odds of that voice against others."""
    voiced: np.ndarray
    """The probability that any voice is there."""


def features(power: np.ndarray) -> np.ndarray:
    """(steps, 2 * BANDS + pitches): each band against the loudest and against its own quiet moments, and the pitch."""
    level = decibels(power + power.max() * np.float32(10 ** (-RANGE_DB / 10)))
    quiet = np.sort(level, axis=0)[: max(len(level) // 4, 1)].mean(axis=0)
    pitch = np.maximum(level @ _COMBS, 0)
    return np.hstack([(level - level.max()) / 12 + 2.5, np.minimum(level - quiet, 24) / 8 - 1, pitch])


def encode(power: np.ndarray) -> np.ndarray:
    """(steps, width): what is heard at each step of these spectra."""
    state = _NETWORK.linear("first", taps(features(power), 1))
    for layer, dilation in enumerate(DILATIONS):
        state = state + _NETWORK.linear(f"layers.{layer}", taps(np.maximum(normal(state), 0), dilation))
    return normal(state)


def keys(heard: np.ndarray) -> np.ndarray:
    """(steps, KEY_SIZE): how each step of an encoded sample is known again."""
    return normal(_NETWORK.linear("key", heard))


def timbre(heard: np.ndarray) -> np.ndarray:
    """(TIMBRE_SIZE,): how the voice of these encoded steps is known again, whatever it says."""
    return normal(_NETWORK.linear("timbre", heard).mean(axis=0))


def ask(heard: np.ndarray, known: np.ndarray) -> Answer:
    """What else sounds at each step, besides the words whose keys add up to `known`, (..., steps, KEY_SIZE)."""
    hidden = np.maximum(_NETWORK.linear("heard", heard) + _NETWORK.linear("known", known), 0)
    answer = _NETWORK.linear("answer", np.maximum(_NETWORK.linear("weigh", hidden), 0) + hidden)
    return Answer(answer[..., :KEY_SIZE], answer[..., KEY_SIZE:-1], (1 + np.tanh(answer[..., -1] / 2)) / 2)


def taps(values: np.ndarray, dilation: int) -> np.ndarray:
    steps = np.arange(len(values))
    return np.hstack([values.take(steps + shift, axis=0, mode="clip") for shift in (-dilation, 0, dilation)])


def normal(values: np.ndarray) -> np.ndarray:
    return values / np.sqrt((values**2).mean(axis=-1, keepdims=True) + np.float32(1e-5))
