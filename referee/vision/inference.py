"""Loads and runs the ONNX networks in `models/`."""

import threading
from pathlib import Path

import cv2
import numpy as np

MODELS = Path(__file__).with_name("models")
#: A network keeps the buffers of its largest input, so an image with more pixels than this gets a temporary network.
MAX_CACHED_PIXELS = 512 * 512

# A cv2.dnn network holds its input and its buffers, so each thread needs its own.
_cache = threading.local()


def load_network(name: str) -> cv2.dnn.Net:
    return cv2.dnn.readNetFromONNX(np.fromfile(MODELS / f"{name}.onnx", np.uint8))


def to_blob(image: np.ndarray) -> np.ndarray:
    """Convert a BGR image to (1, 3, h, w) float32, from -1 to 1."""
    blob = np.multiply(cv2.split(image), 1 / 127.5, dtype=np.float32)
    return np.subtract(blob, 1, out=blob)[None]


def run_network(name: str, image: np.ndarray) -> np.ndarray:
    """Run models/NAME.onnx on one BGR image."""
    network = getattr(_cache, name, None) if image[..., 0].size <= MAX_CACHED_PIXELS else load_network(name)
    if network is None:
        setattr(_cache, name, network := load_network(name))
    network.setInput(to_blob(image))
    return network.forward()[0]


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.clip(logits, -30, 30)))


def softmax(logits: np.ndarray) -> np.ndarray:
    """Softmax along the last axis."""
    odds = np.exp(logits - logits.max(-1, keepdims=True))
    return odds / odds.sum(-1, keepdims=True)
