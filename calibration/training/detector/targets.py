"""The maps that the finder should give for a picture, and where each is asked for."""

from collections.abc import Sequence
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
ASK_HEAT = slice(channels.COUNT, channels.COUNT + channels.HEAT.stop)
ASK_THING, ASK_CARD, ASK_GRIP, ASK_WRIST, ASK_ARM, ASK_COVER, LAYERS = range(ASK_HEAT.stop, ASK_HEAT.stop + 7)
ASK_HAND = {channels.HAND: ASK_GRIP, channels.WRIST: ASK_WRIST}
#: A thing of which less than the first share shows is absent. Up to the second, either answer is accepted.
SHOWING = {"figure": (0.02, 0.1), "card": (0.22, 0.4), "hand": (0.08, 0.22), "wrist": (0.04, 0.13)}
#: How far from its centre a thing's heat spreads.
SPREAD_MM = {"figure": 11, "card": 15, "hand": 20, "wrist": 17}
#: A grip or a wrist shows as far as its arm fills the picture within this of it.
AROUND_MM = 55
#: Outside these scales, in pixels a millimetre, either answer is accepted.
SCALES = (0.27, 1.5)


@dataclass
class Subject:
    """Something to be found. An arm and what it holds both have its `shoulder`. An arm's `centre` is its grip."""

    channel: int
    placed: Placed
    centre: np.ndarray
    shoulder: np.ndarray | None = None
    wrist: np.ndarray | None = None
    closure: float = 0.0
    holding: "Subject | None" = None

    def outline(self, camera: PinholeCamera) -> np.ndarray:
        return camera.project(apply(self.placed.matrix, self.placed.mesh.points)).astype(np.float32)

    def showing(self, tags: np.ndarray, camera: PinholeCamera) -> float:
        """The share of a figure or a card that is in sight."""
        return np.count_nonzero(tags == self.placed.tag) / (cv2.contourArea(cv2.convexHull(self.outline(camera))) + 1)

    def filling(self, point: np.ndarray, tags: np.ndarray, camera: PinholeCamera) -> float:
        """The share of the picture around a point that it fills."""
        (x, y), reach = camera.project(point).astype(int), int(AROUND_MM * camera.scale_at(point))
        around = tags[max(y - reach, 0) : max(y + reach, 0), max(x - reach, 0) : max(x + reach, 0)]
        return np.count_nonzero(around == self.placed.tag) / (4 * reach**2 + 1)


@dataclass(frozen=True)
class HandLabel:
    """`grip` and `wrist` are pixels, `way` leads to the shoulder, and `holds` is a figure's channel or -1."""

    grip: np.ndarray
    wrist: np.ndarray
    way: np.ndarray
    closed: float
    covered: float
    holds: int


def blank(cells: int) -> np.ndarray:
    """The maps of a picture with nothing to find."""
    maps = np.zeros((cells, cells, LAYERS), np.float32)
    maps[..., ASK_HEAT] = maps[..., ASK_COVER] = 1
    return maps


def maps_of(subjects: list[Subject], tags: np.ndarray, camera: PinholeCamera) -> np.ndarray:
    """(CELLS, CELLS, LAYERS), given the (SIDE, SIDE) map of which subject's tag shows at each pixel."""
    maps, arms = blank(CELLS), [subject.placed.tag for subject in subjects if subject.channel == channels.HAND]
    for subject in subjects:
        if subject.shoulder is not None:
            cover = cv2.resize(
                np.float32(1) * (tags == subject.placed.tag), (CELLS, CELLS), interpolation=cv2.INTER_AREA
            )
            step = subject.centre + 50 * unit((subject.shoulder - subject.centre) * (1, 1, 0))
            way = unit(camera.project(step) - camera.project(subject.centre))
            maps[..., channels.TO_SHOULDER] += cover[..., None] * way
            maps[..., ASK_ARM] += cover
        if subject.channel == channels.HAND:
            maps[..., channels.ARM] += cover
            _mark_arm(maps, subject, way, [tag for tag in arms if tag != subject.placed.tag], tags, camera)
        else:
            _mark_thing(maps, subject, tags, camera)
    maps[..., channels.TO_SHOULDER] = unit(maps[..., channels.TO_SHOULDER])
    return maps


def mark_thing(maps: np.ndarray, channel: int, pixel: np.ndarray, scale: float, showing: float) -> np.ndarray:
    """Enter a figure's or a card's heat, offset and scale. Returns the cells that describe it further."""
    near = _heat(maps, channel, ASK_THING, pixel, scale, showing)
    maps[near, channels.THING_OFFSET] = _offsets(near, pixel)
    maps[near, ASK_CARD] = maps[near, ASK_THING] * (_kind(channel) == "card")
    maps[near, channels.SCALE] = np.log(scale / channels.PX_PER_MM)
    return near


def mark_hand(maps: np.ndarray, hand: HandLabel, scale: float, showing: Sequence[float], vague: float = 1) -> None:
    """Describe a hand at its grip and at its wrist, of which so much is `showing`. A `vague` grip's heat is wider."""
    parts = (channels.HAND, hand.grip, vague), (channels.WRIST, hand.wrist, 1)
    for (part, pixel, width), shows in zip(parts, showing, strict=True):
        near = _heat(maps, part, ASK_HAND[part], pixel, scale, shows, width)
        described = maps[..., channels.OF_HAND[part]]
        described[near, channels.TO_GRIP] = _offsets(near, hand.grip) / channels.REACH
        described[near, channels.WAY], described[near, channels.HOLDS] = hand.way, np.arange(5) == hand.holds
        described[near, channels.CLOSED], described[near, channels.COVERED] = hand.closed, hand.covered


def _offsets(cells: np.ndarray, pixel: np.ndarray) -> np.ndarray:
    """(n, 2): from the centre of each cell of a mask to a pixel."""
    return pixel / channels.STRIDE - np.argwhere(cells)[:, ::-1] - 0.5


def _heat(
    maps: np.ndarray, channel: int, ask: int, pixel: np.ndarray, scale: float, showing: float, width: float = 1
) -> np.ndarray:
    """Enter a peak, and the weights `ask` of the cells that describe it. Returns those cells."""
    kind, (across, down) = _kind(channel), np.arange(len(maps)) + 0.5 - pixel[:, None] / channels.STRIDE
    distance, spread = np.hypot(across, down[:, None]), max(0.8, width * SPREAD_MM[kind] * scale / channels.STRIDE)
    if showing < SHOWING[kind][1] or not SCALES[0] < scale < SCALES[1]:
        if showing >= SHOWING[kind][0]:
            maps[..., ASK_HEAT.start + channel] *= (distance > 2.5 * spread) | (maps[..., channel] > 0.1)
        return np.zeros(distance.shape, bool)
    heat = np.exp((min(distance.min(), 0.71) ** 2 - distance**2) / (2 * spread**2))
    maps[..., channel] = np.maximum(maps[..., channel], heat)
    maps[heat > 0.1, ASK_HEAT.start + channel] = 1
    near = (heat > 0.25) & (heat > maps[..., ask])
    maps[near, ask] = heat[near]
    return near


def _kind(channel: int) -> str:
    return (
        "figure" if channel < channels.FACE else {channels.HAND: "hand", channels.WRIST: "wrist"}.get(channel, "card")
    )


def _mark_arm(
    maps: np.ndarray, arm: Subject, way: np.ndarray, others: list[int], tags: np.ndarray, camera: PinholeCamera
) -> None:
    assert arm.wrist is not None
    x, y = arm.outline(camera).clip(0, SIDE - 1).astype(int).T
    held, covered, parts = arm.holding, float(np.isin(tags[y, x], others).mean()), (arm.centre, arm.wrist)
    holds = held.channel if held and held.showing(tags, camera) >= SHOWING["figure"][0] else -1
    hand = HandLabel(camera.project(arm.centre), camera.project(arm.wrist), way, arm.closure, covered, holds)
    mark_hand(maps, hand, float(camera.scale_at(arm.centre)), [arm.filling(part, tags, camera) for part in parts])


def _mark_thing(maps: np.ndarray, subject: Subject, tags: np.ndarray, camera: PinholeCamera) -> None:
    scale = float(camera.scale_at(subject.centre))
    near = mark_thing(maps, subject.channel, camera.project(subject.centre), scale, subject.showing(tags, camera))
    maps[near, channels.HELD] = subject.shoulder is not None
    ends = [(channels.LONG_AXIS, (0, CARD_MM[1] / 2, 0)), (channels.SHORT_AXIS, (CARD_MM[0] / 2, 0, 0))]
    for axis, end in ends if _kind(subject.channel) == "card" else ():
        tips = camera.project(apply(subject.placed.matrix, np.array([end, np.negative(end)])))
        half = complex(*(tips[0] - tips[1])) / 2 / channels.STRIDE
        maps[near, axis] = np.log(abs(half)), np.cos(2 * np.angle(half)), np.sin(2 * np.angle(half))
