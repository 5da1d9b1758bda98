"""Runs the small networks that ship with the package."""

import threading
from pathlib import Path

import cv2
import numpy as np

MODELS = Path(__file__).parents[1] / "models"
PAPER = 215
#: More would only brighten noise.
MOST_GAIN = 5.0

_LEVELS = np.linspace(-1, 1, 256, dtype=np.float32)

# A cv2.dnn network holds its input and its buffers, so each thread needs its own.
_loaded = threading.local()


def run(name: str, picture: np.ndarray) -> np.ndarray:
    """The output of models/NAME.onnx for one BGR picture."""
    if not hasattr(_loaded, name):
        setattr(_loaded, name, cv2.dnn.readNetFromONNX(np.fromfile(MODELS / f"{name}.onnx", np.uint8)))
    network = getattr(_loaded, name)
    network.setInput(cv2.LUT(np.array(cv2.split(picture)).reshape(1, -1), _LEVELS).reshape(1, 3, *picture.shape[:2]))
    return network.forward()[0]


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.clip(logits, -30, 30)))


def gain(picture: np.ndarray, share_white: float) -> float:
    """The factor that brings a picture's brightest `share_white` of pixels up to the white of paper in good light."""
    brightest = np.sort(picture[::3, ::3].max(axis=-1), axis=None)
    return float(np.clip(PAPER / (brightest[int(len(brightest) * (1 - share_white))] + 1.0), 1, MOST_GAIN))
