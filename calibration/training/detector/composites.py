"""The detector's training samples: rendered scenes and real arms, composited over real rooms and synthetic cloths."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np
from numpy.random import Generator

from referee.replay.fingers.landmarks import HandPose
from referee.vision.detect import channels
from sample_videos.simulator.meshes import normalised
from sample_videos.simulator.surfaces import checks, plain, surface

from . import targets
from .photos import UNKNOWN, Photo

T = TypeVar("T")

#: A thumb and a finger this near each other are holding whatever is between them.
PINCH_MM = 65
#: Landmarks place a grip less exactly than the renderer does, by this factor.
LANDMARK_SPREAD = 1.45
#: Between these gaps from the thumb to the index finger, a hand goes from closed to open.
GAPS_MM = (35, 95)


class Compositor:
    """`rooms` holds the labelled real pictures to train on, and `cutouts` real hands with no background."""

    def __init__(self, scenes: list, sprites: list, rooms: Path, cutouts: Path, cells: int, rng: Generator) -> None:
        self.rng, self.scenes, self.sprites = rng, scenes, sprites
        self.cells, self.side = cells, cells * channels.STRIDE
        folders = [sorted(folder.glob("*.jpg")) for folder in sorted(rooms.iterdir()) if folder.is_dir()]
        labelled = [[Photo(path) for path in paths if path.with_suffix(".json").exists()] for paths in folders]
        self.rooms = [room for photos in labelled if (room := [photo for photo in photos if photo.label["hands"]])]
        self.outlined = [room for photos in self.rooms if (room := [photo for photo in photos if photo.outlined])]
        self.cutouts = [Photo(path.with_suffix(".png")) for path in sorted(cutouts.glob("*.json"))]
        unlabelled = (path for paths in folders for path in paths if not path.with_suffix(".json").exists())
        self.empty = [np.asarray(cv2.imread(str(path))) for path in unlabelled]
        self.cloths = [surface(rng) for _ in range(150)]
        self.fabrics = [cv2.cvtColor(surface(rng, kind), cv2.COLOR_BGR2GRAY) for kind in [plain, checks] * 25]
        #: The network's false figures in real pictures: the picture, the pixel and the zoom.
        self.hard_negatives: list[tuple[np.ndarray, np.ndarray, float]] = []

    def _pick(self, things: Sequence[T]) -> T:
        return things[int(self.rng.integers(len(things)))]

    def make(self) -> tuple[np.ndarray, np.ndarray]:
        """A BGR picture and its maps."""
        rng, kind = self.rng, self.rng.random()
        if kind < 0.16:
            return self._with_arms(self._pick(self._pick(self.outlined if rng.random() < 0.5 else self.rooms)), None)
        if kind < 0.28:
            picture, maps = self._room().astype(np.float32), targets.blank(self.cells)
            for _ in range(rng.poisson(1.2)):
                self._figure(picture, maps, rng.uniform(0, self.side, 2), self._scale())
        else:
            layer, maps = self._scene()
            picture = _over(self._room() if kind < 0.48 else self._cloth(layer, maps), layer, rng)
        if rng.random() < 0.17:
            photo = self._pick(self.cutouts if rng.random() < 0.45 else self._pick(self.outlined))
            return self._with_arms(photo, (picture, maps))
        return picture, maps

    def _room(self) -> np.ndarray:
        """Crop a real picture with nobody in it, usually around a hard negative."""
        if not self.hard_negatives or self.rng.random() < 0.25:
            return self._window(self._pick(self.empty), -1.3, 0.7)
        picture, centre, zoom = self._pick(self.hard_negatives)
        return self._warped(picture, self._view(centre, zoom * np.exp(self.rng.normal(0, 0.12))), cv2.BORDER_REFLECT)

    def _scale(self) -> float:
        return channels.PX_PER_MM * float(np.exp(np.clip(self.rng.normal(0.1, 0.3), -0.5, 0.85)))

    def _scene(self) -> tuple[np.ndarray, np.ndarray]:
        rng, cells, scene = self.rng, self.cells, self._pick(self.scenes)
        corner = rng.integers(-4, targets.CELLS - cells + 5, 2)
        wrists = np.argwhere(scene["maps"][..., targets.WRIST_WEIGHT] > 0.9)
        if len(wrists) and rng.random() < 0.7:  # Hands are the hardest to learn, and most of all those under others.
            hands = scene["maps"][*wrists.T, channels.HAND_ATTRIBUTES[channels.WRIST]]
            index = np.argmax(hands[:, channels.COVERED] + rng.random(len(hands)))
            middle = wrists[index] + 0.7 * channels.GRIP_OFFSET_CELLS * hands[index, channels.TO_GRIP][::-1]
            corner = middle.astype(int) - rng.integers(7, cells - 7, 2)
        y, x = corner.clip(0, targets.CELLS - cells)
        maps = scene["maps"][y : y + cells, x : x + cells].astype(np.float32)
        y, x = y * channels.STRIDE, x * channels.STRIDE
        return scene["layer"][y : y + self.side, x : x + self.side].astype(np.float32), maps

    def _window(self, picture: np.ndarray, least: float, most: float) -> np.ndarray:
        """Any part of a picture, at any zoom whose log is between these."""
        centre, zoom = self.rng.uniform(0.15, 0.85, 2) * picture.shape[1::-1], np.exp(self.rng.uniform(least, most))
        return self._warped(picture, self._view(centre, zoom), cv2.BORDER_REFLECT)

    def _view(self, centre: np.ndarray, zoom: float) -> np.ndarray:
        degrees = self.rng.normal(0, 8) if self.rng.random() < 0.55 else self.rng.uniform(0, 360)
        view = cv2.getRotationMatrix2D(centre.tolist(), degrees, zoom)
        view[:, 2] += self.side * self.rng.uniform(0.15, 0.85, 2) - centre
        return view

    def _warped(self, picture: np.ndarray, view: np.ndarray, border: int, size_wh: Sequence[int] = ()) -> np.ndarray:
        """Warp with 2 x supersampling, to avoid aliasing."""
        width, height = size_wh or (self.side, self.side)
        large = cv2.warpAffine(picture, 2 * view, (2 * width, 2 * height), borderMode=border)
        return cv2.resize(large, (width, height), interpolation=cv2.INTER_AREA)

    def _cloth(self, layer: np.ndarray, maps: np.ndarray) -> np.ndarray:
        """A synthetic table. It often has the colour of a figure on it, and is sometimes plain black or white."""
        rng, kind = self.rng, self.rng.random()
        if kind < 0.07:
            return np.full((self.side, self.side, 3), rng.choice([0, 235, 255, 255]), np.uint8)
        figures = np.argwhere(maps[..., : channels.FACE].max(-1) * (1 - maps[..., channels.ARM]) > 0.9)
        if kind < 0.6 or not len(figures):
            return self._window(self._pick(self.cloths), -1.1, 0.3)
        y, x = rng.choice(figures) * channels.STRIDE
        pixels = layer[y : y + channels.STRIDE, x : x + channels.STRIDE].sum((0, 1))
        paint, fabric = 255 * pixels[:3] / (pixels[3] + 1) * rng.uniform(0.75, 1.2), rng.integers(len(self.fabrics))
        shade = np.asarray(self._window(self.fabrics[fabric], -1.1, 0.3), np.float32)[..., None]
        if fabric % 2:
            return paint + (rng.uniform(170, 240) - paint) * (shade - shade.min()) / (np.ptp(shade) + 1)
        return paint * (1 + (shade / (shade.mean() + 1) - 1) / 2)

    def _figure(
        self, picture: np.ndarray, maps: np.ndarray, at: np.ndarray, scale: float, hand: np.ndarray | None = None
    ) -> tuple[int, np.ndarray]:
        """Draw a figure that the opacity `hand` will cover. Return its index, or -1 if hidden, and its cells."""
        index, sprite = self._pick(self.sprites)
        view = cv2.getRotationMatrix2D((len(sprite) / 2,) * 2, self.rng.normal(0, 25), scale)
        reach = len(sprite) * scale / 2
        low, high = (at - reach).clip(0, self.side - 1).astype(int), (at + reach).clip(1, self.side).astype(int)
        view[:, 2] += at - len(sprite) / 2 - low
        solid = self._warped(sprite[..., :4], view, cv2.BORDER_CONSTANT, (high - low).tolist()).astype(np.float32)
        part, opacity = np.s_[low[1] : high[1], low[0] : high[0]], solid[..., 3]
        picture[part] += solid[..., :3] - picture[part] * opacity[..., None] / 255
        visibility = 1 if hand is None else float((opacity * (1 - hand[part])).sum() / (opacity.sum() + 1))
        near = targets.mark_object(maps, index, at, scale, visibility)
        maps[near, channels.HELD] = 0
        return index if visibility > targets.VISIBILITY["figure"][1] / 2 else -1, near

    def _with_arms(self, photo: Photo, under: tuple[np.ndarray, np.ndarray] | None) -> tuple[np.ndarray, np.ndarray]:
        """A real picture's arms, often with a figure in their fingers, over another picture or in their own room."""
        rng, hands, (source, silhouette) = self.rng, photo.label["hands"], photo.pixels
        chosen, scale = self._pick(hands), self._scale()
        centre = HandPose(np.array(chosen["points"]), 1).grip
        if under is None and rng.random() < 0.25:
            centre = rng.uniform(0, 1, 2) * source.shape[1::-1]
        zoom = scale / chosen["px_per_mm"]
        view, size = self._view(centre, zoom), (self.side, self.side)
        real = np.asarray(
            self._warped(source, view, cv2.BORDER_REPLICATE if under else cv2.BORDER_CONSTANT), np.float32
        )
        arms = cv2.warpAffine(silhouette, view, size, flags=cv2.INTER_NEAREST)
        if photo.cut_out:
            self._sleeve(real, arms, chosen, view, scale)
        opacity = cv2.GaussianBlur(np.asarray((arms > 0) & (arms != UNKNOWN), np.float32), (3, 3), 0.7)
        picture, maps = under or (real.copy(), targets.blank(self.cells))
        if under:
            real *= np.exp(rng.uniform(-0.75, 0.1) * (rng.random() < 0.4) * np.array([1.25, 1.1, 0.9]))
            shadow = np.roll(cv2.blur(opacity, (int(rng.integers(3, 25)),) * 2), rng.integers(-25, 25, 2), (0, 1))
            picture *= 1 - rng.uniform(0, 0.45) * shadow[..., None]
            _occlude(maps, self._cells(opacity))
        else:
            unknown = cv2.dilate(self._cells(arms == UNKNOWN), np.ones((3, 3))) > 0.3
            for weight_channel in (
                targets.ARM_MASK_WEIGHT,
                *(targets.HEAT_WEIGHTS.start + part for part in channels.HAND_ATTRIBUTES),
            ):
                maps[..., weight_channel] = ~unknown * (1 if photo.label["complete"] else 0.1)
            for _ in range(rng.poisson(1.5)):
                self._figure(picture, maps, rng.uniform(0, self.side, 2), scale, opacity)
        for number, hand in enumerate(hands, 1):
            self._hand(
                picture, maps, hand, view, hand["px_per_mm"] * zoom, np.asarray(arms == number, np.float32), opacity
            )
        picture += (real - picture) * opacity[..., None]
        if rng.random() < 0.25:
            picture = cv2.blur(picture, tuple(rng.permutation([1, int(rng.choice([3, 5, 9]))]).tolist()))
        return picture, maps

    def _hand(
        self,
        picture: np.ndarray,
        maps: np.ndarray,
        hand: dict,
        view: np.ndarray,
        scale: float,
        arm: np.ndarray,
        opacity: np.ndarray,
    ) -> None:
        """Label a real hand, and perhaps put a figure in or near it. Clear `opacity` where that is in front."""
        rng, cover = self.rng, self._cells(arm)
        pose = HandPose(cv2.transform(np.array([hand["points"]], float), view)[0], 1)
        direction = normalised(view[:, :2] @ hand["to_elbow"])
        maps[cover > 0.3, channels.TO_SHOULDER] = direction
        maps[..., targets.ARM_WEIGHT] = np.maximum(maps[..., targets.ARM_WEIGHT], cover * (cover > 0.3) / 2)
        maps[..., channels.ARM] = np.minimum(maps[..., channels.ARM] + cover, 1)
        maps[cover > 0.7, targets.ARM_MASK_WEIGHT] = 1
        holds, gap = -1, np.linalg.norm(pose.points[4] - pose.points[8]) / scale
        if rng.random() < 0.55:
            pinched = gap < PINCH_MM
            at = pose.grip + scale * (rng.normal(0, 7 if pinched else 22, 2) - rng.uniform(0, 18) * pose.towards_arm)
            if pinched and rng.random() < 0.3:
                y, x = np.ogrid[: self.side, : self.side]
                opacity *= np.hypot(x - at[0], y - at[1]) > rng.uniform(8, 22) * scale
            index, near = self._figure(picture, maps, at, scale * rng.uniform(0.8, 1.25), opacity)
            maps[near, channels.HELD], holds = pinched, index if pinched else -1
        label = targets.HandLabel(
            pose.grip, pose.points[0], direction, float(np.interp(gap, GAPS_MM, (1, 0))), 0, holds
        )
        targets.mark_hand(maps, label, scale, [float(arm.any())] * 2, LANDMARK_SPREAD)

    def _sleeve(self, real: np.ndarray, arms: np.ndarray, hand: dict, view: np.ndarray, scale: float) -> None:
        """Extend a cut-out, which ends at the forearm, with a sleeve cropped from a real photo."""
        rng, direction = self.rng, normalised(view[:, :2] @ hand["to_elbow"])
        wrist = view @ [*hand["points"][0], 1]
        length = float(((np.argwhere(arms)[:, ::-1] - wrist) @ direction).max(initial=0))
        cuff, across = (
            wrist + direction * max(length - 25 * scale, 0) * rng.uniform(0.2, 1),
            direction[::-1] * (1, -1) * scale,
        )
        narrow, wide, far = rng.uniform(32, 45), rng.uniform(48, 70), cuff + direction * 2 * self.side
        outline = np.array([cuff + across * narrow, cuff - across * narrow, far - across * wide, far + across * wide])
        sleeve = cv2.fillConvexPoly(np.zeros_like(arms), outline.astype(np.int32), 1)
        cloth = self._window(self._pick(self.empty), 0.5, 2.2)
        rounded = 0.55 + 0.45 * cv2.blur(np.asarray(sleeve, np.float32), (round(45 * scale),) * 2)
        real[sleeve > 0], arms[sleeve > 0] = (cloth * rounded[..., None])[sleeve > 0], 1

    def _cells(self, pixels: np.ndarray) -> np.ndarray:
        return cv2.resize(pixels.astype(np.float32), (self.cells, self.cells), interpolation=cv2.INTER_AREA)


def _over(background: np.ndarray, layer: np.ndarray, rng: Generator) -> np.ndarray:
    """Composite a rendered layer over a background, and soften its shadows."""
    light = cv2.blur(layer[..., 4], (int(rng.choice([1, 3, 5, 9, 15])),) * 2) * (255 - layer[..., 3]) / 255**2
    return (layer[..., :3] + background * light[..., None]).astype(np.float32)


def _occlude(maps: np.ndarray, cover: np.ndarray) -> None:
    """Remove the targets that an arm hides, and ignore those that it partly hides."""
    hidden, touched = cv2.erode(cover, np.ones((3, 3))) > 0.85, cover > 0.4
    doubtful = cv2.dilate(np.asarray(touched[..., None] * (maps[..., channels.HEAT] > 0.6), np.uint8), np.ones((5, 5)))
    maps[..., targets.HEAT_WEIGHTS] *= 1 - doubtful
    maps[hidden, channels.HEAT], maps[hidden, targets.HEAT_WEIGHTS] = 0, 1
    maps[touched, targets.OBJECT_WEIGHT : targets.ARM_MASK_WEIGHT] = 0
