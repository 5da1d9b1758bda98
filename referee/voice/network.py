"""The fitted layers of a small network, as PyTorch names and stores them."""

from functools import cached_property
from pathlib import Path

import numpy as np


class Network:
    """Its file is read when it is first needed."""

    def __init__(self, path: Path) -> None:
        self._path = path

    @cached_property
    def weights(self) -> dict[str, np.ndarray]:
        with np.load(self._path) as stored:
            return {name: np.ascontiguousarray(stored[name].T, np.float32) for name in stored.files}

    def linear(self, name: str, values: np.ndarray) -> np.ndarray:
        """(..., outputs): what the layer of this name makes of (..., inputs)."""
        return values @ self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]
