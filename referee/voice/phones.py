"""Hears the speech sounds of a burst, whoever speaks, and takes the print of its voice.

calibration/fitting/voice_phones.py holds the same layers in PyTorch, and fits them.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .encoder import states
from .matcher import KEY_SIZE, ask, encode, features, normal, taps
from .network import Network
from .spectrum import decibels, spectra

WEIGHTS = Path(__file__).with_name("phones.npz")
#: Speech sounds in the phonetic alphabet, with those that are hard to tell apart at a table merged. The first is none.
PHONES = "_aeiouyøəɛɔɪʊãõbdfghjklmnpʁrɹsʃtvwxzʒθ"
DILATIONS = (1, 2, 4)
#: Other speech before or after a word counts against it as if it were this unlikely, at each step.
ASIDE = 0.03
#: A step with two voices counts this little in the first one's print, which has no other if they begin together.
OVERLAPPED = 0.01

_NETWORK = Network(WEIGHTS)


class Inputs(NamedTuple):
    """What the frozen networks make of each step."""

    steps: np.ndarray
    """For its speech sounds."""
    traits: np.ndarray
    """For the print of its voice."""
    prominence: np.ndarray
    """How much it says of a voice."""

    def pooled(self, joined_at: int, two: float) -> np.ndarray:
        """The traits of the first voice, if a second joins it at that step with the probability `two`."""
        heeded = np.where(np.arange(len(self.traits)) < joined_at, 1, max(1 - two, OVERLAPPED))
        return np.average(self.traits, axis=0, weights=self.prominence * heeded).astype(np.float32)


def inputs(samples: np.ndarray) -> Inputs:
    power = spectra(samples)
    layers, heard = states(samples), encode(power)
    answer, level = ask(heard, np.zeros(KEY_SIZE, np.float32)), decibels(power.sum(axis=1))
    return Inputs(
        np.hstack([*layers[2:], heard]),
        np.hstack([*layers[:4], heard, answer.timbres, features(power)]),
        (answer.voiced + 0.01) * np.exp((level - level.max()) / 15),
    )


class Speech(NamedTuple):
    first: np.ndarray
    """(steps, PHONES): the probability of each sound in the voice that begins first."""
    second: np.ndarray
    """The same for a second voice, if there is one."""
    two: float
    """The probability that there is."""
    joined_at: int
    """The step at which it would begin."""


def speech(steps: np.ndarray) -> Speech:
    state = _NETWORK.linear("first", steps)
    for layer, dilation in enumerate(DILATIONS):
        state = state + _NETWORK.linear(f"layers.{layer}", taps(np.maximum(normal(state), 0), dilation))
    outputs = _NETWORK.linear("last", normal(state)).astype(float)
    logits, (joined, two) = outputs[:, :-2].reshape(len(steps), 2, -1), outputs[:, -2:].T
    shares = np.exp(logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True))
    odds = float(np.exp(two.clip(max=20)).mean())
    return Speech(shares[:, 0], shares[:, 1], odds / (1 + odds), int(np.argmax(joined > min(joined.max() - 0.7, 0))))


def voice_print(traits: np.ndarray) -> np.ndarray:
    """A few numbers, each of which varies by 1 between one person's shouts and by `spreads` between people."""
    return _NETWORK.linear("print", traits)


def spreads() -> np.ndarray:
    return _NETWORK.weights["spreads"]


def spelling(voice: np.ndarray) -> str:
    """The likeliest sounds in one voice's (steps, PHONES)."""
    best = voice.argmax(axis=1)
    return "".join(PHONES[phone] for phone in best[np.diff(best, prepend=0) != 0] if phone)


def chances(voice: np.ndarray, words: Sequence[str]) -> np.ndarray:
    """The log probability that one voice's (steps, PHONES) spell each word, summed over every timing (CTC)."""
    ends = np.array([2 * len(word) for word in words])
    labels = np.zeros((len(words), ends.max() + 1), int)
    for row, word in zip(labels, words, strict=True):
        row[1 : 2 * len(word) : 2] = [PHONES.index(phone) for phone in word]
    labels[:, 0] = labels[np.arange(len(words)), ends] = len(PHONES)
    skips = (labels[:, 2:] != labels[:, :-2]) & (np.arange(2, labels.shape[1]) % 2 == 1)
    totals = np.zeros(labels.shape)
    totals[:, 0] = 1
    for step in np.column_stack([voice, voice[:, 0] + ASIDE * (1 - voice[:, 0])]):
        before = totals.copy()
        totals[:, 1:] += before[:, :-1]
        totals[:, 2:] += before[:, :-2] * skips
        totals *= step[labels]
    rows = np.arange(len(words))
    return np.log(totals[rows, ends] + totals[rows, ends - 1] + 1e-200)
