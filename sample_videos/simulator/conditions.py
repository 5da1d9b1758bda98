"""The random choices that are made once for a game: the filming conditions and the players' habits."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import TypeVar

import numpy as np
from numpy.random import Generator

T = TypeVar("T")


def weighted_choice(rng: Generator, weights: Mapping[T, float]) -> T:
    shares = np.array(list(weights.values()))
    return list(weights)[rng.choice(len(weights), p=shares / shares.sum())]


@dataclass(frozen=True)
class Habits:
    """The habits of a lively game. A polite game has none."""

    lunging: bool = False
    """Everybody goes for the figure, not only the first two."""
    hovering: bool = False
    """Hands hang over the figures while people think."""
    both_hands: bool = False
    hand_by_card: bool = False
    """Somebody's hand rests beside the flipped card."""
    quick: bool = False
    """Answers come from 0.4 s after the flip."""
    straggling: bool = False
    """Wrong grabs come up to a second late."""
    overlapping: bool = False
    """The next card is flipped while the last figure is going back."""
    untidy: bool = False
    """Figures are put down anywhere, and often lying."""
    helpful: bool = False
    """The taker sets a figure aside, and another player puts it back."""
    straightening: bool = False
    cards_piled: bool = False
    """Cards are not collected: each is flipped onto the last."""
    cards_spread: bool = False
    """Cards are not collected: they lie side by side."""
    dealer: bool = False
    """Somebody who does not play flips the cards."""

    @classmethod
    def random(cls, rng: Generator) -> "Habits":
        """One habit alone, or a mixture."""
        names = [habit.name for habit in fields(cls)]
        if rng.random() < 0.15:
            return cls(**{names[rng.integers(len(names))]: True})
        share = rng.uniform(0.3, 0.8)
        habits = cls(*(rng.random() < share for _ in names))
        cards = rng.random()
        if rng.random() < 0.6:  # These two habits cause the most occlusion.
            habits = replace(habits, hovering=True, lunging=True)
        return replace(habits, cards_piled=cards < 0.25, cards_spread=cards > 0.8, dealer=rng.random() < 0.2)


@dataclass(frozen=True)
class Conditions:
    """The filming conditions. `exposure` is in seconds; `brightness` and `flicker` are fractions of full light.

    `seats` (clock positions) and `pattern` (a function's name in surfaces.py) are random unless given.
    """

    players: int
    tilt_degrees: float
    size_wh: tuple[int, int] = (1280, 720)
    rate: int = 30
    exposure: float = 1 / 100
    brightness: float = 1.0
    flicker: float = 0.0
    light_changes: bool = False
    noise: float = 1.5
    shake: str = "still"
    hard: bool = False
    lively: bool = False
    habits: Habits = field(default_factory=Habits)
    seats: tuple[float, ...] = ()
    pattern: str | None = None

    @classmethod
    def random(cls, rng: Generator, hard: bool) -> "Conditions":
        if not hard:
            return cls(int(rng.integers(2, 5)), rng.uniform(0, 30), (960, 540) if rng.random() < 0.6 else (1280, 720))
        dim = rng.random() < 0.25
        return cls(
            players=int(rng.choice([2, 2, 3, 3, 4, 4, 5, 6, 7, 8])),
            tilt_degrees=rng.uniform(0, 40) if rng.random() < 0.7 else rng.uniform(40, 65),
            size_wh=[(960, 540), (848, 480), (1280, 720), (540, 960)][rng.choice(4, p=[0.45, 0.2, 0.25, 0.1])],
            rate=int(rng.choice([30, 24, 15, 60], p=[0.72, 0.15, 0.08, 0.05])),
            exposure=1 / rng.uniform(30, 50) if dim else 1 / rng.uniform(50, 200),
            brightness=rng.uniform(0.35, 0.6) if dim else rng.uniform(0.75, 1.1),
            flicker=rng.uniform(0.02, 0.08) * (rng.random() < 0.2),
            light_changes=rng.random() < 0.25,
            noise=rng.uniform(3, 6) if dim else rng.uniform(1, 3),
            shake=rng.choice(["still", "knocked", "held"], p=[0.6, 0.2, 0.2]),
            hard=True,
        )

    def at_height(self, height: int) -> "Conditions":
        """The same view in a picture whose shorter side has that many pixels."""
        across, down = (2 * round(side * height / min(self.size_wh) / 2) for side in self.size_wh)
        return replace(self, size_wh=(across, down))
