"""The maps that the finder should give for a picture, and where each is asked for."""

from dataclasses import dataclass

import cv2
import numpy as np

from referee.vision.detect import channels
from sample_videos.simulator.decks import CARD_MM
from sample_videos.simulator.meshes import Placed, apply, unit
from sample_videos.simulator.renderer import PinholeCamera

SIDE = 384
CELLS = SIDE // channels.STRIDE
#: After the network's maps come these weights.
ASK_HEAT, ASK_THING, ASK_CARD, ASK_HAND, ASK_ARM, ASK_HOLDS, ASK_COVER = slice(28, 36), 36, 37, 38, 39, 40, 41
LAYERS = 42
#: A thing of which less than the first share shows is absent. Up to the second, either answer is accepted.
SHOWING = {"figure": (0.02, 0.1), "card": (0.22, 0.4), "hand": (0.03, 0.2)}
#: How far from its centre a thing's heat spreads.
SPREAD_MM = {"figure": 11, "card": 15, "hand": 20}
#: Outside these scales, in pixels a millimetre, either answer is accepted.
SCALES = (0.27, 1.5)


@dataclass
class Subject:
    """Something to be found. An arm and what it holds both have its `shoulder`."""

    channel: int
    placed: Placed
    centre: np.ndarray
    shoulder: np.ndarray | None = None
    holding: "Subject | None" = None

    @property
    def kind(self) -> str:
        return _kind(self.channel)

    def showing(self, tags: np.ndarray, camera: PinholeCamera) -> float:
        """The share of it that is in sight; for a hand, the share of the picture around its grip that it fills."""
        if self.kind == "hand":
            (x, y), reach = camera.project(self.centre).astype(int), int(55 * camera.scale_at(self.centre))
            around = tags[max(y - reach, 0) : max(y + reach, 0), max(x - reach, 0) : max(x + reach, 0)]
            return np.count_nonzero(around == self.placed.tag) / (4 * reach**2 + 1)
        outline = camera.project(apply(self.placed.matrix, self.placed.mesh.points)).astype(np.float32)
        return np.count_nonzero(tags == self.placed.tag) / (cv2.contourArea(cv2.convexHull(outline)) + 1)


def blank(cells: int) -> np.ndarray:
    """The maps of a picture with nothing to find."""
    maps = np.zeros((cells, cells, LAYERS), np.float32)
    maps[..., ASK_HEAT] = maps[..., ASK_COVER] = 1
    return maps


def maps_of(subjects: list[Subject], tags: np.ndarray, camera: PinholeCamera) -> np.ndarray:
    """(CELLS, CELLS, LAYERS), given the (SIDE, SIDE) map of which subject's tag shows at each pixel."""
    maps = blank(CELLS)
    for subject in subjects:
        if subject.shoulder is not None:
            cover = cv2.resize(
                np.float32(1) * (tags == subject.placed.tag), (CELLS, CELLS), interpolation=cv2.INTER_AREA
            )
            step = subject.centre + 50 * unit((subject.shoulder - subject.centre) * (1, 1, 0))
            maps[..., channels.TO_SHOULDER] += cover[..., None] * unit(
                camera.project(step) - camera.project(subject.centre)
            )
            maps[..., ASK_ARM] += cover
            maps[..., channels.ARM] += cover * (subject.kind == "hand")
        _mark(maps, subject, tags, camera)
    maps[..., channels.TO_SHOULDER] = unit(maps[..., channels.TO_SHOULDER])
    return maps


def mark(
    maps: np.ndarray, channel: int, pixel: np.ndarray, scale: float, showing: float, vague: float = 1
) -> tuple[np.ndarray, np.ndarray]:
    """Enter a thing's heat, offset and scale. Returns the cells that describe it further, and their weights.

    The heat is wider by the factor `vague`, for a label that is not exact.
    """
    kind = _kind(channel)
    offset = pixel / channels.STRIDE - np.indices(maps.shape[:2]).T - 0.5
    distance, spread = np.linalg.norm(offset, axis=2), max(0.8, vague * SPREAD_MM[kind] * scale / channels.STRIDE)
    if showing < SHOWING[kind][1] or not SCALES[0] < scale < SCALES[1]:
        if showing >= SHOWING[kind][0]:
            maps[..., ASK_HEAT.start + channel] *= (distance > 2.5 * spread) | (maps[..., channel] > 0.1)
        return np.zeros(distance.shape, bool), np.zeros(0)
    heat = np.exp((min(distance.min(), 0.71) ** 2 - distance**2) / (2 * spread**2))
    maps[..., channel] = np.maximum(maps[..., channel], heat)
    maps[heat > 0.1, ASK_HEAT.start + channel] = 1
    ask = ASK_HAND if kind == "hand" else ASK_THING
    near = (heat > 0.25) & (heat > maps[..., ask])
    maps[near, ask] = heat[near]
    if kind == "hand":
        maps[near, channels.HAND_OFFSET] = offset[near]
    else:
        maps[near, channels.THING_OFFSET], maps[near, ASK_CARD] = offset[near], heat[near] * (kind == "card")
        maps[near, channels.SCALE] = np.log(scale / channels.PX_PER_MM)
    return near, heat[near]


def _kind(channel: int) -> str:
    return "figure" if channel < channels.FACE else "hand" if channel == channels.HAND else "card"


def _mark(maps: np.ndarray, subject: Subject, tags: np.ndarray, camera: PinholeCamera) -> None:
    kind, scale = subject.kind, float(camera.scale_at(subject.centre))
    near, weights = mark(maps, subject.channel, camera.project(subject.centre), scale, subject.showing(tags, camera))
    if kind == "hand":
        held = subject.holding
        shown = held.channel if held and held.showing(tags, camera) >= SHOWING["figure"][0] else -1
        maps[near, channels.HOLDS], maps[near, ASK_HOLDS] = np.arange(5) == shown, weights
        return
    maps[near, channels.HELD] = subject.shoulder is not None
    ends = [(channels.LONG_AXIS, (0, CARD_MM[1] / 2, 0)), (channels.SHORT_AXIS, (CARD_MM[0] / 2, 0, 0))]
    for axis, end in ends if kind == "card" else ():
        tips = camera.project(apply(subject.placed.matrix, np.array([end, np.negative(end)])))
        half = complex(*(tips[0] - tips[1])) / 2 / channels.STRIDE
        maps[near, axis] = np.log(abs(half)), np.cos(2 * np.angle(half)), np.sin(2 * np.angle(half))
