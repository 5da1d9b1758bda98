"""The detector's target maps for a picture, and their loss weights."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from referee.vision.detect import channels
from sample_videos.simulator.decks import CARD_MM
from sample_videos.simulator.meshes import Instance, normalised, transform_points
from sample_videos.simulator.renderer import PinholeCamera

SIDE = 384
CELLS = SIDE // channels.STRIDE
#: The loss weights are stored in the channels after the targets.
HEAT_WEIGHTS = slice(channels.COUNT, channels.COUNT + channels.HEAT.stop)
OBJECT_WEIGHT, CARD_WEIGHT, GRIP_WEIGHT, WRIST_WEIGHT, ARM_WEIGHT, ARM_MASK_WEIGHT, LAYERS = range(
    HEAT_WEIGHTS.stop, HEAT_WEIGHTS.stop + 7
)
HAND_WEIGHT = {channels.HAND: GRIP_WEIGHT, channels.WRIST: WRIST_WEIGHT}
#: Below the first visible fraction an object counts as absent. Below the second it is ignored by the loss.
VISIBILITY = {"figure": (0.02, 0.1), "card": (0.22, 0.4), "hand": (0.08, 0.22), "wrist": (0.04, 0.13)}
#: The standard deviation of each kind's peak in the heatmap.
SPREAD_MM = {"figure": 11, "card": 15, "hand": 20, "wrist": 17}
#: A grip's or wrist's visibility is the fraction of the picture within this distance that its arm fills.
AROUND_MM = 55
#: Outside these scales, in pixels a millimetre, an object is ignored by the loss.
SCALES = (0.27, 1.5)


@dataclass
class Subject:
    """An object to detect. An arm and what it holds both have its `shoulder`. An arm's `centre` is its grip."""

    channel: int
    placed: Instance
    centre: np.ndarray
    shoulder: np.ndarray | None = None
    wrist: np.ndarray | None = None
    closure: float = 0.0
    holding: "Subject | None" = None

    def outline(self, camera: PinholeCamera) -> np.ndarray:
        return camera.project(transform_points(self.placed.matrix, self.placed.mesh.points)).astype(np.float32)

    def visibility(self, tags: np.ndarray, camera: PinholeCamera) -> float:
        """The share of a figure or a card that is in sight."""
        return np.count_nonzero(tags == self.placed.tag) / (cv2.contourArea(cv2.convexHull(self.outline(camera))) + 1)

    def filling(self, point: np.ndarray, tags: np.ndarray, camera: PinholeCamera) -> float:
        """The share of the picture around a point that it fills."""
        (x, y), reach = camera.project(point).astype(int), int(AROUND_MM * camera.scale_at(point))
        around = tags[max(y - reach, 0) : max(y + reach, 0), max(x - reach, 0) : max(x + reach, 0)]
        return np.count_nonzero(around == self.placed.tag) / (4 * reach**2 + 1)


@dataclass(frozen=True)
class HandLabel:
    """`grip` and `wrist` are pixels, `direction` leads to the shoulder, and `holds` is a figure's channel or -1."""

    grip: np.ndarray
    wrist: np.ndarray
    direction: np.ndarray
    closed: float
    covered: float
    holds: int


def blank(cells: int) -> np.ndarray:
    """The maps of a picture with nothing to find."""
    maps = np.zeros((cells, cells, LAYERS), np.float32)
    maps[..., HEAT_WEIGHTS] = maps[..., ARM_MASK_WEIGHT] = 1
    return maps


def target_maps(subjects: list[Subject], tags: np.ndarray, camera: PinholeCamera) -> np.ndarray:
    """(CELLS, CELLS, LAYERS), given the (SIDE, SIDE) map of which subject's tag shows at each pixel."""
    maps, arms = blank(CELLS), [subject.placed.tag for subject in subjects if subject.channel == channels.HAND]
    for subject in subjects:
        if subject.shoulder is not None:
            cover = cv2.resize(
                np.float32(1) * (tags == subject.placed.tag), (CELLS, CELLS), interpolation=cv2.INTER_AREA
            )
            step = subject.centre + 50 * normalised((subject.shoulder - subject.centre) * (1, 1, 0))
            direction = normalised(camera.project(step) - camera.project(subject.centre))
            maps[..., channels.TO_SHOULDER] += cover[..., None] * direction
            maps[..., ARM_WEIGHT] += cover
        if subject.channel == channels.HAND:
            maps[..., channels.ARM] += cover
            _mark_arm(maps, subject, direction, [tag for tag in arms if tag != subject.placed.tag], tags, camera)
        else:
            _mark_subject(maps, subject, tags, camera)
    maps[..., channels.TO_SHOULDER] = normalised(maps[..., channels.TO_SHOULDER])
    return maps


def mark_object(maps: np.ndarray, channel: int, pixel: np.ndarray, scale: float, visibility: float) -> np.ndarray:
    """Write a figure's or a card's peak, offset and scale. Return the mask of its regression cells."""
    near = _heat(maps, channel, OBJECT_WEIGHT, pixel, scale, visibility)
    maps[near, channels.CENTRE_OFFSET] = _offsets(near, pixel)
    maps[near, CARD_WEIGHT] = maps[near, OBJECT_WEIGHT] * (_kind(channel) == "card")
    maps[near, channels.SCALE] = np.log(scale / channels.PX_PER_MM)
    return near


def mark_hand(
    maps: np.ndarray, hand: HandLabel, scale: float, visibility: Sequence[float], grip_spread: float = 1
) -> None:
    """Write a hand's targets at its grip and its wrist. `grip_spread` widens the grip's peak."""
    parts = (channels.HAND, hand.grip, grip_spread), (channels.WRIST, hand.wrist, 1)
    for (part, pixel, width), visible in zip(parts, visibility, strict=True):
        near = _heat(maps, part, HAND_WEIGHT[part], pixel, scale, visible, width)
        hand_label = maps[..., channels.HAND_ATTRIBUTES[part]]
        hand_label[near, channels.TO_GRIP] = _offsets(near, hand.grip) / channels.GRIP_OFFSET_CELLS
        hand_label[near, channels.DIRECTION], hand_label[near, channels.HOLDS] = (
            hand.direction,
            np.arange(5) == hand.holds,
        )
        hand_label[near, channels.CLOSED], hand_label[near, channels.COVERED] = hand.closed, hand.covered


def _offsets(cells: np.ndarray, pixel: np.ndarray) -> np.ndarray:
    """(n, 2): from the centre of each cell of a mask to a pixel."""
    return pixel / channels.STRIDE - np.argwhere(cells)[:, ::-1] - 0.5


def _heat(
    maps: np.ndarray,
    channel: int,
    weight_channel: int,
    pixel: np.ndarray,
    scale: float,
    visibility: float,
    width: float = 1,
) -> np.ndarray:
    """Write a heatmap peak and the loss weights of its regression cells. Return the mask of those cells."""
    kind, (across, down) = _kind(channel), np.arange(len(maps)) + 0.5 - pixel[:, None] / channels.STRIDE
    distance, spread = np.hypot(across, down[:, None]), max(0.8, width * SPREAD_MM[kind] * scale / channels.STRIDE)
    if visibility < VISIBILITY[kind][1] or not SCALES[0] < scale < SCALES[1]:
        if visibility >= VISIBILITY[kind][0]:
            maps[..., HEAT_WEIGHTS.start + channel] *= (distance > 2.5 * spread) | (maps[..., channel] > 0.1)
        return np.zeros(distance.shape, bool)
    heat = np.exp((min(distance.min(), 0.71) ** 2 - distance**2) / (2 * spread**2))
    maps[..., channel] = np.maximum(maps[..., channel], heat)
    maps[heat > 0.1, HEAT_WEIGHTS.start + channel] = 1
    near = (heat > 0.25) & (heat > maps[..., weight_channel])
    maps[near, weight_channel] = heat[near]
    return near


def _kind(channel: int) -> str:
    return (
        "figure" if channel < channels.FACE else {channels.HAND: "hand", channels.WRIST: "wrist"}.get(channel, "card")
    )


def _mark_arm(
    maps: np.ndarray, arm: Subject, direction: np.ndarray, others: list[int], tags: np.ndarray, camera: PinholeCamera
) -> None:
    assert arm.wrist is not None
    x, y = arm.outline(camera).clip(0, SIDE - 1).astype(int).T
    held, covered, parts = arm.holding, float(np.isin(tags[y, x], others).mean()), (arm.centre, arm.wrist)
    holds = held.channel if held and held.visibility(tags, camera) >= VISIBILITY["figure"][0] else -1
    hand = HandLabel(camera.project(arm.centre), camera.project(arm.wrist), direction, arm.closure, covered, holds)
    mark_hand(maps, hand, float(camera.scale_at(arm.centre)), [arm.filling(part, tags, camera) for part in parts])


def _mark_subject(maps: np.ndarray, subject: Subject, tags: np.ndarray, camera: PinholeCamera) -> None:
    scale = float(camera.scale_at(subject.centre))
    near = mark_object(maps, subject.channel, camera.project(subject.centre), scale, subject.visibility(tags, camera))
    maps[near, channels.HELD] = subject.shoulder is not None
    ends = [(channels.LONG_AXIS, (0, CARD_MM[1] / 2, 0)), (channels.SHORT_AXIS, (CARD_MM[0] / 2, 0, 0))]
    for axis, end in ends if _kind(subject.channel) == "card" else ():
        tips = camera.project(transform_points(subject.placed.matrix, np.array([end, np.negative(end)])))
        half = complex(*(tips[0] - tips[1])) / 2 / channels.STRIDE
        maps[near, axis] = np.log(abs(half)), np.cos(2 * np.angle(half)), np.sin(2 * np.angle(half))
