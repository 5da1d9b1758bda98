"""A table laid for a game: camera, light, seats, figures, pile and clutter."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from referee.rules import Figure

from . import decks, pieces, surfaces
from .arms import Arm
from .meshes import Placed, box, shift, turn
from .motion import Hand, Prop
from .renderer import Camera, Light

NAMES = ["Ana", "Ben", "Chloé", "Dev", "Eli", "Fay", "Gus", "Hana"]
PILE_MM = 14.0


@dataclass(frozen=True)
class Conditions:
    """How hard the filming is. `exposure` is in seconds, `brightness` and `flicker` are shares of full light.

    `seats` (clock positions) and `pattern` (the name of one in surfaces.py) are left to chance unless they are given.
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


def towards(hour: float, radius: float, height: float = 0) -> np.ndarray:
    """The point at a clock position around the middle of the table."""
    return np.array([radius * np.sin(hour * np.pi / 6), radius * np.cos(hour * np.pi / 6), height])


class Stage:
    """Everything that is chosen before the first card is flipped."""

    def __init__(self, conditions: Conditions, rng: Generator) -> None:
        self.conditions, self.rng = conditions, rng
        hard, tilt, inside = conditions.hard, np.radians(conditions.tilt_degrees), rng.random() < 0.3
        radius = rng.uniform(125, 150) if inside else rng.uniform(65, 105)
        view_mm = rng.uniform(500, 640) * np.cos(tilt) ** 0.6 * (1.1 if conditions.players > 4 else 1)
        scale = min(conditions.size_wh) / (view_mm if conditions.size_wh[0] > conditions.size_wh[1] else 540)
        distance = max(conditions.size_wh) / scale * rng.uniform(0.8, 1.15)
        self.camera = Camera(
            conditions.size_wh, scale, distance, tilt, rng.normal(0, 0.02), tuple(rng.normal(0, 12, 2))
        )
        self.light = Light.random(rng)
        pattern = None if hard else [surfaces.wood, surfaces.plain][rng.integers(2)]
        pattern = getattr(surfaces, conditions.pattern) if conditions.pattern else pattern
        self.table = pieces.table(surfaces.surface(rng, pattern), rng)

        self.homes = dict(
            zip(Figure, (towards(h, radius) for h in rng.permutation(5) * 2.4 + rng.uniform(0, 12)), strict=True)
        )
        self.figures = {figure: Prop(pieces.figure_mesh(figure, rng), None) for figure in Figure}
        for figure, prop in self.figures.items():
            prop.put(-100, self.near_home(figure))

        hour = rng.uniform(0, 12)
        middle = np.zeros(3) if inside else towards(hour, radius + 85)
        apart = towards(hour + rng.choice([-3, 3]), rng.uniform(38, 48))
        self.pile = shift(middle + apart) @ turn(z=-hour * np.pi / 6 + rng.normal(0, 0.15))
        self.flip_spot = middle - apart
        self.back = decks.card_mesh(decks.back(rng))
        self.scenery = [
            Placed(box((55, 85, PILE_MM), (0, 0, PILE_MM / 2), (0.85, 0.85, 0.85)), self.pile),
            Placed(self.back, self.pile @ shift((0, 0, PILE_MM + 0.5))),
        ]
        self.seats = self._seats()
        self.hands = {name: self._hands(name, seat, radius) for name, seat in self.seats.items()}
        self._taken = [self.pile[:3, 3], self.flip_spot, *self.homes.values()]
        self.stacks = {
            name: self._free_spot(seat, 0.7, (radius + 130, radius + 210)) for name, seat in self.seats.items()
        }
        for _ in range(rng.integers(0, 5) if hard else 0):
            mesh = [pieces.mug, pieces.mug, pieces.snacks, pieces.oddment][rng.integers(4)](rng)
            # Nobody props a camera behind a mug.
            spot = self._free_spot(12 if tilt > 0.6 else rng.uniform(0, 12), 2.5, (radius + 210, radius + 330))
            self.scenery.append(Placed(mesh, pieces.resting(mesh, spot, turn(z=rng.uniform(0, 7)))))

    def near_home(self, figure: Figure) -> np.ndarray:
        """A figure is never put back on quite the same spot."""
        lying = self.rng.random() < (0.4 if figure is Figure.BOOK else 0.04)
        spot = self.homes[figure] + self.rng.normal(0, 7, 3)
        return pieces.resting(self.figures[figure].mesh, spot, pieces.attitude(figure, self.rng, lying))

    def seats_as_seen(self) -> dict[str, float]:
        """The seats as a person would read them off the picture, to the half hour."""
        seen = {}
        for name, hour in self.seats.items():
            x, y = self.camera.project(towards(hour, 300)) - self.camera.project(np.zeros(3))
            seen[name] = float(np.round(np.arctan2(x, -y) * 12 / np.pi) / 2 % 12 or 12)
        return seen if len(set(seen.values())) == len(seen) else self.seats

    def _seats(self) -> dict[str, float]:
        count, rng = self.conditions.players, self.rng
        if self.conditions.seats:
            hours = np.array(self.conditions.seats)
        elif self.conditions.tilt_degrees > 45:  # The phone takes a place at the table.
            hours = 6 + 12 * (np.arange(count) + 1.2) / (count + 1.4)
        else:
            hours = rng.integers(12) + 12 * np.arange(count) / count + rng.uniform(-1, 1, count) * 2 / count
        return {name: float(np.round(hour * 2) / 2 % 12 or 12) for name, hour in zip(NAMES, hours, strict=False)}

    def _hands(self, name: str, seat: float, radius: float) -> list[Hand]:
        rng, crowded = self.rng, self.conditions.players > 4
        arm = Arm.random(rng, 1 if rng.random() < 0.8 else -1)
        away, height = rng.uniform(560, 700) + 90 * crowded, rng.uniform(160, 330) * arm.size
        broad = rng.uniform(60, 150 if crowded else 190) * arm.size
        both = self.conditions.hard and rng.random() < (0.15 if crowded else 0.4)
        hands = []
        for one in [arm, arm.other()] if both else [arm]:
            shoulder = towards(seat, away, height) + towards(seat - 3, one.side * broad)
            rest = towards(seat, radius + rng.uniform(150, 230), rng.uniform(15, 50))
            rest += towards(seat - 3, one.side * broad * 0.5)
            while np.linalg.norm((rest - self.flip_spot)[:2]) < 150:  # Nobody waits with a hand on the card.
                rest += towards(seat, 10)
            hands.append(Hand(name, one, shoulder, rest, rng))
        if self.conditions.hard and self.conditions.tilt_degrees > 40 and abs(seat - 6) > 3.5:
            torso = shift(towards(seat, away + 160, height - 190)) @ turn(z=np.pi / 2 - seat * np.pi / 6)
            self.scenery.append(Placed(arm.torso, torso))
        return hands

    def _free_spot(self, hour: float, spread: float, radii: tuple[float, float]) -> np.ndarray:
        spots = [towards(hour + self.rng.uniform(-spread, spread), self.rng.uniform(*radii)) for _ in range(12)]
        spot = max(spots, key=lambda spot: min(160, *(float(np.linalg.norm(spot - other)) for other in self._taken)))
        self._taken.append(spot)
        return spot
