"""Random scenes of figures, cards, arms and distractors, rendered with no table so that any can be put under them."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import cv2
import numpy as np
from numpy.random import Generator

from referee.rules import Figure
from referee.vision.detect import channels
from sample_videos.simulator import decks, pieces
from sample_videos.simulator.arm_model import GRIP, SKIN_TONES, ArmModel, Pose
from sample_videos.simulator.meshes import (
    Instance,
    Mesh,
    box,
    ellipsoid,
    rectangle,
    rotation,
    scaling,
    transform_points,
    translation,
)
from sample_videos.simulator.renderer import EXPOSURE_SAMPLES, Light, PinholeCamera, Renderer

from .targets import SIDE, Subject, target_maps

T = TypeVar("T")
#: A sprite is one figure in a square of this many pixels, each a millimetre.
SPRITE_PX = 96
#: How often an arm has no rival at its spot, one, two or three.
RIVALS = (0.35, 0.3, 0.22, 0.13)
#: Two arms come from at least this far apart, in radians.
SEATS_APART = 0.35
#: Scenes are rendered on pure blue, which no object has. Opacity and shadows are recovered from it.
_PLANE = rectangle(20000, 20000, cuts=12)
BLUE_SCREEN = Instance(replace(_PLANE, colours=_PLANE.colours * 0 + (0.8, 0, 0), gloss=0), np.eye(4), flat=True)


def layer_of(rendered: np.ndarray) -> np.ndarray:
    """Key out the blue and halve the size. Return (h, w, 5): premultiplied BGR, opacity, and background light."""
    blue, green, red = cv2.split(rendered[..., :3])
    screen = (green == 0) & (red == 0)
    lit = np.where(screen, cv2.convertScaleAbs(blue, alpha=255 / max(int((blue * screen).max()), 1)), 200)
    solid = [channel * ~screen for channel in (blue, green, red, np.uint8(255))]
    return np.dstack([cv2.resize(part, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) for part in (*solid, lit)])


class SceneRenderer:
    """Renders scenes from pools of meshes, which it refreshes as it goes.

    `arms` is the mean number of spots that are reached for. `close` renders close-ups of figures.
    """

    def __init__(self, faces: list[np.ndarray], rng: Generator, arms: float, close: bool) -> None:
        self.rng, self.faces, self.arms, self.close = rng, faces, arms, close
        self.renderer, self.label_renderer = Renderer((2 * SIDE, 2 * SIDE)), Renderer((SIDE, SIDE))
        self.sprite_renderer = Renderer((2 * SPRITE_PX, 2 * SPRITE_PX))
        self.pools: dict[object, list] = {}

    def pooled(self, kind: object, make: Callable[[], T], size: int = 40, refresh: float = 0.12) -> T:
        pool = self.pools.setdefault(kind, [])
        if not pool or self.rng.random() < refresh:
            pool[:] = [*pool[-size:], make()]
        return pool[self.rng.integers(len(pool))]

    def make(self) -> tuple[np.ndarray, np.ndarray]:
        """A (SIDE, SIDE, 5) layer and its (CELLS, CELLS, LAYERS) maps and weights."""
        rng = self.rng
        scale = channels.PX_PER_MM * np.exp(rng.uniform(-0.5, 0.75) if rng.random() < 0.5 else rng.normal(0, 0.17))
        tilt = np.radians(rng.uniform(0, 40) if rng.random() < 0.5 else rng.uniform(25, 76))
        if self.close:
            scale, tilt = channels.PX_PER_MM * np.exp(rng.uniform(-0.2, 0.8)), np.radians(rng.uniform(0, 82))
        roll = rng.normal(0, 0.08) if rng.random() < 0.8 else rng.uniform(-np.pi, np.pi)
        self.camera = PinholeCamera((SIDE, SIDE), scale, rng.uniform(1.1, 2.6) * max(SIDE / scale, 500), tilt, roll)
        self.subjects: list[Subject] = []
        self.still: list[Instance] = []
        self.moving: list[tuple[Instance, np.ndarray]] = []
        self.taken: list[tuple[np.ndarray, float]] = []
        room = (channels.PX_PER_MM / scale) ** 1.3
        adders: list[Callable[[], object]] = [self._clutter, self._cards, self._figure, self._arms]
        for add, count in zip(adders, (5, 4.5, 30 if self.close else 11, self.arms), strict=True):
            for _ in range(rng.poisson(count * room * rng.uniform(0.4, 1.4))):
                add()
        moving = [
            (moment, replace(thing, matrix=translation(sweep * (moment / (EXPOSURE_SAMPLES - 1) - 0.5)) @ thing.matrix))
            for thing, sweep in self.moving
            for moment in range(EXPOSURE_SAMPLES)
        ]
        close = replace(self.camera, size_wh=(2 * SIDE, 2 * SIDE), px_per_mm=2 * scale)
        picture = self.renderer.picture(BLUE_SCREEN, self.still, moving, close, self._light())
        tags = self.label_renderer.tags([*self.still, *(thing for thing, _ in self.moving)], self.camera)
        return layer_of(picture), target_maps(self.subjects, tags, self.camera)

    def sprite(self) -> tuple[int, np.ndarray]:
        """Return a figure's index, and a (SPRITE_PX, SPRITE_PX, 5) layer with that figure in the middle."""
        rng, (index, mesh) = self.rng, self._figure_mesh()
        orientation = rotation(*rng.normal(0, 0.2, 3)) @ pieces.orientation(
            list(Figure)[index], rng, rng.random() < 0.2
        )
        matrix, tilt = pieces.resting_pose(mesh, np.zeros(2), orientation), rng.uniform(0, 1.25)
        camera = PinholeCamera((2 * SPRITE_PX, 2 * SPRITE_PX), 2, 900, tilt, 0, (0, matrix[2, 3] * np.tan(tilt)))
        return index, layer_of(
            self.sprite_renderer.picture(BLUE_SCREEN, [Instance(mesh, matrix)], [], camera, self._light())
        )

    def _light(self) -> Light:
        light = Light.random(self.rng)
        shadow = self.rng.choice([light.shadow, 0.01, self.rng.uniform(0.2, 0.7)], p=[0.55, 0.15, 0.3])
        return replace(light, fill=self.rng.random(), shadow=shadow, slope=(0, 0, 0))

    def _spot(self, radius: float = 0) -> np.ndarray:
        for _ in range(8):
            spot = self.camera.on_table(self.rng.uniform(-10, SIDE + 10, 2))
            if all(np.linalg.norm(spot - other) > radius + size for other, size in self.taken):
                break
        self.taken.append((spot, radius))
        return spot

    def _subject(self, channel: int, mesh: Mesh, matrix: np.ndarray, flat: bool = False) -> Instance:
        placed = Instance(mesh, matrix, len(self.subjects) + 1, flat)
        self.subjects.append(Subject(channel, placed, matrix[:3, 3]))
        return placed

    def _face(self) -> np.ndarray:
        return decks.reprinted(self.faces[self.rng.integers(len(self.faces))], self.rng)

    def _card_mesh(self, up: bool) -> Mesh:
        rng = self.rng
        face = self._face if up else lambda: decks.back(rng)
        return self.pooled(up, lambda: decks.card_mesh(face(), int(rng.integers(3, 15)), rng.uniform(0, 0.5) ** 2))

    def _figure_mesh(self) -> tuple[int, Mesh]:
        index = int(self.rng.integers(5))
        figure = list(Figure)[index]
        return index, self.pooled(figure, lambda: self._repainted(pieces.figure_mesh(figure, self.rng)))

    def _repainted(self, mesh: Mesh) -> Mesh:
        """In a photo, paint is often lighter, bluer and glossier than across a table."""
        if not self.close:
            return mesh
        colours = mesh.colours ** self.rng.uniform(0.65, 1.1) * self.rng.uniform((1, 0.97, 0.88), (1.18, 1.1, 1.05))
        return replace(mesh, colours=colours, gloss=self.rng.uniform(0.1, 0.9))

    def _clutter(self) -> None:
        rng, kind = self.rng, self.rng.random()
        if kind < 0.07:  # A drawing as large as on the box's lid.
            art = self.pooled("lid", lambda: replace(rectangle(57, 87), texture=self._face()[25:-25, 12:-12].copy()))
            mesh = art.transformed(scaling(*[rng.uniform(1.3, 4.5)] * 3))
        elif kind < 0.1:  # A figure at a scale for another level of a picture's pyramid.
            mesh = self._figure_mesh()[1].transformed(scaling(*[rng.uniform(2.2, 4) / self.camera.px_per_mm] * 3))
        else:
            make = pieces.mug if kind < 0.24 else pieces.snacks if kind < 0.28 else pieces.clutter_object
            mesh = self.pooled(make, lambda: make(rng), size=80)
        spot = self._spot(float(np.abs(mesh.points[:, :2]).max()) * 0.8)
        self.still.append(Instance(mesh, pieces.resting_pose(mesh, spot, rotation(z=rng.uniform(0, 7)))))

    def _cards(self) -> None:
        rng, up = self.rng, self.rng.random() < 0.72
        matrix = translation(self._spot(38)) @ rotation(z=rng.uniform(0, 7))
        piled = rng.random() < (0.15 if up else 0.8)
        if piled:
            height = rng.uniform(1, 22)
            paper = self.pooled("pile", lambda: box((55, 85, 1), (0, 0, 0.5), np.full(3, rng.uniform(0.75, 0.95))))
            self.still.append(Instance(paper, matrix @ scaling(1, 1, height)))
            matrix = matrix @ translation((0, 0, height + 0.5))
        under, spread = rng.choice([0, 0, 0, 1, 2, 4]), rng.uniform(1, 9)
        for layer in range(under + 1):
            visible = up and not (piled and layer < under)
            matrix = matrix @ translation((*rng.normal(0, spread, 2), 0.4)) @ rotation(z=rng.normal(0, spread / 40))
            placed = self._subject(
                channels.FACE if visible else channels.BACK, self._card_mesh(visible), matrix, not piled
            )
            self.still.append(placed)

    def _figure(self, spot: np.ndarray | None = None) -> Instance:
        rng, (index, mesh) = self.rng, self._figure_mesh()
        if spot is None and self.taken and rng.random() < 0.2:  # Close beside the last thing.
            spot = self.taken[-1][0] + transform_points(
                rotation(z=rng.uniform(0, 7)), (self.taken[-1][1] + rng.uniform(12, 35), 0, 0)
            )
        orientation = pieces.orientation(
            list(Figure)[index], rng, rng.random() < (0.45 if index == 3 or self.close else 0.25)
        )
        placed = self._subject(
            index, mesh, pieces.resting_pose(mesh, self._spot(19) if spot is None else spot, orientation)
        )
        if rng.random() < 0.03:
            self.moving.append((placed, np.array([*rng.normal(0, 12, 2), 0])))
        else:
            self.still.append(placed)
        return placed

    def _arms(self) -> None:
        """An arm, and often rivals that make for the same spot, mostly above it."""
        rng, spot, bearings = self.rng, self._spot(25), [self.rng.uniform(0, 7)]
        low = rng.uniform(15, 45) if rng.random() < 0.6 else rng.uniform(30, 130)
        self._arm(spot, low, bearings[0], rng.choice(["holds", "reaches", "empty", "card"], p=[0.55, 0.2, 0.15, 0.1]))
        for _ in range(rng.choice(len(RIVALS), p=RIVALS)):
            bearing = rng.uniform(0, 7)
            if (np.cos(np.subtract(bearings, bearing)) < np.cos(SEATS_APART)).all():
                bearings.append(bearing)
                beside = rng.uniform(0, 90) * np.array([np.cos(bearing), np.sin(bearing), 0])
                beside[:2] += rng.normal(0, 28, 2)
                self._arm(spot + beside, rng.uniform(25, 130), bearing, "empty" if rng.random() < 0.8 else "holds")

    def _arm(self, spot: np.ndarray, height: float, bearing: float, doing: str) -> None:
        rng = self.rng
        arm: ArmModel = self.pooled("arm", lambda: ArmModel.random(rng), size=60, refresh=0.05)
        arm, grip = arm if rng.random() < 0.6 else arm.other(), spot + np.array([0, 0, height])
        loosely = 1.2 if doing == "empty" and rng.random() < 0.45 else 0.55
        closure = rng.uniform(0.7, 1.25) if doing == "holds" else rng.uniform(-0.05, loosely)
        if doing == "reaches":
            self._figure(spot + np.array([*rng.normal(0, 22, 2), 0]))
        shoulder = spot + rng.uniform(400, 850) * np.array([np.cos(bearing), np.sin(bearing), 0])
        shoulder[2] = rng.uniform(90, 380)
        pose = Pose.random(grip, closure, rng)
        parts = arm.reach(pose, shoulder, rng.choice([0, rng.uniform(0, 200)]), len(self.subjects) + 1)
        wrist = parts[1].matrix[:3, 3]
        self.subjects.append(Subject(channels.HAND, parts[0], grip, shoulder, wrist, min(max(closure, 0), 1)))
        if doing in ("holds", "card"):
            if doing == "holds":
                index, mesh = self._figure_mesh()
                orientation = pieces.orientation(list(Figure)[index], rng, rng.random() < 0.25)
                offset = GRIP + rng.normal(0, 1, 3) * (9, 8, 6) + (2, 3, 1)
            else:
                index = channels.FACE if rng.random() < 0.8 else channels.BACK
                mesh, orientation = self._card_mesh(index == channels.FACE), rotation(z=rng.uniform(0, 7))
                offset = GRIP + np.array([rng.uniform(20, 100), rng.normal(10, 20), -8])
            centre = np.maximum(transform_points(parts[0].matrix, offset), (-np.inf, -np.inf, 12))
            parts.append(
                self._subject(index, mesh, translation(centre) @ rotation(*rng.normal(0, 0.25, 3)) @ orientation)
            )
            self.subjects[-1].shoulder, self.subjects[-2].holding = shoulder, self.subjects[-1]
        if rng.random() < 0.3:
            torso = translation((*(shoulder + 0.15 * (shoulder - spot))[:2], shoulder[2] - 200)) @ rotation(z=bearing)
            self.still.append(Instance(arm.torso, torso))
        if rng.random() < 0.03:  # A head leans in.
            head = self.pooled(
                "head", lambda: ellipsoid((75, 95, 100), (0, 0, 0), rng.choice(SKIN_TONES) * rng.random())
            )
            self.still.append(
                Instance(head, translation(spot + (shoulder - spot) * rng.uniform(0.3, 0.6) + (0, 0, 120)))
            )
        if rng.random() < 0.4:
            direction = bearing + rng.normal(0, 0.5)
            sweep = rng.uniform(4, 45) * np.array([np.cos(direction), np.sin(direction), 0])
            self.moving += [(part, sweep) for part in parts]
        else:
            self.still += parts
