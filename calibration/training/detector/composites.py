"""The finder's examples: rendered jumbles, real arms and figures, laid over real rooms and over drawn cloths."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np
from numpy.random import Generator

from referee.replay.fingers.landmarks import HandPose
from referee.vision.detect import channels
from sample_videos.simulator.meshes import unit
from sample_videos.simulator.surfaces import checks, plain, surface

from . import targets as labels
from .photos import UNKNOWN, Photo

T = TypeVar("T")

#: A thumb and a finger this near each other are holding whatever is between them.
PINCH_MM = 65
#: Landmarks place a grip less exactly than the renderer does, by this factor.
VAGUE = 1.45
#: Between these gaps from the thumb to the index finger, a hand goes from closed to open.
GAPS_MM = (35, 95)


class Collager:
    """`rooms` holds the labelled real pictures to fit on, and `cutouts` real hands without their rooms."""

    def __init__(self, jumbles: list, sprites: list, rooms: Path, cutouts: Path, cells: int, rng: Generator) -> None:
        self.rng, self.jumbles, self.sprites = rng, jumbles, sprites
        self.cells, self.side = cells, cells * channels.STRIDE
        folders = [sorted(folder.glob("*.jpg")) for folder in sorted(rooms.iterdir()) if folder.is_dir()]
        labelled = [[Photo(path) for path in paths if path.with_suffix(".json").exists()] for paths in folders]
        self.rooms = [room for photos in labelled if (room := [photo for photo in photos if photo.label["hands"]])]
        self.outlined = [room for photos in self.rooms if (room := [photo for photo in photos if photo.outlined])]
        self.cutouts = [Photo(path.with_suffix(".png")) for path in sorted(cutouts.glob("*.json"))]
        unlabelled = (path for paths in folders for path in paths if not path.with_suffix(".json").exists())
        self.empty = [np.asarray(cv2.imread(str(path))) for path in unlabelled]
        self.cloths = [surface(rng) for _ in range(150)]
        self.weaves = [cv2.cvtColor(surface(rng, kind), cv2.COLOR_BGR2GRAY) for kind in [plain, checks] * 25]
        #: Where the network has seen a figure in a real picture: the picture, the pixel and the zoom.
        self.foolers: list[tuple[np.ndarray, np.ndarray, float]] = []

    def _pick(self, things: Sequence[T]) -> T:
        return things[int(self.rng.integers(len(things)))]

    def make(self) -> tuple[np.ndarray, np.ndarray]:
        """A BGR picture and its maps."""
        rng, kind = self.rng, self.rng.random()
        if kind < 0.16:
            return self._with_arms(self._pick(self._pick(self.outlined if rng.random() < 0.5 else self.rooms)), None)
        if kind < 0.28:
            picture, maps = self._room().astype(np.float32), labels.blank(self.cells)
            for _ in range(rng.poisson(1.2)):
                self._figure(picture, maps, rng.uniform(0, self.side, 2), self._scale())
        else:
            layer, maps = self._jumble()
            picture = _over(self._room() if kind < 0.48 else self._cloth(layer, maps), layer, rng)
        if rng.random() < 0.17:
            photo = self._pick(self.cutouts if rng.random() < 0.45 else self._pick(self.outlined))
            return self._with_arms(photo, (picture, maps))
        return picture, maps

    def _room(self) -> np.ndarray:
        """A part of a real picture with nobody in it. Mostly it is one that fooled the network."""
        if not self.foolers or self.rng.random() < 0.25:
            return self._window(self._pick(self.empty), -1.3, 0.7)
        picture, centre, zoom = self._pick(self.foolers)
        return self._warped(picture, self._view(centre, zoom * np.exp(self.rng.normal(0, 0.12))), cv2.BORDER_REFLECT)

    def _scale(self) -> float:
        return channels.PX_PER_MM * float(np.exp(np.clip(self.rng.normal(0.1, 0.3), -0.5, 0.85)))

    def _jumble(self) -> tuple[np.ndarray, np.ndarray]:
        rng, cells, jumble = self.rng, self.cells, self._pick(self.jumbles)
        corner = rng.integers(-4, labels.CELLS - cells + 5, 2)
        wrists = np.argwhere(jumble["maps"][..., labels.ASK_WRIST] > 0.9)
        if len(wrists) and rng.random() < 0.7:  # Hands are the hardest to learn, and most of all those under others.
            hands = jumble["maps"][*wrists.T, channels.OF_HAND[channels.WRIST]]
            index = np.argmax(hands[:, channels.COVERED] + rng.random(len(hands)))
            middle = wrists[index] + 0.7 * channels.REACH * hands[index, channels.TO_GRIP][::-1]
            corner = middle.astype(int) - rng.integers(7, cells - 7, 2)
        y, x = corner.clip(0, labels.CELLS - cells)
        maps = jumble["maps"][y : y + cells, x : x + cells].astype(np.float32)
        y, x = y * channels.STRIDE, x * channels.STRIDE
        return jumble["layer"][y : y + self.side, x : x + self.side].astype(np.float32), maps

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
        """Sampled twice as finely and then averaged, so that a shrunken picture does not sparkle."""
        width, height = size_wh or (self.side, self.side)
        large = cv2.warpAffine(picture, 2 * view, (2 * width, 2 * height), borderMode=border)
        return cv2.resize(large, (width, height), interpolation=cv2.INTER_AREA)

    def _cloth(self, layer: np.ndarray, maps: np.ndarray) -> np.ndarray:
        """A drawn table. Often it has the colour of a figure that stands on it, and sometimes it is a studio's."""
        rng, kind = self.rng, self.rng.random()
        if kind < 0.07:
            return np.full((self.side, self.side, 3), rng.choice([0, 235, 255, 255]), np.uint8)
        figures = np.argwhere(maps[..., : channels.FACE].max(-1) * (1 - maps[..., channels.ARM]) > 0.9)
        if kind < 0.6 or not len(figures):
            return self._window(self._pick(self.cloths), -1.1, 0.3)
        y, x = rng.choice(figures) * channels.STRIDE
        pixels = layer[y : y + channels.STRIDE, x : x + channels.STRIDE].sum((0, 1))
        paint, weave = 255 * pixels[:3] / (pixels[3] + 1) * rng.uniform(0.75, 1.2), rng.integers(len(self.weaves))
        shade = np.asarray(self._window(self.weaves[weave], -1.1, 0.3), np.float32)[..., None]
        if weave % 2:
            return paint + (rng.uniform(170, 240) - paint) * (shade - shade.min()) / (np.ptp(shade) + 1)
        return paint * (1 + (shade / (shade.mean() + 1) - 1) / 2)

    def _figure(
        self, picture: np.ndarray, maps: np.ndarray, at: np.ndarray, scale: float, hand: np.ndarray | None = None
    ) -> tuple[int, np.ndarray]:
        """Draw a figure, which the opacity `hand` will then cover. Returns which shows, or -1, and its cells."""
        index, sprite = self._pick(self.sprites)
        view = cv2.getRotationMatrix2D((len(sprite) / 2,) * 2, self.rng.normal(0, 25), scale)
        reach = len(sprite) * scale / 2
        low, high = (at - reach).clip(0, self.side - 1).astype(int), (at + reach).clip(1, self.side).astype(int)
        view[:, 2] += at - len(sprite) / 2 - low
        solid = self._warped(sprite[..., :4], view, cv2.BORDER_CONSTANT, (high - low).tolist()).astype(np.float32)
        part, opacity = np.s_[low[1] : high[1], low[0] : high[0]], solid[..., 3]
        picture[part] += solid[..., :3] - picture[part] * opacity[..., None] / 255
        showing = 1 if hand is None else float((opacity * (1 - hand[part])).sum() / (opacity.sum() + 1))
        near = labels.mark_thing(maps, index, at, scale, showing)
        maps[near, channels.HELD] = 0
        return index if showing > labels.SHOWING["figure"][1] / 2 else -1, near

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
        picture, maps = under or (real.copy(), labels.blank(self.cells))
        if under:
            real *= np.exp(rng.uniform(-0.75, 0.1) * (rng.random() < 0.4) * np.array([1.25, 1.1, 0.9]))
            shadow = np.roll(cv2.blur(opacity, (int(rng.integers(3, 25)),) * 2), rng.integers(-25, 25, 2), (0, 1))
            picture *= 1 - rng.uniform(0, 0.45) * shadow[..., None]
            _cover(maps, self._cells(opacity))
        else:
            unknown = cv2.dilate(self._cells(arms == UNKNOWN), np.ones((3, 3))) > 0.3
            for ask in (labels.ASK_COVER, *(labels.ASK_HEAT.start + part for part in channels.OF_HAND)):
                maps[..., ask] = ~unknown * (1 if photo.label["complete"] else 0.1)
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
        """Label a real hand, and perhaps put a figure in or near it. `opacity` is opened where that lies in front."""
        rng, cover = self.rng, self._cells(arm)
        pose = HandPose(cv2.transform(np.array([hand["points"]], float), view)[0], 1)
        way = unit(view[:, :2] @ hand["to_elbow"])
        maps[cover > 0.3, channels.TO_SHOULDER] = way
        maps[..., labels.ASK_ARM] = np.maximum(maps[..., labels.ASK_ARM], cover * (cover > 0.3) / 2)
        maps[..., channels.ARM] = np.minimum(maps[..., channels.ARM] + cover, 1)
        maps[cover > 0.7, labels.ASK_COVER] = 1
        holds, gap = -1, np.linalg.norm(pose.points[4] - pose.points[8]) / scale
        if rng.random() < 0.55:
            pinched = gap < PINCH_MM
            at = pose.grip + scale * (rng.normal(0, 7 if pinched else 22, 2) - rng.uniform(0, 18) * pose.towards_arm)
            if pinched and rng.random() < 0.3:
                y, x = np.ogrid[: self.side, : self.side]
                opacity *= np.hypot(x - at[0], y - at[1]) > rng.uniform(8, 22) * scale
            index, near = self._figure(picture, maps, at, scale * rng.uniform(0.8, 1.25), opacity)
            maps[near, channels.HELD], holds = pinched, index if pinched else -1
        label = labels.HandLabel(pose.grip, pose.points[0], way, float(np.interp(gap, GAPS_MM, (1, 0))), 0, holds)
        labels.mark_hand(maps, label, scale, [float(arm.any())] * 2, VAGUE)

    def _sleeve(self, real: np.ndarray, arms: np.ndarray, hand: dict, view: np.ndarray, scale: float) -> None:
        """A cut-out stops at the forearm, so a sleeve of real cloth carries it on."""
        rng, way = self.rng, unit(view[:, :2] @ hand["to_elbow"])
        wrist = view @ [*hand["points"][0], 1]
        length = float(((np.argwhere(arms)[:, ::-1] - wrist) @ way).max(initial=0))
        cuff, across = wrist + way * max(length - 25 * scale, 0) * rng.uniform(0.2, 1), way[::-1] * (1, -1) * scale
        narrow, wide, far = rng.uniform(32, 45), rng.uniform(48, 70), cuff + way * 2 * self.side
        outline = np.array([cuff + across * narrow, cuff - across * narrow, far - across * wide, far + across * wide])
        sleeve = cv2.fillConvexPoly(np.zeros_like(arms), outline.astype(np.int32), 1)
        cloth = self._window(self._pick(self.empty), 0.5, 2.2)
        rounded = 0.55 + 0.45 * cv2.blur(np.asarray(sleeve, np.float32), (round(45 * scale),) * 2)
        real[sleeve > 0], arms[sleeve > 0] = (cloth * rounded[..., None])[sleeve > 0], 1

    def _cells(self, pixels: np.ndarray) -> np.ndarray:
        return cv2.resize(pixels.astype(np.float32), (self.cells, self.cells), interpolation=cv2.INTER_AREA)


def _over(background: np.ndarray, layer: np.ndarray, rng: Generator) -> np.ndarray:
    """A rendered layer on a background, with its shadows as soft as a room's lamps make them."""
    light = cv2.blur(layer[..., 4], (int(rng.choice([1, 3, 5, 9, 15])),) * 2) * (255 - layer[..., 3]) / 255**2
    return (layer[..., :3] + background * light[..., None]).astype(np.float32)


def _cover(maps: np.ndarray, cover: np.ndarray) -> None:
    """Take out of the maps what an arm now hides, and accept either answer for what it half hides."""
    hidden, touched = cv2.erode(cover, np.ones((3, 3))) > 0.85, cover > 0.4
    doubtful = cv2.dilate(np.asarray(touched[..., None] * (maps[..., channels.HEAT] > 0.6), np.uint8), np.ones((5, 5)))
    maps[..., labels.ASK_HEAT] *= 1 - doubtful
    maps[hidden, channels.HEAT], maps[hidden, labels.ASK_HEAT] = 0, 1
    maps[touched, labels.ASK_THING : labels.ASK_COVER] = 0
