"""Runs the networks that ship with the package."""

import threading
from pathlib import Path

import cv2
import numpy as np

MODELS = Path(__file__).with_name("models")
PAPER = 215
#: More would only brighten noise.
MOST_GAIN = 5.0

_LEVELS = np.linspace(-1, 1, 256, dtype=np.float32)

# A cv2.dnn network holds its input and its buffers, so each thread needs its own.
_loaded = threading.local()


def load(name: str) -> cv2.dnn.Net:
    return cv2.dnn.readNetFromONNX(np.fromfile(MODELS / f"{name}.onnx", np.uint8))


def as_input(picture: np.ndarray) -> np.ndarray:
    """A BGR picture as (1, 3, h, w) float32, from -1 to 1."""
    return cv2.LUT(np.array(cv2.split(picture)).reshape(1, -1), _LEVELS).reshape(1, 3, *picture.shape[:2])


def run(name: str, picture: np.ndarray) -> np.ndarray:
    """The output of models/NAME.onnx for one BGR picture."""
    if not hasattr(_loaded, name):
        setattr(_loaded, name, load(name))
    network = getattr(_loaded, name)
    network.setInput(as_input(picture))
    return network.forward()[0]


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.clip(logits, -30, 30)))


def softmax(logits: np.ndarray) -> np.ndarray:
    """Along the last axis."""
    odds = np.exp(logits - logits.max(-1, keepdims=True))
    return odds / odds.sum(-1, keepdims=True)


def gain(picture: np.ndarray, share_white: float) -> float:
    """The factor that brings a picture's brightest `share_white` of pixels up to the white of paper in good light."""
    brightest = np.sort(picture[::3, ::3].max(axis=-1), axis=None)
    return float(np.clip(PAPER / (brightest[int(len(brightest) * (1 - share_white))] + 1.0), 1, MOST_GAIN))


def evened(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """The old picture, as bright as the new."""
    return cv2.convertScaleAbs(old, alpha=(sum(cv2.mean(new)) + 1) / (sum(cv2.mean(old)) + 1))
