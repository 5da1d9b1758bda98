"""A table laid for a game: camera, light, seats, figures, pile and clutter."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.random import Generator

from referee.rules import Figure

from . import decks, pieces, rooms, surfaces
from .conditions import Conditions
from .meshes import Instance, box, clock_point, rotation, translation
from .people import People
from .props import Prop
from .renderer import Light, PinholeCamera

PILE_MM = 14.0
#: Two figures whose centres are this far apart do not touch.
FIGURE_CLEARANCE_MM = 48.0
#: A card whose centre is this far from a figure does not touch it, and barely overlaps another card.
CARD_CLEARANCE_MM = 75.0


def _gap(spot: np.ndarray, others: Sequence[np.ndarray]) -> float:
    """The distance along the table to the nearest of the others."""
    return float(np.linalg.norm((np.array(others) - spot)[:, :2], axis=1).min())


class Stage:
    """Everything that is chosen before the first card is flipped."""

    def __init__(self, conditions: Conditions, rng: Generator, photos: Sequence[Path] = ()) -> None:
        self.conditions, self.rng = conditions, rng
        hard, tilt, inside = conditions.hard, np.radians(conditions.tilt_degrees), rng.random() < 0.3
        radius = rng.uniform(125, 150) if inside else rng.uniform(65, 105)
        self.radius = radius
        view_mm = rng.uniform(500, 640) * np.cos(tilt) ** 0.6 * (1.1 if conditions.players > 4 else 1)
        scale = min(conditions.size_wh) / (view_mm if conditions.size_wh[0] > conditions.size_wh[1] else 540)
        distance = max(conditions.size_wh) / scale * rng.uniform(0.8, 1.15)
        self.camera = PinholeCamera(
            conditions.size_wh, scale, distance, tilt, rng.normal(0, 0.02), tuple(rng.normal(0, 12, 2))
        )
        self.light = Light.random(rng)
        pattern = None if hard else [surfaces.wood, surfaces.plain][rng.integers(2)]
        pattern = getattr(surfaces, conditions.pattern) if conditions.pattern else pattern
        table = pieces.table(surfaces.surface(rng, pattern), rng)

        self.homes = dict(
            zip(Figure, (clock_point(h, radius) for h in rng.permutation(5) * 2.4 + rng.uniform(0, 12)), strict=True)
        )
        self.figures = {figure: Prop(pieces.figure_mesh(figure, rng), None) for figure in Figure}
        for figure, prop in self.figures.items():
            prop.put(-100, self._set_down(figure, self.homes[figure]))

        hour = rng.uniform(0, 12)
        middle = np.zeros(3) if inside else clock_point(hour, radius + 85)
        apart = clock_point(hour + rng.choice([-3, 3]), rng.uniform(38, 48))
        self.pile = translation(middle + apart) @ rotation(z=-hour * np.pi / 6 + rng.normal(0, 0.15))
        self.flip_spot = middle - apart
        self.back = decks.card_mesh(decks.back(rng))
        self.scenery = [
            Instance(box((55, 85, PILE_MM), (0, 0, PILE_MM / 2), (0.85, 0.85, 0.85)), self.pile),
            Instance(self.back, self.pile @ translation((0, 0, PILE_MM + 0.5))),
        ]
        if hard and rng.random() < 0.3:
            self._come_closer()
        self.ground: tuple[Instance, ...] = (table,)
        self._corner = np.full(3, np.inf)
        if photos and rng.random() < 0.8:
            self.ground = rooms.room_and_table(table, photos, self.camera, rng)
            self._corner[:2] = self.ground[-1].mesh.points[:, :2].max(0) - 50
        self.people = People(conditions, self.camera, radius, self.flip_spot, self._play_area(), rng)
        self.seats, self.hands = self.people.seats, self.people.hands
        self._taken = [self.pile[:3, 3], self.flip_spot, *self.homes.values()]
        self.stacks = {
            name: self.free_spot(seat, 0.7, (radius + 130, radius + 210)) for name, seat in self.seats.items()
        }
        self.flip_spots = [self.flip_spot]
        if conditions.habits.cards_spread:
            self._spread_out()
        for _ in range(rng.integers(0, 5) if hard else 0):
            mesh = [pieces.mug, pieces.mug, pieces.snacks, pieces.clutter_object][rng.integers(4)](rng)
            # With a low camera, clutter goes on the far side, where it hides nothing.
            spot = self.free_spot(12 if tilt > 0.6 else rng.uniform(0, 12), 2.5, (radius + 210, radius + 330))
            self.scenery.append(Instance(mesh, pieces.resting_pose(mesh, spot, rotation(z=rng.uniform(0, 7)))))

    def _play_area(self) -> np.ndarray:
        return np.array([self.pile[:3, 3], self.flip_spot, *self.homes.values()])

    def _come_closer(self) -> None:
        """Move the camera in, as far as leaves the figures and the cards in the picture."""
        area, camera = self._play_area(), self.camera
        x, y, _ = (area.min(0) + area.max(0)) / 2
        for zoom in np.linspace(self.rng.uniform(1.2, 1.7), 1, 8):
            closer = replace(camera, px_per_mm=camera.px_per_mm * zoom, distance=camera.distance / zoom, target=(x, y))
            if all(closer.sees(spot, 55) for spot in area):
                self.camera = closer
                return

    def _spread_out(self) -> None:
        """Find room for more cards beside the first."""
        rests = [hand.rest for hand in self.people.all_hands]
        for distance in np.linspace(CARD_CLEARANCE_MM, 220, 120):
            spot = self.flip_spot + clock_point(self.rng.uniform(0, 12), distance)
            clear = _gap(spot, [*self._taken, *self.flip_spots]) > CARD_CLEARANCE_MM and _gap(spot, rests) > 130
            if clear and self.camera.sees(spot, 55) and len(self.flip_spots) < 5:
                self.flip_spots.append(np.clip(spot, -self._corner, self._corner))
        self._taken += self.flip_spots[1:]

    def _set_down(self, figure: Figure, spot: np.ndarray) -> np.ndarray:
        """A figure is never put back on quite the same spot."""
        lying = self.rng.random() < (0.4 if figure is Figure.BOOK else 0.25 if self.conditions.habits.untidy else 0.04)
        spot = spot + self.rng.normal(0, 7, 3)
        return pieces.resting_pose(self.figures[figure].mesh, spot, pieces.orientation(figure, self.rng, lying))

    def place_for(self, figure: Figure, near: np.ndarray | None = None) -> np.ndarray:
        """The matrix of a figure put down in the clear, at about `near` or else its place in the circle."""
        near = self.homes[figure] if near is None else near * (1, 1, 0)
        if not self.conditions.lively:
            return self._set_down(figure, near)
        others = [prop.position for other, prop in self.figures.items() if other is not figure]
        cards = [self.pile[:3, 3], *self.flip_spots, *self.stacks.values()]
        for distance in np.linspace(0, 200, 60):
            spot = near + clock_point(self.rng.uniform(0, 12), distance)
            if (
                _gap(spot, others) > FIGURE_CLEARANCE_MM
                and _gap(spot, cards) > CARD_CLEARANCE_MM
                and self.camera.sees(spot, 40)
            ):
                return self._set_down(figure, spot)
        return self._set_down(figure, self.homes[figure])

    def free_spot(self, hour: float, spread: float, radii: tuple[float, float]) -> np.ndarray:
        spots = [clock_point(hour + self.rng.uniform(-spread, spread), self.rng.uniform(*radii)) for _ in range(12)]
        spot = max(spots, key=lambda spot: min(160, *(float(np.linalg.norm(spot - other)) for other in self._taken)))
        spot = np.clip(spot, -self._corner, self._corner)
        self._taken.append(spot)
        return spot
