"""Random jumbles of figures, cards, arms and look-alikes, rendered with no table so that any can be put under them."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import cv2
import numpy as np
from numpy.random import Generator

from referee.rules import Figure
from referee.vision.detect import channels
from sample_videos.simulator import decks, pieces
from sample_videos.simulator.arm_rig import GRIP, SKIN_TONES, ArmRig, Pose
from sample_videos.simulator.meshes import Mesh, Placed, apply, ball, box, plate, shift, stretch, turn
from sample_videos.simulator.renderer import MOMENTS, Light, PinholeCamera, Renderer

from .targets import SIDE, Subject, maps_of

T = TypeVar("T")
#: A sprite is one figure in a square of this many pixels, each a millimetre.
SPRITE_PX = 96
#: How often an arm has no rival at its spot, one, two or three.
RIVALS = (0.35, 0.3, 0.22, 0.13)
#: Two arms come from at least this far apart, in radians.
SEATS_APART = 0.35
#: Things are rendered on pure blue, which no paint is, and their shadows are read off it.
_SCREEN = plate(20000, 20000, cuts=12)
SCREEN = Placed(replace(_SCREEN, colours=_SCREEN.colours * 0 + (0.8, 0, 0), gloss=0), np.eye(4), flat=True)


def layer_of(rendered: np.ndarray) -> np.ndarray:
    """A picture on the screen at half its size, as (h, w, 5): BGR times opacity, opacity, and the light left below."""
    blue, green, red = cv2.split(rendered[..., :3])
    screen = (green == 0) & (red == 0)
    lit = np.where(screen, cv2.convertScaleAbs(blue, alpha=255 / max(int((blue * screen).max()), 1)), 200)
    solid = [channel * ~screen for channel in (blue, green, red, np.uint8(255))]
    return np.dstack([cv2.resize(part, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) for part in (*solid, lit)])


class Jumbler:
    """Makes the jumbles, from stocks of meshes that it keeps renewing.

    `arms` is how many spots are reached for, on average. `close` makes photos that show the figures off.
    """

    def __init__(self, faces: list[np.ndarray], rng: Generator, arms: float, close: bool) -> None:
        self.rng, self.faces, self.arms, self.close = rng, faces, arms, close
        self.renderer, self.tagger = Renderer((2 * SIDE, 2 * SIDE)), Renderer((SIDE, SIDE))
        self.portraitist = Renderer((2 * SPRITE_PX, 2 * SPRITE_PX))
        self.stocks: dict[object, list] = {}

    def stocked(self, kind: object, make: Callable[[], T], size: int = 40, renewal: float = 0.12) -> T:
        stock = self.stocks.setdefault(kind, [])
        if not stock or self.rng.random() < renewal:
            stock[:] = [*stock[-size:], make()]
        return stock[self.rng.integers(len(stock))]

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
        self.still: list[Placed] = []
        self.moving: list[tuple[Placed, np.ndarray]] = []
        self.taken: list[tuple[np.ndarray, float]] = []
        room = (channels.PX_PER_MM / scale) ** 1.3
        adders: list[Callable[[], object]] = [self._clutter, self._cards, self._figure, self._arms]
        for add, count in zip(adders, (5, 4.5, 30 if self.close else 11, self.arms), strict=True):
            for _ in range(rng.poisson(count * room * rng.uniform(0.4, 1.4))):
                add()
        moving = [
            (moment, replace(thing, matrix=shift(sweep * (moment / (MOMENTS - 1) - 0.5)) @ thing.matrix))
            for thing, sweep in self.moving
            for moment in range(MOMENTS)
        ]
        close = replace(self.camera, size_wh=(2 * SIDE, 2 * SIDE), px_per_mm=2 * scale)
        picture = self.renderer.picture(SCREEN, self.still, moving, close, self._light())
        tags = self.tagger.tags([*self.still, *(thing for thing, _ in self.moving)], self.camera)
        return layer_of(picture), maps_of(self.subjects, tags, self.camera)

    def sprite(self) -> tuple[int, np.ndarray]:
        """Which figure, and a (SPRITE_PX, SPRITE_PX, 5) layer with it in the middle."""
        rng, (index, mesh) = self.rng, self._figure_mesh()
        attitude = turn(*rng.normal(0, 0.2, 3)) @ pieces.attitude(list(Figure)[index], rng, rng.random() < 0.2)
        matrix, tilt = pieces.resting(mesh, np.zeros(2), attitude), rng.uniform(0, 1.25)
        camera = PinholeCamera((2 * SPRITE_PX, 2 * SPRITE_PX), 2, 900, tilt, 0, (0, matrix[2, 3] * np.tan(tilt)))
        return index, layer_of(self.portraitist.picture(SCREEN, [Placed(mesh, matrix)], [], camera, self._light()))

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
        arm: ArmRig = self.stocked("arm", lambda: ArmRig.random(rng), size=60, renewal=0.05)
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
                attitude = pieces.attitude(list(Figure)[index], rng, rng.random() < 0.25)
                offset = GRIP + rng.normal(0, 1, 3) * (9, 8, 6) + (2, 3, 1)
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
        if rng.random() < 0.03:  # A head leans in.
            head = self.stocked("head", lambda: ball((75, 95, 100), (0, 0, 0), rng.choice(SKIN_TONES) * rng.random()))
            self.still.append(Placed(head, shift(spot + (shoulder - spot) * rng.uniform(0.3, 0.6) + (0, 0, 120))))
        if rng.random() < 0.4:
            way = bearing + rng.normal(0, 0.5)
            sweep = rng.uniform(4, 45) * np.array([np.cos(way), np.sin(way), 0])
            self.moving += [(part, sweep) for part in parts]
        else:
            self.still += parts
