"""The small models above the detectors. `calibration.fitting.fit_inference` fits them on saved observations."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from .detect.runtime import MODELS

#: NumPy's arrays here, and PyTorch's tensors while fitting, so that each model is written once.
Array = Any
Weights = Mapping[str, Array]


@cache
def weights(model: str) -> Weights:
    """Each array has a first axis for the members of an ensemble, whose disagreement lowers a probability."""
    with np.load(MODELS / f"{model}.npz") as stored:
        return {name: stored[name].astype(np.float32) for name in stored.files}


def layer(weights: Weights, name: str, inputs: Array) -> Array:
    """(members or 1, rows, inputs) to (members, rows, outputs)."""
    return inputs @ weights[name] + weights[f"{name}.bias"]


def perceptron(weights: Weights, features: Array) -> Array:
    """(rows, features) to (members, rows, outputs)."""
    hidden = layer(weights, "first", features[None]).clip(0)
    return layer(weights, "last", layer(weights, "second", hidden).clip(0))


def softmax(logits: np.ndarray) -> np.ndarray:
    """Along the last axis."""
    odds = np.exp(logits - logits.max(-1, keepdims=True))
    return odds / odds.sum(-1, keepdims=True)
