"""Random tables, crowded with figures, cards, arms and look-alikes, each with the maps that the finder should give."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import cv2
import numpy as np
from numpy.random import Generator

from referee.rules import Figure
from referee.vision.detect import channels
from sample_videos.simulator import decks, pieces
from sample_videos.simulator.arms import GRIP, Arm, Pose
from sample_videos.simulator.meshes import Mesh, Placed, apply, box, plate, shift, stretch, turn
from sample_videos.simulator.renderer import MOMENTS, Camera, Light, Renderer
from sample_videos.simulator.surfaces import checks, plain, surface

from .labels import SIDE, Subject, maps_of

T = TypeVar("T")


class Jumbler:
    """Makes the tables, from stocks of meshes that it keeps renewing.

    `arms` is how many reach in, on average. `close` makes photos of the figures, as people take to show them off.
    """

    def __init__(self, faces: list[np.ndarray], rng: Generator, arms: float, close: bool) -> None:
        self.rng, self.faces, self.arms, self.close = rng, faces, arms, close
        self.renderer, self.tagger = Renderer((2 * SIDE, 2 * SIDE)), Renderer((SIDE, SIDE))
        self.stocks: dict[object, list] = {}

    def stocked(self, kind: object, make: Callable[[], T], size: int = 40, renewal: float = 0.12) -> T:
        stock = self.stocks.setdefault(kind, [])
        if not stock or self.rng.random() < renewal:
            stock[:] = [*stock[-size:], make()]
        return stock[self.rng.integers(len(stock))]

    def make(self) -> tuple[np.ndarray, np.ndarray]:
        """A (SIDE, SIDE, 3) picture and its (CELLS, CELLS, LAYERS) maps and weights."""
        rng = self.rng
        scale = channels.PX_PER_MM * np.exp(rng.uniform(-0.5, 0.75) if rng.random() < 0.5 else rng.normal(0, 0.17))
        tilt = np.radians(rng.uniform(0, 40) if rng.random() < 0.5 else rng.uniform(25, 76))
        if self.close:
            scale, tilt = channels.PX_PER_MM * np.exp(rng.uniform(-0.2, 0.8)), np.radians(rng.uniform(0, 82))
        roll = rng.normal(0, 0.08) if rng.random() < 0.8 else rng.uniform(-np.pi, np.pi)
        self.camera = Camera((SIDE, SIDE), scale, rng.uniform(1.1, 2.6) * max(SIDE / scale, 500), tilt, roll)
        self.subjects: list[Subject] = []
        self.still: list[Placed] = []
        self.moving: list[tuple[Placed, np.ndarray]] = []
        self.taken: list[tuple[np.ndarray, float]] = []
        # Often the table has one figure's own colour, and that figure stands on it several times.
        self.camouflaged = int(rng.integers(5)) if rng.random() < 0.35 and not self.close else None
        room = (channels.PX_PER_MM / scale) ** 1.3
        adders: list[Callable[[], object]] = [self._clutter, self._cards, self._figure, self._arms]
        for add, count in zip(adders, (5, 4.5, 30 if self.close else 11, self.arms), strict=True):
            for _ in range(rng.poisson(count * room * rng.uniform(0.4, 1.4))):
                add()
        light = Light.random(rng)
        light = replace(
            light, fill=rng.random(), shadow=rng.choice([light.shadow, 0, rng.uniform(0.2, 0.7)], p=[0.6, 0.2, 0.2])
        )
        top = self.stocked(("table", self.camouflaged), self._table, size=20, renewal=0.25)
        size = 1.0 if rng.random() < 0.85 else rng.uniform(0.1, 0.25)
        top = replace(top, matrix=turn(z=rng.uniform(0, 7)) @ stretch(size, size, 1))
        moving = [
            (moment, replace(thing, matrix=shift(sweep * (moment / (MOMENTS - 1) - 0.5)) @ thing.matrix))
            for thing, sweep in self.moving
            for moment in range(MOMENTS)
        ]
        close = replace(self.camera, size_wh=(2 * SIDE, 2 * SIDE), px_per_mm=2 * scale)
        picture = self.renderer.picture(top, self.still, moving, close, light)
        tags = self.tagger.tags([*self.still, *(thing for thing, _ in self.moving)], self.camera)
        return cv2.resize(picture, (SIDE, SIDE), interpolation=cv2.INTER_AREA)[..., :3], maps_of(
            self.subjects, tags, self.camera
        )

    def _table(self) -> Placed:
        rng = self.rng
        if self.camouflaged is None:
            return pieces.table(surface(rng), rng)
        figure = pieces.figure_mesh(list(Figure)[self.camouflaged], rng)
        paint, ground = figure.colours[0] * rng.uniform(0.7, 1.2), rng.uniform(0.7, 0.95)
        pattern = cv2.cvtColor(surface(rng, plain if (even := rng.random() < 0.55) else checks), cv2.COLOR_BGR2GRAY)[
            ..., None
        ]
        share = (
            (pattern / (pattern.mean() + 1) - 1) * 0.5 if even else (pattern - pattern.min()) / (np.ptp(pattern) + 1)
        )
        texture = paint * (1 + share) if even else paint + (ground - paint) * share
        return pieces.table((texture.clip(0, 1) * 255).astype(np.uint8), rng)

    def _spot(self, radius: float = 0) -> np.ndarray:
        for _ in range(8):
            spot = self.camera.on_table(self.rng.uniform(-10, SIDE + 10, 2))
            if all(np.linalg.norm(spot - other) > radius + size for other, size in self.taken):
                break
        self.taken.append((spot, radius))
        return spot

    def _subject(self, channel: int, mesh: Mesh, matrix: np.ndarray, flat: bool = False) -> Placed:
        placed = Placed(mesh, matrix, len(self.subjects) + 1, flat)
        self.subjects.append(Subject(channel, placed, matrix[:3, 3]))
        return placed

    def _face(self) -> np.ndarray:
        return decks.reprinted(self.faces[self.rng.integers(len(self.faces))], self.rng)

    def _card_mesh(self, up: bool) -> Mesh:
        rng = self.rng
        face = self._face if up else lambda: decks.back(rng)
        return self.stocked(up, lambda: decks.card_mesh(face(), int(rng.integers(3, 15)), rng.uniform(0, 0.5) ** 2))

    def _figure_mesh(self) -> tuple[int, Mesh]:
        index = int(self.rng.integers(5))
        if self.camouflaged is not None and self.rng.random() < 0.4:
            index = self.camouflaged
        figure = list(Figure)[index]
        return index, self.stocked(figure, lambda: self._repainted(pieces.figure_mesh(figure, self.rng)))

    def _repainted(self, mesh: Mesh) -> Mesh:
        """In a photo, paint is often lighter, bluer and glossier than across a table."""
        if not self.close:
            return mesh
        colours = mesh.colours ** self.rng.uniform(0.65, 1.1) * self.rng.uniform((1, 0.97, 0.88), (1.18, 1.1, 1.05))
        return replace(mesh, colours=colours, gloss=self.rng.uniform(0.1, 0.9))

    def _clutter(self) -> None:
        rng, kind = self.rng, self.rng.random()
        if kind < 0.07:  # A drawing as large as on the box's lid.
            art = self.stocked("lid", lambda: replace(plate(57, 87), texture=self._face()[25:-25, 12:-12].copy()))
            mesh = art.moved(stretch(*[rng.uniform(1.3, 4.5)] * 3))
        elif kind < 0.1:  # A figure at a scale for another level of a picture's pyramid.
            mesh = self._figure_mesh()[1].moved(stretch(*[rng.uniform(2.2, 4) / self.camera.px_per_mm] * 3))
        else:
            make = pieces.mug if kind < 0.24 else pieces.snacks if kind < 0.28 else pieces.oddment
            mesh = self.stocked(make, lambda: make(rng), size=80)
        spot = self._spot(float(np.abs(mesh.points[:, :2]).max()) * 0.8)
        self.still.append(Placed(mesh, pieces.resting(mesh, spot, turn(z=rng.uniform(0, 7)))))

    def _cards(self) -> None:
        rng, up = self.rng, self.rng.random() < 0.72
        matrix = shift(self._spot(38)) @ turn(z=rng.uniform(0, 7))
        piled = rng.random() < (0.15 if up else 0.8)
        if piled:
            height = rng.uniform(1, 22)
            paper = self.stocked("pile", lambda: box((55, 85, 1), (0, 0, 0.5), np.full(3, rng.uniform(0.75, 0.95))))
            self.still.append(Placed(paper, matrix @ stretch(1, 1, height)))
            matrix = matrix @ shift((0, 0, height + 0.5))
        under, spread = rng.choice([0, 0, 0, 1, 2, 4]), rng.uniform(1, 9)
        for layer in range(under + 1):
            shows = up and not (piled and layer < under)
            matrix = matrix @ shift((*rng.normal(0, spread, 2), 0.4)) @ turn(z=rng.normal(0, spread / 40))
            placed = self._subject(channels.FACE if shows else channels.BACK, self._card_mesh(shows), matrix, not piled)
            self.still.append(placed)

    def _figure(self, spot: np.ndarray | None = None) -> Placed:
        rng, (index, mesh) = self.rng, self._figure_mesh()
        if spot is None and self.taken and rng.random() < 0.2:  # Close beside the last thing.
            spot = self.taken[-1][0] + apply(turn(z=rng.uniform(0, 7)), (self.taken[-1][1] + rng.uniform(12, 35), 0, 0))
        attitude = pieces.attitude(
            list(Figure)[index], rng, rng.random() < (0.45 if index == 3 or self.close else 0.25)
        )
        placed = self._subject(index, mesh, pieces.resting(mesh, self._spot(19) if spot is None else spot, attitude))
        if rng.random() < 0.03:
            self.moving.append((placed, np.array([*rng.normal(0, 12, 2), 0])))
        else:
            self.still.append(placed)
        return placed

    def _arms(self) -> None:
        spot, bearing = self._spot(25), self.rng.uniform(0, 7)
        self._arm(spot, bearing, self.rng.choice(["holds", "reaches", "empty", "card"], p=[0.52, 0.18, 0.2, 0.1]))
        if self.rng.random() < 0.25:
            bearing += self.rng.uniform(0.6, 5.7)
            spot = spot + self.rng.uniform(20, 120) * np.array([np.cos(bearing), np.sin(bearing), 0.2])
            self._arm(spot, bearing, "empty")

    def _arm(self, spot: np.ndarray, bearing: float, doing: str) -> None:
        rng = self.rng
        arm: Arm = self.stocked("arm", lambda: Arm.random(rng), size=60, renewal=0.08)
        arm = arm if rng.random() < 0.6 else arm.other()
        grip = spot + np.array([0, 0, rng.uniform(15, 45) if rng.random() < 0.55 else rng.uniform(30, 130)])
        closure = rng.uniform(0.65, 1.25) if doing == "holds" else rng.uniform(-0.05, 0.6 if doing != "empty" else 1.2)
        if doing == "reaches":
            self._figure(spot + np.array([*rng.normal(0, 22, 2), 0]))
        shoulder = spot + rng.uniform(400, 850) * np.array([np.cos(bearing), np.sin(bearing), 0])
        shoulder[2] = rng.uniform(90, 380)
        roll = rng.normal(0, 0.15) if rng.random() < 0.7 else rng.uniform(-0.2, 1.5)
        pose = Pose(grip, closure, roll, rng.uniform(-0.15, 0.5), rng.normal(0, 0.12))
        parts = arm.reach(pose, shoulder, rng.choice([0, rng.uniform(0, 200)]), len(self.subjects) + 1)
        self.subjects.append(Subject(channels.HAND, parts[0], grip, shoulder))
        if doing in ("holds", "card"):
            if doing == "holds":
                index, mesh = self._figure_mesh()
                attitude = pieces.attitude(list(Figure)[index], rng, rng.random() < 0.25)
                offset = GRIP + rng.normal(0, 1, 3) * (13, 12, 8) + (4, 6, 3)
            else:
                index = channels.FACE if rng.random() < 0.8 else channels.BACK
                mesh, attitude = self._card_mesh(index == channels.FACE), turn(z=rng.uniform(0, 7))
                offset = GRIP + np.array([rng.uniform(20, 100), rng.normal(10, 20), -8])
            centre = np.maximum(apply(parts[0].matrix, offset), (-np.inf, -np.inf, 12))
            parts.append(self._subject(index, mesh, shift(centre) @ turn(*rng.normal(0, 0.25, 3)) @ attitude))
            self.subjects[-1].shoulder, self.subjects[-2].holding = shoulder, self.subjects[-1]
        if rng.random() < 0.3:
            torso = shift((*(shoulder + 0.15 * (shoulder - spot))[:2], shoulder[2] - 200)) @ turn(z=bearing)
            self.still.append(Placed(arm.torso, torso))
        if rng.random() < 0.4:
            way = bearing + rng.normal(0, 0.5)
            sweep = rng.uniform(4, 45) * np.array([np.cos(way), np.sin(way), 0])
            self.moving += [(part, sweep) for part in parts]
        else:
            self.still += parts
