"""Runs the network that finds utterances in a window of sound, and embeds the word and the voice of one of them.

An utterance is a word that is said on its own. The network has a voice branch and a word branch, in two ONNX files so
that the search for onsets runs without the word branch. `calibration.training.listener` trains them.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Literal, NamedTuple

import cv2
import numpy as np

MODELS = Path(__file__).with_name("models")
#: Every microphone and codec carries the band below 4 kHz, and noise leaves little of a voice above it.
RATE = 8000
#: A window has STEPS steps of STEP samples. The network describes the utterance that starts near the sample ANCHOR.
STEPS, STEP = 28, 320
WINDOW, ANCHOR, STEP_S = STEPS * STEP, 6 * STEP, STEP / RATE
#: The power of the rounding error of 16-bit samples.
SILENCE = 1e-10
#: Phones in the International Phonetic Alphabet. Those that are hard to tell apart at a table are merged.
PHONES = "aeiouyøəɛɔɪʊãõbdfghjklmnpʁrɹsʃtvwxzʒθ"
#: A word embedding joins one vector for each of this many successive parts of the word.
PARTS = 8
MAX_PHONES = 12

_LOCK = Lock()  # A sample may be enrolled while a game is heard.


class Outputs(NamedTuple):
    """`first` and `second` are (logit, start, log of the start's mean error, length), with times in steps from ANCHOR.

    The longer an embedding is, the surer the network is of it.
    """

    first: np.ndarray
    """The utterance at the anchor."""
    second: np.ndarray
    """An utterance by another voice that starts within a third of a second after the first."""
    voice: np.ndarray
    word: np.ndarray


def find_onsets(window: np.ndarray) -> np.ndarray:
    """(STEPS,): the logit that an utterance starts in each step of WINDOW samples at RATE, of any loudness."""
    return _run("voice", window, ["onsets"])[0]


def describe(window: np.ndarray) -> Outputs:
    return Outputs(*_run("voice", window, ["first", "second", "voice"]), *_run("word", window, ["word"]))


def pronunciation_features(pronunciations: Sequence[str]) -> np.ndarray:
    """(pronunciations, PARTS, features): each phone's share of each part, and the word's length, one-hot."""
    features = np.zeros((len(pronunciations), PARTS, len(PHONES) + MAX_PHONES), np.float32)
    for own, pronunciation in zip(features, pronunciations, strict=True):
        edges = np.arange(PARTS + 1) * len(pronunciation) / PARTS
        shares = np.diff((edges - np.arange(len(pronunciation))[:, None]).clip(0, 1)) * PARTS / len(pronunciation)
        np.add.at(own.T, [PHONES.index(phone) for phone in pronunciation], shares)
        own[:, len(PHONES) + min(len(pronunciation), MAX_PHONES) - 1] = 1
    return features


def embed_pronunciations(pronunciations: Sequence[str]) -> np.ndarray:
    """(pronunciations, size): the direction of the word embedding of an utterance that has those phones."""
    return normalise((pronunciation_features(pronunciations) @ _tables()["phones"]).reshape(len(pronunciations), -1))


def word_scores(word: np.ndarray, directions: np.ndarray, kind: Literal["pronunciations", "samples"]) -> np.ndarray:
    """A word embedding's log likelihood ratio for each of (..., size) directions, against a cohort of their kind."""
    cohort = _tables()[kind] @ word
    return directions @ word - np.logaddexp.reduce(cohort) + np.log(len(cohort))


def word_similarity(one: np.ndarray, other: np.ndarray) -> float:
    """The cosine of two word embeddings, without the direction that all samples share."""
    one, other = normalise(normalise(np.array([one, other])) - _tables()["samples"].mean(axis=0))
    return float(one @ other)


def levels_db(samples: np.ndarray, size: int = STEP) -> np.ndarray:
    """The level of each run of `size` samples, against full scale."""
    return 10 * np.log10(samples[: len(samples) // size * size].reshape(-1, size).var(axis=1) + SILENCE)


def normalise(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)


def sigmoid(logit: float) -> float:
    return float(np.exp(-np.logaddexp(0, -logit)))


def _run(branch: str, window: np.ndarray, outputs: list[str]) -> list[np.ndarray]:
    with _LOCK:
        _branch(branch).setInput((window / (abs(window).max() + 1e-9)).astype(np.float32)[None])
        return [output[0].astype(float) for output in _branch(branch).forward(outputs)]


@cache
def _branch(name: str) -> cv2.dnn.Net:
    return cv2.dnn.readNetFromONNX(np.fromfile(MODELS / f"{name}.onnx", np.uint8))


@cache
def _tables() -> dict[str, np.ndarray]:
    with np.load(MODELS / "words.npz") as stored:
        return {name: stored[name].astype(np.float32) for name in stored.files}
