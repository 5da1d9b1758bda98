"""Drawing from a table of weights."""

from collections.abc import Mapping
from typing import TypeVar

import numpy as np
from numpy.random import Generator

T = TypeVar("T")


def choose(rng: Generator, weights: Mapping[T, float]) -> T:
    shares = np.array(list(weights.values()))
    return list(weights)[rng.choice(len(weights), p=shares / shares.sum())]
